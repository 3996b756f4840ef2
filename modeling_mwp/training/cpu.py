"""Process-wide settings that make training on a CPU faster."""

import ctypes
import platform
from concurrent.futures import ThreadPoolExecutor

import torch

M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8


def tune_for_training() -> None:
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # By default every large tensor is mapped afresh, and its page faults can take a quarter of an update's time.
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(M_ARENA_MAX, 1)  # another thread's arena would map them afresh all the same


def side_by_side() -> ThreadPoolExecutor:
    """Two threads with half of the cores each, so that none waits while the decoder takes its many small steps.

    Two gradients add up alike in either order, so a run without dropout still repeats exactly.
    """
    cores = max(1, torch.get_num_threads() // 2)

    def start() -> None:
        torch.set_num_threads(cores)
        torch.set_flush_denormal(True)

    return ThreadPoolExecutor(2, initializer=start)
