"""Every kind of job behind one schema and one function, so the service needs to know none of them."""

from rfselect.data.dataset import Dataset
from rfselect.errors import InputError
from rfselect.parts import Plan
from rfselect.spec import Analysis

JOB_KINDS = (Analysis,)
"""The model of each kind of job, told apart by its `kind` field. The first is the default."""
JobSpec = Analysis


def plan_job(dataset: Dataset | None, spec: JobSpec) -> Plan:
    """Check a job against its data and fill in its defaults."""
    from rfselect.methods.planning import plan_selection

    if dataset is None:
        raise InputError(f"A {spec.kind} job needs a dataset.", "dataset_required")
    return plan_selection(dataset, spec)
