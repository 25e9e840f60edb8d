"""The record of a run."""

import platform
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version

from pydantic import BaseModel

from rfselect import __version__
from rfselect.parts import Control
from rfselect.problem.problem import Problem
from rfselect.result import Run


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "llvmlite")}
    return {"rfselect": __version__, "python": platform.python_version(), **libraries}


def describe_run(spec: BaseModel, control: Control, problem: Problem | None) -> Run:
    samples, variables = problem.usage() if problem else (None, None)
    sha256, finished_at = problem.dataset.sha256 if problem else None, datetime.now(UTC)
    return Run(
        spec=spec.model_dump(mode="json"),
        sha256=sha256,
        reading=problem.dataset.reading if problem else None,
        samples=samples,
        variables=variables,
        versions=_versions(),
        started_at=control.started_at,
        finished_at=finished_at,
        seconds=(finished_at - control.started_at).total_seconds(),
        threads=control.threads,
    )
