"""The outbox of callbacks."""

from collections.abc import Sequence
from datetime import datetime

from pydantic_core import to_json
from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from rfselect_store.clock import now
from rfselect_store.locks import locking
from rfselect_store.models import Callback, Job, JobStatus, Key, new_id

_MAX_ATTEMPTS = 84
"""With the waits below, about three days."""
_LONGEST_WAIT_SECONDS = 3600


def add(session: Session, jobs: Sequence[Job], status: JobStatus, moment: datetime) -> None:
    keys = {key_id: session.get_one(Key, key_id) for key_id in {job.key_id for job in jobs}}
    for job in jobs:
        data = {"id": job.id, "status": status, "reference": job.reference, "metadata": job.user_metadata}
        session.add(
            Callback(
                id=new_id("msg"),
                job_id=job.id,
                url=job.callback_url,
                body=to_json({"type": f"job.{status}", "timestamp": moment, "data": data}).decode(),
                secret=keys[job.key_id].webhook_secret,
                next_attempt_at=moment,
            )
        )


def any_due(session: Session) -> bool:
    return session.scalars(select(exists().where(Callback.next_attempt_at <= now()))).one()


def claim_due(session: Session, most: int, lease_seconds: float) -> list[Callback]:
    """Callbacks to send now. They fall due again by themselves if the sender dies."""
    due = select(Callback).where(Callback.next_attempt_at <= now()).order_by(Callback.next_attempt_at)
    claimed = list(session.scalars(locking(due.limit(most), skip_locked=True)))
    for callback in claimed:
        callback.attempts += 1
        callback.next_attempt_at = now(lease_seconds)
    return claimed


def record_attempt(session: Session, callback: Callback, error: str | None) -> None:
    retry = error is not None and callback.attempts < _MAX_ATTEMPTS
    status = "delivered" if error is None else "pending" if retry else "failed"
    session.execute(
        update(Job)
        .filter_by(id=callback.job_id, callback_status="pending")
        .values(callback_status=status, callback_error=error)
    )
    if retry:
        wait = min(2 ** (callback.attempts - 1), _LONGEST_WAIT_SECONDS)
        session.execute(update(Callback).filter_by(id=callback.id).values(next_attempt_at=now(wait)))
    else:
        session.execute(delete(Callback).filter_by(id=callback.id))
