"""Running a contender on a workload, each time in a fresh process."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.peers.job import Job, Workload
from benchmarks.peers.workloads import Missing

R_PACKAGES = ("ranger", "Boruta", "party", "varSelRF")

_ROOT = Path(__file__).parents[2]
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
_BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Repeats(NamedTuple):
    """Seeds 1, 2, ... are run until they have taken `seconds`, within these bounds."""

    least_runs: int
    most_runs: int
    seconds: float = 0


@dataclass(frozen=True)
class Answer:
    runs: list[dict[str, Any]]
    peak_megabytes: float
    """Of the whole process while it ran the job, with its interpreter and its copy of the data."""
    compiled: bool = False

    @property
    def seconds(self) -> float:
        return float(statistics.median(run["seconds"] for run in self.runs))

    @property
    def rounds(self) -> list[str]:
        """How long each run of Boruta went on, which is a matter of chance, where the program says."""
        counts = [str(run["rounds"]) for run in self.runs if run.get("rounds")]
        return [f"{', '.join(counts)} rounds"] if counts else []


@contextmanager
def staged(workload: Workload) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        workload.save(Path(folder))
        yield Path(folder)


def timed_environment(threads: int) -> dict[str, str]:
    """Libraries choose their own code for the CPU, and none takes more threads than the job has."""
    kept = {name: value for name, value in os.environ.items() if name not in _BLAS_OVERRIDES}
    return kept | dict.fromkeys(_THREAD_LIMITS, str(threads))


@dataclass(frozen=True)
class Runner:
    rscript: str = "Rscript"
    peers_python: str = sys.executable
    own_environment: dict[str, str] = field(default_factory=dict)
    """Added for rfselect alone."""

    def version(self, program: str) -> str:
        """Raises `Missing` for a peer that is not installed."""
        if program in R_PACKAGES:
            question = "-e", f'loadNamespace("jsonlite") -> . ; cat(format(packageVersion("{program}")))'
        else:
            question = "-c", f"import importlib.metadata as m; print(m.version('{program}'))"
        interpreter = self._interpreter(program)
        if version := _reply(interpreter, *question):
            return version
        needs = " with jsonlite" if program in R_PACKAGES else ""
        raise Missing(f"{program} is not installed{needs} for {interpreter}")

    def run(self, program: str, job: Job, folder: Path, repeats: Repeats, findings: bool = False) -> Answer:
        self.version(program)
        request = {"program": program, "job": asdict(job), "findings": findings, **repeats._asdict()}
        (folder / "request.json").write_text(json.dumps(request))
        answer = self._start(program, job, folder)
        # The compiler's memory stays in its process. Findings are asked for where memory is not.
        return self._start(program, job, folder) if answer.compiled and not findings else answer

    def _start(self, program: str, job: Job, folder: Path) -> Answer:
        driver = ["benchmarks/peers/driver.R"] if program in R_PACKAGES else ["-m", "benchmarks.peers.driver"]
        environment = timed_environment(job.threads) | (self.own_environment if program == "rfselect" else {})
        command = [self._interpreter(program), *driver, str(folder)]
        if status := subprocess.run(command, cwd=_ROOT, env=environment, stdout=sys.stderr).returncode:
            raise Missing(f"{program} failed with exit status {status}")
        return Answer(**json.loads((folder / "answer.json").read_text()))

    def _interpreter(self, program: str) -> str:
        if program == "rfselect":
            return sys.executable
        return self.rscript if program in R_PACKAGES else self.peers_python


@cache
def _reply(interpreter: str, *arguments: str) -> str | None:
    if not shutil.which(interpreter):
        return None
    finished = subprocess.run([interpreter, *arguments], capture_output=True, text=True)
    return None if finished.returncode else finished.stdout.strip()


def add_rscript_option(parser: ArgumentParser) -> None:
    parser.add_argument("--rscript", default="Rscript", help=f"one with {', '.join(R_PACKAGES)} and jsonlite")
