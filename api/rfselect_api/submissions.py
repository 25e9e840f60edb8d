"""Checking a job before it is queued."""

from pydantic import Field

from rfselect.errors import LimitError
from rfselect_api.bodies import Labels, ShortText, validated
from rfselect_api.context import Context
from rfselect_api.helpers import in_helper
from rfselect_store import datasets
from rfselect_store.addresses import allowed_url
from rfselect_store.jobs import CheckedJob
from rfselect_store.models import Json
from rfselect_store.planning import plan_stored
from rfselect_store.settings import Settings


class Envelope(Labels):
    """The fields of a submission that are no part of the analysis."""

    dataset_id: ShortText | None = None
    """Needed by every job but a study that makes its own data."""
    callback_url: str | None = Field(None, max_length=2000)
    """Where to send a signed message when the job ends. The operator must have allowed its host."""


def split(body: Json) -> tuple[Envelope, Json]:
    envelope = {name: value for name, value in body.items() if name in Envelope.model_fields}
    return validated(Envelope, envelope), {
        name: value for name, value in body.items() if name not in envelope
    }


async def check(service: Context, project: str, envelope: Envelope, spec: Json) -> CheckedJob:
    settings = service.settings
    if envelope.callback_url is not None:
        allowed_url(envelope.callback_url, settings.callback_hosts)
    if envelope.dataset_id is not None:
        await service.read(datasets.get_ready, project, envelope.dataset_id)
    checked = await in_helper(_plan, settings, envelope.dataset_id, spec)
    if checked.estimate.memory_bytes > settings.max_job_memory_bytes:
        raise LimitError(
            f"The job needs about {checked.estimate.memory_bytes:,} bytes of memory, and a worker has "
            f"{settings.max_job_memory_bytes:,} (RFSELECT_MAX_JOB_MEMORY_BYTES). "
            "Use fewer variables or samples.",
            "job_too_large",
        )
    return checked


def _plan(settings: Settings, dataset_id: str | None, spec: Json) -> CheckedJob:
    plan = plan_stored(settings, dataset_id, spec)
    return CheckedJob(spec=plan.spec.model_dump(mode="json"), warnings=plan.warnings, estimate=plan.estimate)
