import json
from collections import Counter
from pathlib import Path

import pytest
from tiny import PROBLEMS, TEXTS, tiny

from modeling_mwp.data.notes import KEY_LENGTH, NOTED, fingerprint
from modeling_mwp.data.sources import Sources
from modeling_mwp.errors import MwpError
from modeling_mwp.training.examples import OVERLAPS, Preparer

NOTES = Path(__file__).parents[2] / "train/notes"


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def sources(tmp_path):
    write(tmp_path / "extra/bdci.jsonl", [{"problem": text, "answer": 21} for text in TEXTS])
    return Sources(tmp_path / "corpus", tmp_path)


def test_the_halves_share_out_a_source(sources):
    first, second = ([row["problem"] for row in sources.load(f"extra:bdci:{one}-half")] for one in ("first", "second"))
    assert (len(first), sorted(first + second)) == (2, sorted(PROBLEMS))


def test_a_line_separator_in_a_prepared_text_ends_no_row(sources, tmp_path):
    (tmp_path / "extra/odd.jsonl").write_text('{"problem": "3\u2028+ 4", "answer": 7}\n', encoding="utf-8")
    assert [row["problem"] for row in sources.load("extra:odd")] == ["3\u2028+ 4"]


def test_a_note_changes_the_text_and_the_label_of_its_problem(sources, tmp_path):
    key = fingerprint(TEXTS[0])[:KEY_LENGTH]
    question = {"of": key, "edit": [57, 65, "were there before any broke"], "equation": "18+7", "answer": 25}
    write(tmp_path / "notes/bdci/mine.jsonl", [{"of": key, "equation": "18+7-4"}, question])
    assert [(row["problem"][48:], row["equation"], row["answer"]) for row in sources.load("notes:bdci/mine")] == [
        ("How many are left?", "18+7-4", 21),
        ("How many were there before any broke?", "18+7", 25),
    ]


def test_a_note_on_a_problem_that_is_not_there_is_an_error(sources, tmp_path):
    write(tmp_path / "notes/bdci/mine.jsonl", [{"of": "0" * KEY_LENGTH}])
    with pytest.raises(MwpError, match=r"mine\.jsonl:1 is about a problem that its source does not have"):
        sources.load("notes:bdci/mine")


def test_a_translation_of_an_excluded_problem_is_not_trained_on(sources, tmp_path):
    rows = [{"problem": TEXTS[3], "problem_en": text, "answer": 22, "equation": "11*2"} for text in TEXTS[:2]]
    write(tmp_path / "extra/translated.jsonl", rows)
    kept = Preparer(tiny()[1], TEXTS[:1], None).examples(sources.load("extra:translated"), dropped := Counter())
    assert (len(list(kept)), dropped) == (1, {OVERLAPS: 1})


@pytest.mark.parametrize("path", sorted(NOTES.glob("*/*.jsonl")), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_projects_notes_hold_no_problem_text(path):
    assert path.parent.name in NOTED
    fields = {name for line in path.read_text(encoding="utf-8").splitlines() for name in json.loads(line)}
    assert fields <= {"of", "edit", "equation", "answer", "display"}
