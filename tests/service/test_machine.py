"""Control groups, laid out as the kernel's documentation has them."""

import math

import pytest

from rfselect.machine import cpu_quota, memory_limit

V1 = "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n2:cpuset:/\n0::/"
V1_FILES = {"cpu/cpu.cfs_period_us": "100000", "memory/memory.limit_in_bytes": "4096"}
NESTED = {
    "a/cpu.max": "50000 100000",
    "a/b/cpu.max": "max 100000",
    "a/memory.max": "8192",
    "a/b/memory.max": "4096",
    "c/memory.max": "1",
}


@pytest.mark.parametrize(
    ("groups", "files", "cores", "memory"),
    [
        ("0::/", {"cpu.max": "150000 100000", "memory.max": "4096"}, 1.5, 4096),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, math.inf, math.inf),
        ("0::/a/b", NESTED, 0.5, 4096),
        (V1, V1_FILES | {"cpu/cpu.cfs_quota_us": "200000"}, 2, 4096),
        (V1, V1_FILES | {"cpu/cpu.cfs_quota_us": "-1"}, math.inf, 4096),
        (None, {}, math.inf, math.inf),
    ],
)
def test_the_tightest_limit_above_the_process_holds(tmp_path, groups, files, cores, memory):
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert (cpu_quota(tmp_path), memory_limit(tmp_path)) == (cores, memory)
