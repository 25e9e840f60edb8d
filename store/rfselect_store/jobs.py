"""A job from its submission to its one ending, as its project sees it."""

from dataclasses import asdict
from datetime import datetime

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Text, cast, delete, func, select
from sqlalchemy.orm import Session, with_expression

from rfselect.errors import Notice
from rfselect.parts import Estimate
from rfselect_store import callbacks, datasets, endings, projects, stages
from rfselect_store.clock import now
from rfselect_store.errors import Conflict, NotFound, TooMany
from rfselect_store.locks import locking
from rfselect_store.models import (
    OPEN,
    UNFINISHED,
    Callback,
    DatasetRecord,
    Job,
    JobStatus,
    Json,
    Part,
    new_id,
)
from rfselect_store.paging import Position, Window, page
from rfselect_store.searching import contains
from rfselect_store.settings import Settings

_LONGEST_HEAD_START = 86_400.0
"""A job gives way to its user's quicker ones for at most this many seconds."""

_SPEC_BYTES_PER_PAGE = 16 << 20

WithSpec = tuple[Job, str]
"""A job, and its spec as JSON text. That may be megabytes, and so is never parsed to be shown."""

_RUNNING_PROGRESS = (
    select(func.coalesce(func.sum(Part.share * Part.fraction_done), 0.0))
    .where(Part.job_id == Job.id, Part.status == "leased")
    .scalar_subquery()
)
_DATASET_NAME = select(DatasetRecord.name).where(DatasetRecord.id == Job.dataset_id).scalar_subquery()
_WITH_PROGRESS = (
    select(Job)
    .options(with_expression(Job.progress, Job.settled_progress + _RUNNING_PROGRESS))
    .options(with_expression(Job.dataset_name, _DATASET_NAME))
    .execution_options(populate_existing=True)
)


class CheckedJob(BaseModel, use_attribute_docstrings=True):
    """A job that can run."""

    spec: dict[str, JsonValue]
    """Submitting it again gives the same result. Every default is filled in, unless a warning is
    `provisional_check`."""
    warnings: list[Notice]
    """What to know before relying on the result."""
    estimate: Estimate
    """About what it costs."""


def not_found(job_id: str) -> NotFound:
    return NotFound(f"This project has no job with the id {job_id!r}.", "job_not_found")


def get(session: Session, project: str, job_id: str) -> Job:
    # By id alone: given the project too, Postgres with stale statistics scans all that project's jobs.
    job = session.scalar(_WITH_PROGRESS.where(Job.id == job_id))
    if job is None or job.project != project:
        raise not_found(job_id)
    return job


def _specs(session: Session, jobs: list[Job]) -> list[WithSpec]:
    found = session.execute(select(Job.id, cast(Job.spec, Text)).where(Job.id.in_([job.id for job in jobs])))
    specs = {row[0]: row[1] for row in found}
    return [(job, specs[job.id]) for job in jobs if job.id in specs]


def get_with_spec(session: Session, project: str, job_id: str) -> WithSpec:
    found = session.execute(_WITH_PROGRESS.add_columns(cast(Job.spec, Text)).where(Job.id == job_id)).first()
    if found is None or found[0].project != project:
        raise not_found(job_id)
    return found[0], found[1]


def request(session: Session, project: str, job_id: str) -> str:
    """As JSON text."""
    given = func.coalesce(cast(Job.request, Text), cast(Job.spec, Text))
    found = session.execute(select(Job.project, given).filter_by(id=job_id)).first()
    if found is None or found[0] != project:
        raise not_found(job_id)
    return str(found[1])


def locked(session: Session, job_id: str) -> Job | None:
    """Every change to a job's stages and every ending happens under this lock."""
    return session.scalar(locking(select(Job).filter_by(id=job_id)))


def listing(
    session: Session,
    project: str,
    equal: dict[str, str],
    search: str,
    finished_after: datetime | None,
    window: Window,
) -> tuple[list[WithSpec], Position | None]:
    """A page ends early where its specs are huge."""
    query = _WITH_PROGRESS.filter_by(project=project, **equal)
    if search:
        named = (
            select(DatasetRecord.id)
            .filter_by(project=project)
            .where(contains(session, DatasetRecord.name, search))
        )
        query = query.where(contains(session, Job.reference, search) | Job.dataset_id.in_(named))
    if finished_after is not None:
        query = query.where(Job.finished_at > finished_after)
    moment = Job.created_at if finished_after is None else Job.finished_at
    jobs, last = page(session, query, moment, window, newest_first=finished_after is None)
    shown: list[WithSpec] = []
    start = batch_bytes = 0
    for end, job in enumerate(jobs[:-1], 1):
        batch_bytes += job.stored_bytes  # no less than its spec's
        if batch_bytes > _SPEC_BYTES_PER_PAGE:
            shown += _specs(session, jobs[start:end])
            start, batch_bytes = end, 0
            if sum(len(spec) for _, spec in shown) > _SPEC_BYTES_PER_PAGE:
                return shown, (getattr(job, moment.key), job.id)
    return shown + _specs(session, jobs[start:]), last


def replay(session: Session, origin: projects.Origin) -> WithSpec | None:
    earlier = projects.replay(session, Job, origin)
    return get_with_spec(session, origin.project, earlier.id) if earlier else None


def submit(
    session: Session,
    origin: projects.Origin,
    key_id: str,
    dataset_id: str | None,
    callback_url: str | None,
    request: Json,
    checked: CheckedJob,
    settings: Settings,
    model: bytes | None = None,
) -> tuple[Job, str, bool]:
    """The job, its spec as JSON, and whether it is new rather than the one that this request replays."""
    if dataset_id is not None:
        datasets.locked(session, origin.project, dataset_id)
    projects.lock(session, origin.project)
    if earlier := replay(session, origin):
        return *earlier, False
    stored_bytes = len(checked.model_dump_json()) + len(to_json(request)) + len(model or b"")
    projects.require_room(session, origin.project, settings.max_project_bytes, stored_bytes)
    unfinished = select(func.count()).where(Job.project == origin.project, Job.status.in_(UNFINISHED))
    if session.scalars(unfinished).one() >= settings.max_queued_jobs:
        raise TooMany(
            f"The project has {settings.max_queued_jobs:,} unfinished jobs, which is its limit. "
            "Submit again when some have ended.",
            "queue_limit",
        )
    job_id = new_id("job")
    session.add(
        Job(
            id=job_id,
            key_id=key_id,
            dataset_id=dataset_id,
            kind=checked.spec["kind"],
            request=request,
            model=model,
            status="queued",
            stored_bytes=stored_bytes,
            created_at=now(),
            due_at=now(min(checked.estimate.seconds, _LONGEST_HEAD_START)),
            callback_url=callback_url,
            callback_status="pending" if callback_url else None,
            **checked.model_dump(mode="json"),
            **asdict(origin),
        )
    )
    job, spec = get_with_spec(session, origin.project, job_id)
    stages.add_part(session, job, OPEN)
    return job, spec, True


def end(session: Session, job: Job, status: JobStatus, error: Notice | None = None) -> None:
    """End a locked job unless it has ended, and write its callback in the same transaction."""
    if job.status not in UNFINISHED:
        return
    stages.clear(session, job.id)
    # Stamped under the project's lock, endings commit in order, so `finished_after` can miss none.
    projects.lock(session, job.project)
    job.finished_at = session.scalars(select(now())).one()
    job.status, job.error = status, error.model_dump() if error else None
    endings.notify(session)
    if job.callback_url:
        callbacks.add(session, [job], status, job.finished_at)


def _locked_own(session: Session, project: str, job_id: str) -> Job:
    job = locked(session, job_id)
    if job is None or job.project != project:
        raise not_found(job_id)
    return job


def cancel(session: Session, project: str, job_id: str) -> None:
    end(session, _locked_own(session, project, job_id), "cancelled")


def _remove_all(session: Session, which: ColumnElement[bool]) -> int:
    """Delete locked jobs and return their stored bytes. Only the news of their cancellation outlives them."""
    for table in (Part, Callback):
        session.execute(delete(table).where(table.job_id.in_(select(Job.id).where(which))))
    awaited = select(Job).where(which, Job.status.in_(UNFINISHED), Job.callback_url.is_not(None))
    callbacks.add(session, session.scalars(awaited).all(), "cancelled", session.scalars(select(now())).one())
    endings.notify(session)
    removal = delete(Job).where(which).returning(Job.stored_bytes)
    return sum(session.scalars(removal.execution_options(synchronize_session=False)))


def remove(session: Session, project: str, job_id: str) -> None:
    _locked_own(session, project, job_id)
    projects.charge(session, project, -_remove_all(session, Job.id == job_id))


def remove_dataset(session: Session, project: str, dataset_id: str, cascade: bool) -> None:
    record = datasets.locked(session, project, dataset_id)
    users = session.scalars(locking(select(Job.id).filter_by(dataset_id=dataset_id))).all()
    if users and not cascade:
        raise Conflict(
            f"{len(users):,} job(s) refer to this dataset. Delete them first, or add ?cascade=true.",
            "dataset_in_use",
        )
    freed_bytes = record.stored_bytes + _remove_all(session, Job.dataset_id == dataset_id)
    session.execute(delete(DatasetRecord).filter_by(id=dataset_id))
    projects.charge(session, project, -freed_bytes)
