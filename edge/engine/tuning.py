"""How the worker is started. Safe to import in the server."""

import math
import os
from pathlib import Path

_MALLOC = {
    # Each step frees aligned blocks a little smaller than the next step's. The small caches keep
    # those from merging, and the heap grows by tens of MB on a long sentence.
    "tcache_count": 0,
    "mxfast": 0,
    "arena_max": 1,
    # Left alone, both rise to the largest block yet freed, and the peak is never given back.
    "mmap_threshold": 1 << 20,
    "trim_threshold": 4 << 20,
}
_ENVIRONMENT = {
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()),
    "OMP_WAIT_POLICY": "PASSIVE",  # threads sleep between products, and do not spin
    # On Intel CPUs, MKL packs the weights at load, which more than doubles the worker's memory.
    "CT2_USE_MKL": "0",
    # The ARM64 wheel holds OpenBLAS, which would start a thread for each core.
    "OPENBLAS_NUM_THREADS": "1",
}


def worker_environment() -> dict[str, str]:
    """Variables to add for the worker. Those that the operator has set are left out."""
    return {name: value for name, value in _ENVIRONMENT.items() if name not in os.environ}


def choose_threads(setting: int) -> int:
    """The threads for one inference: never more than the cores, where they wait for each other.

    A setting of 0 asks for the least CPU time. A step's products are too small to share out
    without loss, so that is one thread however many cores there are.
    """
    return min(setting, available_cores()) if setting else 1


def available_cores(root: Path = Path("/")) -> int:
    """The cores that this process may run on, cut to its cgroups' CPU quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    mount = root / "sys/fs/cgroup"
    quotas = [_quota(_words(mount / "cpu/cpu.cfs_quota_us", mount / "cpu/cpu.cfs_period_us"))]
    for entry in _words(root / "proc/self/cgroup"):
        if entry.startswith("0::/"):
            group = Path(entry.removeprefix("0::/"))
            quotas += [_quota(_words(mount / up / "cpu.max")) for up in (group, *group.parents)]
    return max(1, int(min(cores, *quotas)))


def _words(*paths: Path) -> list[str]:
    try:
        return [word for path in paths for word in path.read_text().split()]
    except (OSError, ValueError):
        return []


def _quota(words: list[str]) -> float:
    """Cores, from a quota and its period. No limit reads `max` or -1."""
    try:
        quota, period = map(int, words)
    except ValueError:
        return math.inf
    return quota / period if quota > 0 and period > 0 else math.inf
