"""From a request and a stored dataset to a plan, the same way in the API and on workers."""

from pydantic import ValidationError

from rfselect.errors import InputError, invalid_spec, listing
from rfselect.jobs import plan_job
from rfselect.parts import Plan
from rfselect.registry import job_kinds
from rfselect.spec import JobSpec
from rfselect_store import matrices
from rfselect_store.database import connect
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


def plan_stored(settings: Settings, dataset_id: str | None, fields: Json, model: bytes | None = None) -> Plan:
    spec = parse_spec(fields)
    if dataset_id is None:
        return plan_job(None, spec)
    return plan_job(matrices.load(connect(settings), dataset_id, settings.dataset_cache_bytes), spec, model)
