"""What a kind of job is, and one function that plans any, so that the service needs to know none of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rfselect import registry
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError
from rfselect.parts import Plan
from rfselect.report.content import Report
from rfselect.result import Document, Result
from rfselect.spec import JobSpec


@dataclass(frozen=True, kw_only=True)
class JobKind:
    """An entry of `registry.JOB_KINDS`."""

    title: str
    spec: type[JobSpec]
    plan: Callable[..., Plan]
    """From the dataset and the spec and, with `takes_model`, a model's file."""
    document: type[Document]
    report: Callable[[Result[Any], Any], Report[Any, Any]]
    """From a result and its filled spec."""
    needs_dataset: bool = True
    takes_model: bool = False
    command: str | None = None
    """The name of the command and of the Python function that run it, if it has them."""


def plan_job(dataset: Dataset | None, spec: JobSpec, model: bytes | None = None) -> Plan:
    """Check a job against its data and fill in its defaults."""
    kind = registry.job_kind(spec.kind) if spec.kind in registry.JOB_KINDS else None
    if kind is None or type(spec) is not kind.spec:
        raise TypeError(f"{type(spec).__name__} is the spec of no kind of job in rfselect.registry.")
    if dataset is None and kind.needs_dataset:
        raise InputError(f"A {spec.kind} job needs a dataset.", "dataset_required")
    return kind.plan(dataset, spec, model) if kind.takes_model else kind.plan(dataset, spec)
