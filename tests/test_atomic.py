import pytest

from modeling_mwp.atomic import replacing


def test_a_file_is_whole_or_as_it_was(tmp_path):
    path = tmp_path / "weights"
    with replacing(path) as draft:
        draft.write_bytes(b"\0old")
        assert not path.exists()
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"\0old", [path])


def test_a_writer_that_makes_its_own_private_file_changes_no_permissions(tmp_path):
    (tmp_path / "ordinary").touch()
    with replacing(tmp_path / "new") as draft:
        draft.unlink()
        draft.touch(0o600)
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "ordinary").stat().st_mode
