"""The scripts beside the package still find what they import."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("script", [*ROOT.glob("train/**/*.py"), *ROOT.glob("eval/*.py")], ids=lambda path: path.name)
def test_a_script_loads(script):
    assert runpy.run_path(str(script))["__doc__"]
