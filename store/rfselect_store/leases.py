"""How a worker claims a part, keeps it and hands in its work. Every write is fenced by the attempt number."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, exists, func, select, update
from sqlalchemy.orm import Session, undefer

from rfselect import __version__
from rfselect.errors import Notice
from rfselect.parts import Stage
from rfselect_store import jobs, projects, stages
from rfselect_store.clock import now
from rfselect_store.compression import compress_arrays
from rfselect_store.database import is_postgres
from rfselect_store.locks import locking
from rfselect_store.models import ADVANCE, Job, Part, ResultRecord, StageRecord, User

_CLAIMABLE = and_(Part.status == "waiting", Part.version == __version__)


class LeaseLost(Exception):
    """The job was cancelled or deleted, or the part was given to another worker."""


@dataclass(frozen=True)
class Holder:
    """One slot of one worker."""

    worker_id: str
    process_id: int
    lease_seconds: float
    memory_bytes: int
    """For all the worker's slots together."""


@dataclass(frozen=True)
class Claim:
    part_id: str
    job_id: str
    position: int
    attempt: int

    @classmethod
    def on(cls, part: Part) -> "Claim":
        return cls(part.id, part.job_id, part.position, part.attempt)

    @property
    def fence(self) -> ColumnElement[bool]:
        return and_(Part.id == self.part_id, Part.attempt == self.attempt, Part.status == "leased")


def work_is_waiting(session: Session) -> bool:
    return session.scalars(select(exists().where(_CLAIMABLE))).one()


def _lease(part: Part, holder: Holder) -> Claim:
    """`part` is locked, or new."""
    part.status, part.attempt, part.fraction_done = "leased", part.attempt + 1, 0.0
    part.worker_id, part.process_id = holder.worker_id, holder.process_id
    part.lease_expires_at = now(holder.lease_seconds)
    return Claim.on(part)


def claim(session: Session, holder: Holder) -> Claim | None:
    """Lease a part of the user who holds the fewest slots and, among those, has waited longest."""
    slots_held = select(func.count()).where(Part.status == "leased", Part.user == User.name).scalar_subquery()
    # Asked as a first row, not with EXISTS, which Postgres would answer by scanning the whole queue.
    first_due = (
        select(Part.due_at).where(_CLAIMABLE, Part.user == User.name).order_by(Part.due_at).limit(1)
    ).scalar_subquery()
    in_turn = select(User.name).where(first_due.is_not(None)).order_by(slots_held, User.last_turn_at)
    for user in session.scalars(in_turn).all():
        queued = select(Part).where(_CLAIMABLE, Part.user == user).order_by(Part.due_at, Part.position)
        if part := session.scalar(locking(queued.limit(1), skip_locked=True)):
            if not _fits(session, part, holder):
                return None  # taking a smaller part instead could starve this one
            session.execute(update(User).filter_by(name=user).values(last_turn_at=now()))
            return _lease(part, holder)
    return None


def _fits(session: Session, part: Part, holder: Holder) -> bool:
    """Whether the worker has memory for this part beside those that it holds."""
    if is_postgres(session):  # SQLite has one writer at a time anyway
        session.execute(select(func.pg_advisory_xact_lock(func.hashtext(holder.worker_id))))
    in_use = session.scalars(
        select(Part.memory_bytes).filter_by(status="leased", worker_id=holder.worker_id)
    ).all()
    return not in_use or sum(in_use) + part.memory_bytes <= holder.memory_bytes


def renew(session: Session, claim: Claim, holder: Holder, fraction_done: float) -> bool:
    renewal = update(Part).where(claim.fence).returning(Part.id)
    values = {"lease_expires_at": now(holder.lease_seconds), "fraction_done": fraction_done}
    return session.scalar(renewal.values(values)) is not None


def inputs(session: Session, claim: Claim) -> tuple[Job, StageRecord | None]:
    """The part's job, and its stage if it has one yet."""
    row = session.execute(
        select(Job, StageRecord)
        .options(undefer(Job.spec), undefer(Job.request), undefer(Job.model))
        .join(Part, Part.job_id == Job.id)
        .outerjoin(StageRecord, StageRecord.job_id == Job.id)
        .where(claim.fence)
    ).first()
    if row is None:
        raise LeaseLost
    return row[0], row[1]


def finished_parts(session: Session, claim: Claim) -> list[str]:
    """The ids of the parts to combine, in order."""
    done = select(Part.id).filter_by(job_id=claim.job_id, status="done").order_by(Part.position)
    part_ids = list(session.scalars(done))
    if session.scalar(select(Part.id).where(claim.fence)) is None:
        raise LeaseLost
    return part_ids


def output(session: Session, part_id: str) -> bytes:
    stored = session.scalar(select(Part.output).filter_by(id=part_id))
    if stored is None:
        raise LeaseLost
    return stored


def held(session: Session, claim: Claim) -> tuple[Job, Part]:
    """The job and the part, both locked, if the claim still stands."""
    job = jobs.locked(session, claim.job_id)
    part = session.scalar(locking(select(Part).where(claim.fence)))
    if job is None or part is None:
        raise LeaseLost
    return job, part


def settle(session: Session, claim: Claim, checked: jobs.CheckedJob) -> None:
    """Replace what a provisional check said of the job."""
    job, _ = held(session, claim)
    for column, value in checked.model_dump(mode="json").items():
        setattr(job, column, value)


def begin_stage(session: Session, claim: Claim, stage: Stage, keeper: Holder | None) -> Claim | None:
    """Replace the job's stage. A `keeper` goes straight on to the first part, without queueing for it."""
    state = compress_arrays(stage.state)  # before the first statement begins the transaction
    job, _ = held(session, claim)
    stages.clear(session, job.id)
    start, end = stage.progress
    job.status, job.settled_progress = "running", start
    if job.started_at is None:
        job.started_at = now()
    session.add(StageRecord(job_id=job.id, unfinished_parts=stage.parts, state=state))
    first = stages.add_parts(session, job, stage.parts, (end - start) / stage.parts)
    return _lease(first, keeper) if keeper else None


def finish_part(session: Session, claim: Claim, stored: bytes, holder: Holder) -> Claim | None:
    """Store a part's output. Whoever finishes a stage's last part gets the claim to combine them."""
    job, part = held(session, claim)
    part.status, part.output = "done", stored
    job.settled_progress += part.share
    unfinished = session.scalar(
        update(StageRecord)
        .filter_by(job_id=job.id)
        .values(unfinished_parts=StageRecord.unfinished_parts - 1)
        .returning(StageRecord.unfinished_parts)
    )
    return None if unfinished else _lease(stages.add_part(session, job, ADVANCE), holder)


def succeed(session: Session, claim: Claim, document: str, content: bytes) -> None:
    job, _ = held(session, claim)
    session.add(ResultRecord(job_id=job.id, document=document, content=content))
    job.settled_progress = 1.0
    jobs.end(session, job, "succeeded")
    job.stored_bytes += len(document) + len(content)
    projects.charge(session, job.project, len(document) + len(content))


def fail(session: Session, claim: Claim, error: Notice) -> None:
    job, _ = held(session, claim)
    jobs.end(session, job, "failed", error)
