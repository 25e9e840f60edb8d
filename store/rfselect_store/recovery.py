"""Which workers are alive, and taking back the work of those that are not."""

from dataclasses import dataclass

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from rfselect import __version__
from rfselect.errors import Notice
from rfselect_store import jobs, stages
from rfselect_store.clock import now
from rfselect_store.leases import Claim, LeaseLost, held
from rfselect_store.locks import locking
from rfselect_store.models import OPEN, UNFINISHED, Part, WorkerRecord


@dataclass(frozen=True)
class Lease:
    claim: Claim
    worker_id: str
    process_id: int
    expired: bool


def check_in(session: Session, worker_id: str, slots: int, lease_seconds: float) -> None:
    session.merge(
        WorkerRecord(id=worker_id, version=__version__, slots=slots, alive_until=now(lease_seconds))
    )
    silent = locking(select(WorkerRecord.id).where(WorkerRecord.alive_until < now()), skip_locked=True)
    session.execute(delete(WorkerRecord).where(WorkerRecord.id.in_(silent)))


def check_out(session: Session, worker_id: str) -> None:
    session.execute(delete(WorkerRecord).filter_by(id=worker_id))


def current_leases(session: Session) -> list[Lease]:
    rows = session.execute(select(Part, Part.lease_expires_at < now()).filter_by(status="leased"))
    return [
        Lease(Claim.on(part), part.worker_id or "", part.process_id or 0, expired) for part, expired in rows
    ]


def hand_back(session: Session, claim: Claim) -> None:
    session.execute(update(Part).where(claim.fence).values(status="waiting"))


def take_back(session: Session, claim: Claim, max_attempts: int) -> None:
    """Requeue a part whose holder is gone, or fail its job if that keeps happening."""
    try:
        job, part = held(session, claim)
    except LeaseLost:
        return
    part.status, part.losses = "waiting", part.losses + 1
    if part.losses >= max_attempts:
        detail = (
            f"Its worker died or stopped responding {part.losses} times on the same part of this job. "
            "The usual cause is too little memory."
        )
        jobs.end(session, job, "failed", Notice(code="worker_lost", detail=detail))


def stranded_jobs(session: Session) -> list[str]:
    """The jobs that wait for a version of rfselect that no worker runs any more."""
    running = select(WorkerRecord.version).where(WorkerRecord.alive_until >= now())
    waiting = select(Part.job_id).where(Part.status == "waiting", Part.version != __version__)
    return list(session.scalars(waiting.where(Part.version.not_in(running)).distinct().limit(100)))


def restart(session: Session, job_id: str) -> None:
    """Start a job afresh under this version, since parts from different versions are never combined."""
    job = jobs.locked(session, job_id)
    if job and job.status in UNFINISHED:
        stages.clear(session, job_id)
        job.settled_progress = 0.0
        stages.add_part(session, job, OPEN)
