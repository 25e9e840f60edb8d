"""The state of the whole service, for its operators."""

from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rfselect_store.clock import now
from rfselect_store.models import UNFINISHED, Callback, Job, Project, WorkerRecord


class Backlog(BaseModel):
    """One user's unfinished jobs in one project."""

    user: str
    project: str
    queued: int
    running: int
    oldest_created_at: datetime


class Queue(BaseModel):
    workers: int
    slots: int
    pending_callbacks: int
    backlogs: list[Backlog]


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
