"""The parts of a job's current stage, as rows in the queue."""

from sqlalchemy import BigInteger, Text, cast, delete, insert, literal, select
from sqlalchemy.orm import Session

from rfselect import __version__
from rfselect_store.models import Job, Json, Part, StageRecord, new_id


def _part_fields(job: Job, share: float) -> Json:
    return {
        "job_id": job.id,
        "user": job.user,
        "due_at": job.due_at,
        "version": __version__,
        "memory_bytes": job.estimate["memory_bytes"],
        "share": share,
        "attempt": 0,
    }


def add_part(session: Session, job: Job, position: int, share: float = 0.0) -> Part:
    part = Part(id=new_id("part"), position=position, **_part_fields(job, share))
    session.add(part)
    return part


def add_parts(session: Session, job: Job, count: int, share: float) -> Part:
    """A stage's parts, of which the first is returned. The database makes the rest: they may be 100,000."""
    first = add_part(session, job, 0, share)
    if count > 1:
        numbers = select(literal(1, BigInteger).label("position")).cte(recursive=True, nesting=True)
        numbers = numbers.union_all(select(numbers.c.position + 1).where(numbers.c.position < count - 1))
        values = {
            getattr(Part, name): literal(value, getattr(Part, name).type)
            for name, value in _part_fields(job, share).items()
        }
        rows = select(f"{first.id}_" + cast(numbers.c.position, Text), numbers.c.position, *values.values())
        session.execute(insert(Part).from_select([Part.id, Part.position, *values], rows))
    return first


def clear(session: Session, job_id: str) -> None:
    """Drop the job's parts, which stops whoever is computing them."""
    for table in (Part, StageRecord):
        session.execute(delete(table).filter_by(job_id=job_id))
