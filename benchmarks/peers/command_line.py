"""What the `rfselect` command adds to reading and computing, on the example data of 100 x 5,000."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import rfselect
from benchmarks.peers.records import Check, Record, figure

_COMMAND = Path(sys.executable).with_name("rfselect")


def _median_seconds(action: Callable[[], object], runs: int) -> float:
    def seconds() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return statistics.median(seconds() for _ in range(runs))


def _within(what: str, seconds: float, limit: float, detail: str = "") -> Check:
    return Check(
        target=f"{what}: under {limit:g} s", measured=f"{figure(seconds)} s{detail}", met=seconds < limit
    )


def time_command_line(environment: dict[str, str]) -> Record:
    with TemporaryDirectory() as folder:
        table, messages = Path(folder, "example.csv"), []
        environment = environment | {"RFSELECT_CACHE_DIR": str(Path(folder, "cache"))}

        def command(*arguments: str) -> None:
            finished = subprocess.run(
                [_COMMAND, *arguments], env=environment, capture_output=True, text=True, check=True
            )
            messages.append(finished.stderr)

        def select_by_command() -> None:
            command("select", str(table), "--outcome", "class", "--seed", "1", "--threads", "1")

        def select_in_python() -> None:
            rfselect.select(rfselect.read_dataset(table).dataset, outcome="class", seed=1, threads=1)

        command("simulate", "--seed", "1", "--out", str(table))
        first = _median_seconds(select_by_command, 1)
        announced = "Compiling" in messages[-1]
        warm = _median_seconds(select_by_command, 3)
        select_in_python()
        work = _median_seconds(select_in_python, 3)
        checks = [
            _within("`rfselect --help`", _median_seconds(lambda: command("--help"), 7), 0.3),
            _within(
                "warm `rfselect select`, beyond reading and computing",
                warm - work,
                1.5,
                f" ({figure(warm)} s less {figure(work)} s)",
            ),
            _within("first-ever `rfselect select`, which compiles", first, 30),
            Check(
                target="it says that it compiles",
                measured="it does" if announced else "silent",
                met=announced,
            ),
        ]
    return Record(cell="command-line", checks=checks)
