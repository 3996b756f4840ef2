"""What a run or a measurement was made with."""

import os
import platform
import re
import subprocess
from pathlib import Path

import torch


def _cpu_info() -> str:
    path = Path("/proc/cpuinfo")
    return path.read_text() if path.exists() else ""


def has_bf16() -> bool:
    """Whether the hardware has bfloat16 instructions; emulating them is slower than float32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(re.search(r"\b(avx512_bf16|amx_bf16)\b", _cpu_info()))


def hardware() -> str:
    if torch.cuda.is_available():
        return f"{torch.cuda.device_count()} x {torch.cuda.get_device_name()}"
    info = _cpu_info()
    name = re.search(r"model name\s*: (.*)", info)
    features = [flag for flag in ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "avx512_bf16") if flag in info.split()]
    return ", ".join([name[1] if name else platform.machine(), f"{os.cpu_count()} cores", *features])


def commit() -> str | None:
    """The commit of the checkout that this code runs from, if it runs from one."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None
    try:
        described = subprocess.run(["git", "describe", "--always", "--dirty"], cwd=root, capture_output=True, text=True)
    except FileNotFoundError:
        return None
    return described.stdout.strip() or None
