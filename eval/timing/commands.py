"""What only a fresh process shows: start-up time and peak memory."""

import itertools
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

MWP = "from modeling_mwp.cli.main import mwp; mwp()"
# The kernel's own high-water mark. `getrusage` would carry over the size of the process that started this one.
PEAK = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]));"


def _seconds(code: str, *arguments: str) -> float:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
        times.append(time.perf_counter() - started)
    return round(median(times), 2)


def time_start_up(models: dict[str, Path], text: str) -> dict[str, Any]:
    return {
        "help_s": _seconds(MWP, "--help"),
        "import_torch_and_transformers_s": _seconds("import torch, transformers"),
        "first_answer_s": {name: _seconds(MWP, "solve", text, "--model", str(path)) for name, path in models.items()},
    }


def peak_megabytes(model: Path, texts: list[str], count: int, scratch: Path) -> int | None:
    """Of `mwp solve` on a file of `count` problems. Only Linux tells."""
    if sys.platform != "linux":
        return None
    source = scratch / "problems.txt"
    source.write_text("\n".join(itertools.islice(itertools.cycle(texts), count)), encoding="utf-8")
    arguments = ["solve", "--input", str(source), "--output", str(scratch / "answers.jsonl"), "--model", str(model)]
    done = subprocess.run([sys.executable, "-c", PEAK + MWP, *arguments], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return round(int(done.stdout) * 1024 / 1e6)
