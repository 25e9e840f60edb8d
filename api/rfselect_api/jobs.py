"""/v1/jobs"""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Query, Response
from pydantic import AwareDatetime, BeforeValidator, Field

from rfselect_api import openapi, submissions
from rfselect_api.bodies import IdempotencyKey, JsonObject, ShortText
from rfselect_api.context import Caller, Service, keyed_router
from rfselect_api.problems import documented
from rfselect_api.queries import Page, RecordPaging, Wait, record_page
from rfselect_api.records import Record, mark_created, record_fields
from rfselect_store import jobs, models
from rfselect_store.jobs import CheckedJob
from rfselect_store.models import UNFINISHED, CallbackStatus, JobStatus

router = keyed_router("jobs")

_PROGRESS_TO_EXTRAPOLATE_FROM = 0.02


class Job(CheckedJob, Record):
    kind: str
    dataset_id: str | None
    status: JobStatus
    progress: float = Field(ge=0, le=1)
    seconds_remaining: float | None
    """A rough figure, while the job runs."""
    started_at: datetime | None
    finished_at: datetime | None
    callback_url: str | None
    callback_status: CallbackStatus | None
    callback_error: str | None
    """Why the last attempt to deliver the callback failed."""


def _iso_moment(text: str) -> datetime:
    """The + of an offset arrives as a space unless the client escaped it."""
    return datetime.fromisoformat(text[:19] + text[19:].replace(" ", "+"))


class JobFilter(RecordPaging):
    status: JobStatus | None = None
    reference: ShortText | None = None
    dataset_id: ShortText | None = None
    finished_after: Annotated[AwareDatetime, BeforeValidator(_iso_moment)] | None = None
    """Only jobs that ended after this moment, in the order of their ending."""


def _seconds_remaining(job: models.Job, progress: float) -> float | None:
    if job.status != "running" or job.started_at is None:
        return None
    if progress < _PROGRESS_TO_EXTRAPOLATE_FROM:
        return round(float(job.estimate["seconds"]), 1)
    elapsed = max((datetime.now(UTC) - job.started_at).total_seconds(), 0)
    return round(elapsed * (1 - progress) / progress, 1)


def _view(job: models.Job) -> Job:
    progress = min(max(job.progress, 0.0), 1.0)
    timing = {"progress": progress, "seconds_remaining": _seconds_remaining(job, progress)}
    return Job.model_validate(record_fields(job) | timing)


@router.post("/v1/jobs", status_code=202, responses=documented(400, 409), openapi_extra=openapi.SUBMISSION)
async def submit_job(
    body: JsonObject, response: Response, service: Service, caller: Caller, key: IdempotencyKey = None
) -> Job:
    """Queue a job. What can be known to fail is refused here."""
    envelope, spec = submissions.split(body)
    origin = envelope.origin(caller, key, body)
    job, is_new = await service.read(jobs.replay, origin) if key else None, False
    if job is None:
        checked = await submissions.check(service, caller.project, envelope, spec)
        job, is_new = await service.write(
            jobs.submit,
            origin,
            caller.id,
            envelope.dataset_id,
            envelope.callback_url,
            checked,
            service.settings,
        )
        service.doorbell.ring()
    mark_created(response, f"/v1/jobs/{job.id}", is_new)
    return _view(job)


@router.post("/v1/jobs/check", responses=documented(400, 409), openapi_extra=openapi.SUBMISSION)
async def check_job(body: JsonObject, service: Service, caller: Caller) -> CheckedJob:
    """What submitting this would run, and about what it would cost. Nothing is queued."""
    return await submissions.check(service, caller.project, *submissions.split(body))


@router.get("/v1/jobs")
async def list_jobs(query: Annotated[JobFilter, Query()], service: Service, caller: Caller) -> Page[Job]:
    """The project's jobs: newest first or, with `finished_after`, in order of ending."""
    equal = query.model_dump(include={"status", "reference", "dataset_id"}, exclude_none=True)
    found = await service.read(jobs.listing, caller.project, equal, query.finished_after, query.window)
    return record_page(found, _view)


@router.get("/v1/jobs/{job_id}")
async def get_job(job_id: str, query: Annotated[Wait, Query()], service: Service, caller: Caller) -> Job:
    job = await service.read(jobs.get, caller.project, job_id)
    if query.wait and job.status in UNFINISHED:
        await service.watcher.wait(job_id, query.wait)
        job = await service.read(jobs.get, caller.project, job_id)
    return _view(job)


@router.post("/v1/jobs/{job_id}/cancel")
async def cancel_job(job_id: str, service: Service, caller: Caller) -> Job:
    """Stop a job. One that has already ended stays as it is."""
    await service.write(jobs.cancel, caller.project, job_id)
    return _view(await service.read(jobs.get, caller.project, job_id))


@router.delete("/v1/jobs/{job_id}", status_code=204)
async def delete_job(job_id: str, service: Service, caller: Caller) -> None:
    """Remove a job and its result, cancelling it first if need be."""
    await service.write(jobs.remove, caller.project, job_id)
    await service.erase_deleted()
