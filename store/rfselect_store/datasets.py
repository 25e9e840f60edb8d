"""The records of datasets. Their content is in `matrices`."""

from dataclasses import asdict

from sqlalchemy import Select, delete, func, or_, select, update
from sqlalchemy.orm import Session, with_expression

from rfselect.errors import Notice
from rfselect_store import endings, locks, projects
from rfselect_store.clock import now
from rfselect_store.errors import Conflict, NotFound
from rfselect_store.models import Chunk, DatasetRecord, Job, Json, new_id
from rfselect_store.paging import Position, Window, page
from rfselect_store.searching import contains
from rfselect_store.settings import Settings

INTERRUPTED = Notice(
    code="reading_interrupted", detail="The service stopped while it read this file. Upload it again."
)

_WORTH_RETRYING = (INTERRUPTED.code, "reader_died", "out_of_memory", "disk_full", "internal_error")

_N_JOBS = select(func.count()).where(Job.dataset_id == DatasetRecord.id).scalar_subquery()
_PLAIN = select(DatasetRecord)
_COUNTED = _PLAIN.options(with_expression(DatasetRecord.n_jobs, _N_JOBS)).execution_options(
    populate_existing=True
)


def not_found(dataset_id: str) -> NotFound:
    return NotFound(f"This project has no dataset with the id {dataset_id!r}.", "dataset_not_found")


def get(
    session: Session, project: str, dataset_id: str, query: Select[DatasetRecord] = _PLAIN
) -> DatasetRecord:
    record = session.scalar(query.filter_by(id=dataset_id))
    if record is None or record.project != project:
        raise not_found(dataset_id)
    return record


def get_counted(session: Session, project: str, dataset_id: str) -> DatasetRecord:
    """As `get`, with `n_jobs`."""
    return get(session, project, dataset_id, _COUNTED)


def locked(session: Session, project: str, dataset_id: str) -> DatasetRecord:
    return get(session, project, dataset_id, locks.locking(_PLAIN.filter_by(project=project)))


def get_ready(session: Session, project: str, dataset_id: str) -> DatasetRecord:
    record = get(session, project, dataset_id)
    if record.status == "reading":
        raise Conflict(
            f"The dataset is still being read. Wait for it with GET /v1/datasets/{dataset_id}?wait=60.",
            "dataset_reading",
        )
    if record.error:
        raise Conflict(f"The dataset could not be read. {record.error['detail']}", "dataset_failed")
    return record


def listing(
    session: Session, project: str, reference: str | None, search: str, window: Window
) -> tuple[list[DatasetRecord], Position | None]:
    query = _COUNTED.filter_by(project=project, announced=True)
    if search:
        labels = DatasetRecord.name, DatasetRecord.reference
        query = query.where(or_(*(contains(session, label, search) for label in labels)))
    if reference is not None:
        query = query.filter_by(reference=reference)
    return page(session, query, DatasetRecord.created_at, window)


def rename(session: Session, project: str, dataset_id: str, name: str) -> DatasetRecord:
    locked(session, project, dataset_id)
    get_ready(session, project, dataset_id).name = name
    return get_counted(session, project, dataset_id)


def begin(
    session: Session, origin: projects.Origin, name: str | None, settings: Settings
) -> tuple[str, bool]:
    """The id of a dataset that is to be read under a lease, and True; or that of a replay, and False."""
    projects.lock(session, origin.project)
    if earlier := projects.replay(session, DatasetRecord, origin):
        return earlier.id, False
    projects.require_room(session, origin.project, settings.max_project_bytes)
    record = DatasetRecord(
        id=new_id("ds"),
        name=name,
        status="reading",
        announced=False,
        created_at=now(),
        lease_expires_at=now(settings.lease_seconds),
        **asdict(origin),
    )
    session.add(record)
    return record.id, True


def announce(session: Session, dataset_id: str) -> DatasetRecord | None:
    """The record for an upload's answer, unless its reading has failed and left none."""
    session.execute(update(DatasetRecord).filter_by(id=dataset_id).values(announced=True))
    return session.scalar(_COUNTED.filter_by(id=dataset_id))


def being_read(session: Session, dataset_id: str) -> DatasetRecord | None:
    """The locked record, unless it was deleted or its lease was taken away."""
    return session.scalar(locks.locking(select(DatasetRecord).filter_by(id=dataset_id, status="reading")))


def renew(session: Session, dataset_id: str, lease_seconds: float) -> bool:
    if record := being_read(session, dataset_id):
        record.lease_expires_at = now(lease_seconds)
    return record is not None


def finish(session: Session, dataset_id: str, findings: Json, settings: Settings) -> None:
    """Make the dataset ready, with the columns that reading it has settled."""
    if record := being_read(session, dataset_id):
        record.status, record.announced, record.lease_expires_at = "ready", True, None
        for column, value in findings.items():
            setattr(record, column, value)
        projects.require_room(session, record.project, settings.max_project_bytes, record.stored_bytes)
        endings.notify(session)


def fail(session: Session, dataset_id: str, error: Notice) -> None:
    record = being_read(session, dataset_id)
    if record is None:
        return
    session.execute(delete(Chunk).filter_by(dataset_id=dataset_id))
    endings.notify(session)
    if record.announced:
        record.status, record.error, record.lease_expires_at = "failed", error.model_dump(), None
        if error.code in _WORTH_RETRYING:
            record.idempotency_key = None  # so that sending the same request again tries again
    else:
        session.delete(record)


def abandoned(session: Session) -> list[str]:
    """The datasets whose reader has died."""
    return list(session.scalars(select(DatasetRecord.id).where(DatasetRecord.lease_expires_at < now())))
