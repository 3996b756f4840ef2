"""The package imports neither PyTorch nor transformers, and registers with transformers in either order."""

import subprocess
import sys

import pytest

SOLVE = "assert modeling_mwp.solve('Ben has 9 cats and gets 3 more. How many has he now?').answer == 12"
REGISTERED = """
from transformers import AutoConfig, pipelines
from modeling_mwp.solving.locating import BUNDLED
assert type(AutoConfig.from_pretrained(BUNDLED)) is modeling_mwp.MwpConfig
assert 'math-word-problem' in pipelines.get_supported_tasks()
"""


def run(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "first",
    [
        f"import sys, modeling_mwp; {SOLVE}; assert not {{'torch', 'transformers'}} & set(sys.modules)",
        "import transformers, modeling_mwp",
        "import modeling_mwp.modeling",
    ],
    ids=["package", "transformers", "model"],
)
def test_the_auto_classes_know_the_model_whichever_is_imported_first(first):
    run(first + REGISTERED)


def test_a_missing_library_is_named_with_its_extra():
    program = """
import sys; sys.modules.update(torch=None, transformers=None, datasets=None)
import modeling_mwp, modeling_mwp.data
for use in (lambda: modeling_mwp.MwpModel, lambda: modeling_mwp.data.load_benchmark):
    try: use()
    except ImportError as error: print(error)
"""
    model, loader = run(program).splitlines()
    assert ("[torch]" in model, "[train]" in loader) == (True, True)


@pytest.mark.parametrize("arguments", [[], ["--push-to-hub", "org/name"]])
def test_training_on_the_light_install_asks_for_its_extra(arguments):
    program = f"""
import sys; sys.modules.update(torch=None, transformers=None, datasets=None, accelerate=None)
from click.testing import CliRunner
from modeling_mwp.cli.main import mwp
result = CliRunner().invoke(mwp, ["train", *{arguments}])
print(result.exit_code, result.stderr)
"""
    assert run(program).startswith("2 Error: this command needs datasets: install the extra [train]")
