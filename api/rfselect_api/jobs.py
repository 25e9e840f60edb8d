"""/v1/jobs"""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import AwareDatetime, BeforeValidator, Field, JsonValue

from rfselect_api import openapi, submissions
from rfselect_api.bodies import Body, IdempotencyKey, ShortText
from rfselect_api.context import Caller, Service, keyed_router
from rfselect_api.downloads import json_answer
from rfselect_api.helpers import BRIEF, LISTING
from rfselect_api.problems import documented
from rfselect_api.queries import Page, RecordPaging, Wait, next_cursor
from rfselect_api.records import Record, mark_created, record_fields
from rfselect_api.visits import Visit
from rfselect_store import jobs, models
from rfselect_store.database import connect
from rfselect_store.jobs import CheckedJob
from rfselect_store.models import UNFINISHED, CallbackStatus, JobStatus
from rfselect_store.settings import Settings

router = keyed_router("jobs")

_PROGRESS_TO_EXTRAPOLATE_FROM = 0.02


class Job(CheckedJob, Record):
    kind: str
    """The `kind` of its spec."""
    dataset_id: str | None
    """Null for a study that makes its own data."""
    dataset_name: str | None
    """That dataset's name today."""
    status: JobStatus
    """It ends as `succeeded`, `failed` or `cancelled`."""
    progress: float = Field(ge=0, le=1)
    """The share of the work that is done."""
    seconds_remaining: float | None
    """A rough figure, while the job runs."""
    started_at: datetime | None
    """When a worker first took it."""
    finished_at: datetime | None
    """When it ended."""
    callback_url: str | None
    """Where its ending is announced."""
    callback_status: CallbackStatus | None
    """Null without a `callback_url`."""
    callback_error: str | None
    """Why the last attempt to deliver the callback failed."""


class JobPage(Page[Job]):
    pass


def _iso_moment(text: str) -> datetime:
    """The + of an offset arrives as a space unless the client escaped it."""
    return datetime.fromisoformat(text[:19] + text[19:].replace(" ", "+"))


class JobFilter(RecordPaging):
    status: JobStatus | None = None
    """Only jobs in this state."""
    reference: ShortText | None = None
    """Only jobs with this reference."""
    dataset_id: ShortText | None = None
    """Only jobs on this dataset."""
    kind: ShortText | None = None
    """Only jobs of this kind."""
    search: ShortText = ""
    """Only jobs whose reference or dataset's name contains this, in any letter case."""
    finished_after: Annotated[AwareDatetime, BeforeValidator(_iso_moment)] | None = None
    """Only jobs that ended after this moment, in the order of their ending."""


def _seconds_remaining(job: models.Job, progress: float) -> float | None:
    if job.status != "running" or job.started_at is None:
        return None
    if progress < _PROGRESS_TO_EXTRAPOLATE_FROM:
        return round(float(job.estimate["seconds"]), 1)
    elapsed = max((datetime.now(UTC) - job.started_at).total_seconds(), 0)
    return round(elapsed * (1 - progress) / progress, 1)


def _view(job: models.Job, spec: str) -> str:
    """A `Job`, as JSON."""
    progress = min(max(job.progress, 0.0), 1.0)
    timing = {"progress": progress, "seconds_remaining": _seconds_remaining(job, progress)}
    others = Job.model_validate(record_fields(job) | timing | {"spec": {}}).model_dump_json(exclude={"spec"})
    return f'{others.removesuffix("}")},"spec":{spec}}}'


_SUBMISSION: dict[str, Any] = {"responses": documented(400, 408, 409), "openapi_extra": openapi.SUBMISSION}


@router.post("/v1/jobs", status_code=202, response_model=Job, **_SUBMISSION)
async def submit_job(
    body: Body, service: Service, caller: Caller, visit: Visit, key: IdempotencyKey = None
) -> Response:
    """Queue a job. What can be known to fail is refused here."""
    job, spec, is_new = await visit.in_helper(BRIEF, submissions.submit, service.settings, caller, key, body)
    service.doorbell.ring()
    response = json_answer(_view(job, spec), 202)
    mark_created(response, f"/v1/jobs/{job.id}", is_new)
    return response


@router.post("/v1/jobs/check", response_model=CheckedJob, **_SUBMISSION)
async def check_job(body: Body, service: Service, visit: Visit) -> Response:
    """What submitting this would run, and about what it would cost. Nothing is queued."""
    return json_answer(await visit.in_helper(BRIEF, submissions.check, service.settings, visit.project, body))


@router.get("/v1/jobs", response_model=JobPage)
async def list_jobs(query: Annotated[JobFilter, Query()], service: Service, visit: Visit) -> Response:
    """The project's jobs: newest first or, with `finished_after`, in order of ending."""
    return json_answer(await visit.in_helper(LISTING, _page, service.settings, visit.project, query))


def _page(settings: Settings, project: str, query: JobFilter) -> bytes:
    equal = query.model_dump(include={"status", "reference", "dataset_id", "kind"}, exclude_none=True)
    found, last = connect(settings).read(
        jobs.listing, project, equal, query.search, query.finished_after, query.window
    )
    items = ",".join(_view(job, spec) for job, spec in found)
    return f'{{"items":[{items}],"next_cursor":{json.dumps(next_cursor(last))}}}'.encode()


@router.get("/v1/jobs/{job_id}", response_model=Job)
async def get_job(job_id: str, query: Annotated[Wait, Query()], service: Service, visit: Visit) -> Response:
    """A job as it is now or, with `wait`, as soon as it has ended."""
    job, spec = await service.read(jobs.get_with_spec, visit.project, job_id)
    if query.wait and job.status in UNFINISHED:
        await visit.unless_gone(service.watcher.wait(job_id, query.wait))
        job, spec = await service.read(jobs.get_with_spec, visit.project, job_id)
    return json_answer(_view(job, spec))


@router.get("/v1/jobs/{job_id}/request", response_model=dict[str, JsonValue])
async def get_request(job_id: str, service: Service, caller: Caller) -> Response:
    """The spec as it was submitted, to run again with changes. A job of 0.1.0 gives its filled spec."""
    return json_answer(await service.read(jobs.request, caller.project, job_id))


@router.post("/v1/jobs/{job_id}/cancel", response_model=Job)
async def cancel_job(job_id: str, service: Service, caller: Caller) -> Response:
    """Stop a job. One that has already ended stays as it is."""
    await service.delete(jobs.cancel, caller.project, job_id)
    return json_answer(_view(*await service.read(jobs.get_with_spec, caller.project, job_id)))


@router.delete("/v1/jobs/{job_id}", status_code=204)
async def delete_job(job_id: str, service: Service, caller: Caller) -> None:
    """Remove a job and its result, cancelling it first if need be."""
    await service.delete(jobs.remove, caller.project, job_id)
