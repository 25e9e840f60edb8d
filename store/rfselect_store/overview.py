"""The state of the whole service, for its operators."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rfselect_store.clock import now
from rfselect_store.models import UNFINISHED, Callback, Job, Project, WorkerRecord


class Backlog(BaseModel, use_attribute_docstrings=True):
    """One user's unfinished jobs in one project."""

    user: str
    """Whose jobs they are."""
    project: str
    """The project that owns them."""
    queued: int
    """Jobs that no worker has begun."""
    running: int
    """Jobs that one has."""
    oldest_created_at: datetime
    """When the oldest of them was submitted."""


class Queue(BaseModel, use_attribute_docstrings=True):
    workers: int
    """Those that have checked in lately."""
    slots: int
    """How many parts they compute at once."""
    pending_callbacks: int
    """Those not yet delivered."""
    backlogs: list[Backlog]
    """The unfinished jobs, by user and project."""


def live_workers(session: Session) -> list[WorkerRecord]:
    return list(session.scalars(select(WorkerRecord).where(WorkerRecord.alive_until >= now())))


def queue(session: Session) -> Queue:
    backlogs = (
        select(
            Job.user.label("user"),
            Job.project,
            *(func.count().filter(Job.status == status).label(status) for status in UNFINISHED),
            func.min(Job.created_at).label("oldest_created_at"),
        )
        .where(Job.status.in_(UNFINISHED))
        .group_by(Job.user, Job.project)
        .order_by(Job.user, Job.project)
    )
    slots = [worker.slots for worker in live_workers(session)]
    return Queue(
        workers=len(slots),
        slots=sum(slots),
        pending_callbacks=session.scalars(select(func.count(Callback.id))).one(),
        backlogs=[Backlog.model_validate(row) for row in session.execute(backlogs).mappings()],
    )


def jobs_by_status(session: Session) -> dict[str, int]:
    counts = session.execute(select(Job.status, func.count()).group_by(Job.status))
    return {row[0]: row[1] for row in counts}


def stored_bytes(session: Session) -> int:
    return sum(session.scalars(select(Project.stored_bytes)))
