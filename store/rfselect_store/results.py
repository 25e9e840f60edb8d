"""The results of jobs that have succeeded."""

from typing import TypeVar

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from rfselect.result import Result
from rfselect_store import jobs
from rfselect_store.compression import compress, decompress
from rfselect_store.errors import Conflict
from rfselect_store.models import UNFINISHED, ResultRecord

Value = TypeVar("Value")


def stored_form(result: Result) -> tuple[str, bytes]:
    """What `leases.succeed` takes. It is made beforehand, to keep the transaction short."""
    return result.document.model_dump_json(), compress(result.to_bytes())


def document(session: Session, project: str, job_id: str) -> str:
    return _stored(session, project, job_id, ResultRecord.document)


def content(session: Session, project: str, job_id: str) -> bytes:
    """What `Result.from_bytes` reads."""
    return decompress(_stored(session, project, job_id, ResultRecord.content))


def require(session: Session, project: str, job_id: str) -> None:
    """That the project has this job, and that it has succeeded."""
    job = jobs.get(session, project, job_id)
    if job.status in UNFINISHED:
        raise Conflict(
            f"The job is {job.status}. Wait for it with GET /v1/jobs/{job_id}?wait=60.", "job_pending"
        )
    if job.error:
        raise Conflict(f"The job failed. {job.error['detail']}", "job_failed")
    if job.status == "cancelled":
        raise Conflict("The job was cancelled, so it has no result.", "job_cancelled")


def _stored(session: Session, project: str, job_id: str, column: InstrumentedAttribute[Value]) -> Value:
    require(session, project, job_id)
    value = session.scalar(select(column).filter_by(job_id=job_id))
    if value is None:  # deleted a moment ago
        raise jobs.not_found(job_id)
    return value
