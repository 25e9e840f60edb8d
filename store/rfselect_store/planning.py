"""From a request and a stored dataset to a plan, the same way in the API and on workers."""

from pydantic import ValidationError

from rfselect.data.matrices.unloaded import PROVISIONAL
from rfselect.errors import InputError, LimitError, invalid_spec, listing
from rfselect.jobs import plan_job
from rfselect.parts import Plan
from rfselect.registry import job_kinds
from rfselect.spec import JobSpec
from rfselect_store import matrices
from rfselect_store.jobs import CheckedJob
from rfselect_store.models import Json
from rfselect_store.settings import Settings

MODELS = {name: kind.spec for name, kind in job_kinds().items()}
DEFAULT_KIND = next(iter(MODELS))


def parse_spec(fields: Json) -> JobSpec:
    kind = fields.get("kind", DEFAULT_KIND)
    if not isinstance(kind, str) or kind not in MODELS:
        raise InputError(f"kind: give one of {listing(list(MODELS))}.", "invalid_spec")
    try:
        return MODELS[kind].model_validate(fields)
    except ValidationError as error:
        raise invalid_spec(error) from None


def check_stored(
    settings: Settings, dataset_id: str | None, fields: Json, model: bytes | None = None
) -> CheckedJob:
    """A large matrix is not loaded. Its job then keeps the spec as asked, for a worker to fill in."""
    spec = parse_spec(fields)
    dataset = None if dataset_id is None else matrices.whole_if_small(settings, dataset_id)
    checked = as_checked(plan_job(dataset, spec, model), settings)
    if dataset is None or dataset.matrix.is_loaded:
        return checked
    seed = {"seed": checked.spec["seed"]} if "seed" in checked.spec else {}
    return CheckedJob(
        spec=spec.model_dump(mode="json") | seed,
        warnings=[*checked.warnings, PROVISIONAL],
        estimate=checked.estimate,
    )


def as_checked(plan: Plan, settings: Settings) -> CheckedJob:
    if plan.estimate.memory_bytes > settings.max_job_memory_bytes:
        raise LimitError(
            f"The job needs about {plan.estimate.memory_bytes:,} bytes of memory, and a worker has "
            f"{settings.max_job_memory_bytes:,} (RFSELECT_MAX_JOB_MEMORY_BYTES). "
            "Use fewer variables or samples.",
            "job_too_large",
        )
    return CheckedJob(spec=plan.spec.model_dump(mode="json"), warnings=plan.warnings, estimate=plan.estimate)


def plan_stored(settings: Settings, dataset_id: str | None, fields: Json, model: bytes | None = None) -> Plan:
    dataset = None if dataset_id is None else matrices.whole(settings, dataset_id)
    return plan_job(dataset, parse_spec(fields), model)
