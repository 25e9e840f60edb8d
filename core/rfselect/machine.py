"""The cores and the memory that this process may use. In a container, those are its control group's."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_ROOT = Path("/")
_V2 = ""
"""Version 1 of control groups has a tree for each controller, and version 2 one without a name."""


@cache
def available_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(cores, cpu_quota()))


def available_memory() -> int:
    import psutil

    return int(min(psutil.virtual_memory().total, memory_limit()))


def cpu_quota(root: Path = _ROOT) -> float:
    """In cores."""
    limits = _limits(root, _V2, "cpu.max") + _limits(root, "cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min((quota / period for quota, period in limits), default=math.inf)


def memory_limit(root: Path = _ROOT) -> float:
    limits = _limits(root, _V2, "memory.max") + _limits(root, "memory", "memory.limit_in_bytes")
    return min((size for (size,) in limits), default=math.inf)


def _limits(root: Path, controller: str, *names: str) -> list[list[int]]:
    """The numbers in these files, for each group above this process that sets them."""
    limits = []
    for folder in _groups(root, controller):
        with suppress(OSError):
            words = [word for name in names for word in (folder / name).read_text().split()]
            if words and all(map(str.isdigit, words)):  # no limit is "max" or -1
                limits.append(list(map(int, words)))
    return limits


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """Up to the top, since a container may see its own group mounted there, under its name on the host."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controller / each for each in (group, *group.parents))
