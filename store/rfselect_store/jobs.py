"""A job from its submission to its one ending, as its project sees it."""

from dataclasses import asdict
from datetime import datetime

from pydantic import BaseModel, JsonValue
from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session, with_expression

from rfselect.errors import Notice
from rfselect.parts import Estimate
from rfselect_store import callbacks, datasets, endings, projects, stages
from rfselect_store.clock import now
from rfselect_store.errors import Conflict, NotFound, TooMany
from rfselect_store.models import (
    OPEN,
    UNFINISHED,
    Callback,
    DatasetRecord,
    Job,
    JobStatus,
    Part,
    new_id,
)
from rfselect_store.paging import Position, Window, page
from rfselect_store.settings import Settings

_LONGEST_HEAD_START = 86_400.0
"""A job gives way to its user's quicker ones for at most this many seconds."""

_RUNNING_PROGRESS = (
    select(func.coalesce(func.sum(Part.share * Part.fraction_done), 0.0))
    .where(Part.job_id == Job.id, Part.status == "leased")
    .scalar_subquery()
)
_WITH_PROGRESS = (
    select(Job)
    .options(with_expression(Job.progress, Job.settled_progress + _RUNNING_PROGRESS))
    .execution_options(populate_existing=True)
)


class CheckedJob(BaseModel, use_attribute_docstrings=True):
    """A job that can run."""

    spec: dict[str, JsonValue]
    """With every default filled in. Submitting it again gives the same result."""
    warnings: list[Notice]
    estimate: Estimate


def not_found(job_id: str) -> NotFound:
    return NotFound(f"This project has no job with the id {job_id!r}.", "job_not_found")


def get(session: Session, project: str, job_id: str) -> Job:
    # By id alone: given the project too, Postgres with stale statistics scans all that project's jobs.
    job = session.scalar(_WITH_PROGRESS.where(Job.id == job_id))
    if job is None or job.project != project:
        raise not_found(job_id)
    return job


def locked(session: Session, job_id: str) -> Job | None:
    """Every change to a job's stages and every ending happens under this lock."""
    return session.scalar(select(Job).filter_by(id=job_id).with_for_update())


def listing(
    session: Session, project: str, equal: dict[str, str], finished_after: datetime | None, window: Window
) -> tuple[list[Job], Position | None]:
    query = _WITH_PROGRESS.filter_by(project=project, **equal)
    if finished_after is None:
        return page(session, query, Job.created_at, window)
    query = query.where(Job.finished_at > finished_after)
    return page(session, query, Job.finished_at, window, newest_first=False)


def replay(session: Session, origin: projects.Origin) -> Job | None:
    earlier = projects.replay(session, Job, origin)
    return get(session, origin.project, earlier.id) if earlier else None


def submit(
    session: Session,
    origin: projects.Origin,
    key_id: str,
    dataset_id: str | None,
    callback_url: str | None,
    checked: CheckedJob,
    settings: Settings,
) -> tuple[Job, bool]:
    """A new job and True, or the job that this request replays and False."""
    if dataset_id is not None:
        datasets.get(session, origin.project, dataset_id, lock=True)
    projects.lock(session, origin.project)
    if earlier := replay(session, origin):
        return earlier, False
    stored_bytes = len(checked.model_dump_json())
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
    job = get(session, origin.project, job_id)
    stages.add_part(session, job, OPEN)
    return job, True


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


def cancel(session: Session, project: str, job_id: str) -> Job:
    job = _locked_own(session, project, job_id)
    end(session, job, "cancelled")
    return job


def _remove_all(session: Session, which: ColumnElement[bool]) -> int:
    """Delete locked jobs and return their stored bytes. Only the news of their cancellation outlives them."""
    session.execute(delete(Callback).where(Callback.job_id.in_(select(Job.id).where(which))))
    awaited = select(Job).where(which, Job.status.in_(UNFINISHED), Job.callback_url.is_not(None))
    callbacks.add(session, session.scalars(awaited).all(), "cancelled", session.scalars(select(now())).one())
    endings.notify(session)
    removal = delete(Job).where(which).returning(Job.stored_bytes)
    return sum(session.scalars(removal.execution_options(synchronize_session=False)))


def remove(session: Session, project: str, job_id: str) -> None:
    _locked_own(session, project, job_id)
    projects.charge(session, project, -_remove_all(session, Job.id == job_id))


def remove_dataset(session: Session, project: str, dataset_id: str, cascade: bool) -> None:
    record = datasets.get(session, project, dataset_id, lock=True)
    users = session.scalars(select(Job.id).filter_by(dataset_id=dataset_id).with_for_update()).all()
    if users and not cascade:
        raise Conflict(
            f"{len(users):,} job(s) refer to this dataset. Delete them first, or add ?cascade=true.",
            "dataset_in_use",
        )
    freed_bytes = record.stored_bytes + _remove_all(session, Job.dataset_id == dataset_id)
    session.execute(delete(DatasetRecord).filter_by(id=dataset_id))
    projects.charge(session, project, -freed_bytes)
