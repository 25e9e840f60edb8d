"""Every method and kind of job, by the module that holds it.

Modules are loaded on first use. So the layers beneath them can look them up, and the command line can list
their names without importing NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rfselect.jobs import JobKind
    from rfselect.methods.method import Method

METHODS = {
    "calibrated": "rfselect.methods.calibrated",
    "vita": "rfselect.methods.vita",
    "boruta": "rfselect.methods.boruta",
    "altmann": "rfselect.methods.altmann",
    "backward_elimination": "rfselect.methods.backward_elimination",
    "breiman_cutler": "rfselect.methods.breiman_cutler",
    "ranking": "rfselect.methods.ranking",
}
"""Each module has a `METHOD`. The first is the default."""

JOB_KINDS = {
    "selection": "rfselect.methods.planning",
    "tuning": "rfselect.studies.tuning",
    "stability": "rfselect.studies.stability",
    "study": "rfselect.studies.study",
    "panel": "rfselect.panels.building",
    "prediction": "rfselect.panels.predicting",
}
"""Each module has a `JOB_KIND`. The first is the default."""


def method(name: str) -> "Method":
    entry: Method = import_module(METHODS[name]).METHOD
    return entry


def methods() -> dict[str, "Method"]:
    return {name: method(name) for name in METHODS}


def job_kind(name: str) -> "JobKind":
    entry: JobKind = import_module(JOB_KINDS[name]).JOB_KIND
    return entry


def job_kinds() -> dict[str, "JobKind"]:
    return {name: job_kind(name) for name in JOB_KINDS}
