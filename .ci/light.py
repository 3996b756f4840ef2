"""What a user of the default install does. Run with that environment's Python, outside the checkout."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from modeling_mwp import solve
from modeling_mwp.data.files import read_rows
from modeling_mwp.resources import TRAIN

PROBLEM = "A shelf holds 18 jars. 7 are added and 4 break. How many are left?"


def mwp(*arguments: str) -> str:
    done = subprocess.run([Path(sys.executable).with_name("mwp"), *arguments], capture_output=True, text=True)
    return done.stdout + done.stderr


assert not any(map(find_spec, ["torch", "transformers", "datasets"]))
assert solve(PROBLEM).answer == 21
assert "Answer: 21" in mwp("solve", PROBLEM)
Path("problems.csv").write_text(f"problem,answer\n{PROBLEM},21 jars\n", encoding="utf-8")
assert "100.0% (1 right)" in mwp("evaluate", "--input", "problems.csv", "--output", "marked.xlsx")
assert [row.text for row in read_rows("marked.xlsx")] == [PROBLEM]
assert "[torch]" in mwp("solve", PROBLEM, "--reference")
assert "[torch]" in mwp("export", "exported")
assert "[train]" in mwp("evaluate", "--dataset", "svamp")
assert "[train]" in mwp("train")
assert (TRAIN / "recipes/quick.toml").is_file() and list(TRAIN.glob("corpus/en/*.jsonl"))
assert "Mistake: slip" in mwp("check", PROBLEM, "18 + 7 = 26; 26 - 4 = 22")
assert "[serve]" in mwp("serve", "--port", "0")
assert "[demo]" in mwp("demo", "--port", "47860")
print("The light install works.")
