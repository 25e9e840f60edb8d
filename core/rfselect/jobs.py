"""Every kind of job behind one schema and one function, so the service needs to know none of them."""

from rfselect.data.dataset import Dataset
from rfselect.errors import InputError
from rfselect.parts import Plan
from rfselect.spec import Analysis
from rfselect.studies.specs import Stability, Study, Tuning

JOB_KINDS = (Analysis, Tuning, Stability, Study)
"""The model of each kind of job, told apart by its `kind` field. The first is the default."""
JobSpec = Analysis | Tuning | Stability | Study


def plan_job(dataset: Dataset | None, spec: JobSpec) -> Plan:
    """Check a job against its data and fill in its defaults."""
    from rfselect.methods.planning import plan_selection
    from rfselect.studies.stability import StabilityPlan
    from rfselect.studies.study import StudyPlan
    from rfselect.studies.tuning import TuningPlan

    if isinstance(spec, Study):
        return StudyPlan(dataset, spec)
    if dataset is None:
        raise InputError(f"A {spec.kind} job needs a dataset.", "dataset_required")
    if isinstance(spec, Tuning):
        return TuningPlan(dataset, spec)
    if isinstance(spec, Stability):
        return StabilityPlan(dataset, spec)
    return plan_selection(dataset, spec)
