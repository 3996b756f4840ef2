"""The `mwp` command on Windows, and with streams that are closed or cannot show Chinese."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest

from modeling_mwp.cli.main import mwp

COMMAND = [sys.executable, "-c", "from modeling_mwp.cli.main import mwp; mwp()"]
PROBLEM = "Ann has 5 pens and buys 3 more. How many pens has she now?"


@pytest.fixture
def problems(tmp_path):
    path = tmp_path / "习题.csv"
    path.write_text(f"problem,answer\n{PROBLEM},8\n")
    return str(path)


def run_closing(stream, *arguments):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.setattr(sys, stream, None)  # as Python starts after `>&-`
        mwp(arguments)
    return stopped.value.code


def test_on_windows_a_sum_is_not_a_pattern_of_file_names(tmp_path, monkeypatch, capsys):
    (tmp_path / "2023").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["mwp", "solve", "2*3", "--format", "jsonl"])
    with pytest.raises(SystemExit):
        mwp()
    assert json.loads(capsys.readouterr().out)["problem"] == "2*3"


def test_a_report_spells_out_what_the_console_cannot_show(problems):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*COMMAND, "evaluate", "--input", problems], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert rb"\u4e60\u9898.csv: 1 problem" in done.stdout


@pytest.mark.parametrize("command", ["solve", "evaluate"])
def test_a_closed_standard_output_is_an_error(command, problems, capsys):
    assert run_closing("stdout", command, "--input", problems) == 2
    assert "Error: cannot write to standard output: it is closed" in capsys.readouterr().err


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_stream_that_is_not_needed_does_no_harm(stream, problems, tmp_path):
    assert run_closing(stream, "solve", "--input", problems, "--output", str(tmp_path / "out.jsonl")) == 0
    assert json.loads((tmp_path / "out.jsonl").read_text())["answer"] == 8
