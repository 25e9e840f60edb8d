import logging
import os
import subprocess
import sys

import numpy as np
import pytest

from rfselect.caching import CompilingNotice
from rfselect.forest.importance.losses import discordance
from rfselect.forest.runtime.compiling import entry_point
from tests.service.servers import SmallDisk

PROGRAM = "from tests.forest.test_kernel_cache import fresh_answer; assert fresh_answer() == 0"


def fresh_answer():
    """As in a new process, which has nothing in memory."""
    return entry_point(discordance.__wrapped__)(np.arange(3.0), np.ones(3, np.uint8), -np.arange(3.0))


@pytest.fixture
def compiles(monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("rfselect"), "filters", [])  # which a command's test may have left

    def run(folder):
        monkeypatch.setenv("RFSELECT_CACHE_DIR", str(folder))
        caplog.clear()
        with caplog.at_level(logging.INFO, "rfselect"):
            assert fresh_answer() == 0
        return "Compiling" in caplog.text

    return run


def test_compiling_is_announced_once_and_plainly(tmp_path, compiles, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("rfselect"), "filters", [CompilingNotice()])
    assert compiles(tmp_path / "a")
    assert caplog.messages == ["Compiling the numerical code for this kind of data. This happens once."]
    assert not compiles(tmp_path / "b")


def test_a_damaged_kernel_is_compiled_again(tmp_path, compiles):
    assert [compiles(tmp_path), compiles(tmp_path)] == [True, False]
    (path,) = tmp_path.glob("*/*")
    whole = path.read_bytes()
    for damaged in (b"", whole[:-9], whole[:500] + bytes(20) + whole[520:]):
        path.write_bytes(damaged)
        assert [compiles(tmp_path), compiles(tmp_path)] == [True, False]


def test_a_full_cache_only_costs_time(tmp_path, compiles):
    with SmallDisk(tmp_path, "64k") as disk:
        disk.fill(disk.seen_from_here / "filler")
        assert [compiles(disk.seen_from_here), compiles(disk.seen_from_here)] == [True, True]
        assert list(disk.seen_from_here.glob("kernels-*/*")) == []


def test_unlike_cpus_share_no_file(tmp_path, compiles):
    compiles(tmp_path)
    (own,) = tmp_path.glob("*/*")
    before = own.read_bytes()
    subprocess.run(
        [sys.executable, "-c", PROGRAM], env=os.environ | {"NUMBA_CPU_NAME": "generic"}, check=True
    )
    assert (len(list(tmp_path.glob("*/*"))), own.read_bytes()) == (2, before)
