"""The tables. `locks` has the order in which their rows are locked."""

import secrets
from datetime import datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    BigInteger,
    Double,
    ForeignKey,
    Index,
    LargeBinary,
    MetaData,
    Text,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, query_expression

from rfselect_store.clock import Instant

Json = dict[str, Any]
DatasetStatus = Literal["reading", "ready", "failed"]
JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]
PartStatus = Literal["waiting", "leased", "done"]
CallbackStatus = Literal["pending", "delivered", "failed"]

UNFINISHED = ("queued", "running")


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        int: BigInteger,
        float: Double,
        bytes: LargeBinary,
        datetime: Instant,
        Json: JSON(none_as_null=True),
        list[Json]: JSON(none_as_null=True),
        **dict.fromkeys([str, DatasetStatus, JobStatus, PartStatus, CallbackStatus], Text),
    }


class Project(Base):
    __tablename__ = "projects"

    name: Mapped[str] = mapped_column(primary_key=True)
    stored_bytes: Mapped[int] = mapped_column(default=0)


class User(Base):
    __tablename__ = "users"

    name: Mapped[str] = mapped_column(primary_key=True)
    last_turn_at: Mapped[datetime]


class Key(Base):
    __tablename__ = "keys"

    id: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)
    user: Mapped[str] = mapped_column("user_name", ForeignKey("users.name"))
    project: Mapped[str] = mapped_column(ForeignKey("projects.name"))
    admin: Mapped[bool]
    webhook_secret: Mapped[str]
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]


class Owned(Base):
    """What a project creates."""

    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str] = mapped_column(ForeignKey("projects.name"))
    user: Mapped[str] = mapped_column("user_name")
    reference: Mapped[str | None]
    user_metadata: Mapped[Json | None]
    idempotency_key: Mapped[str | None]
    request_digest: Mapped[str]
    error: Mapped[Json | None]
    stored_bytes: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime]


class DatasetRecord(Owned):
    __tablename__ = "datasets"
    __table_args__ = (
        UniqueConstraint("project", "idempotency_key"),
        Index(None, "project", "created_at", "id"),
        Index(None, "project", "reference", "created_at", "id"),
    )

    name: Mapped[str | None]
    status: Mapped[DatasetStatus]
    announced: Mapped[bool]
    """Whether a client has been told its id. Until then, a failure leaves no record."""
    lease_expires_at: Mapped[datetime | None] = mapped_column(index=True)
    sha256: Mapped[str | None]
    description: Mapped[Json | None]
    n_jobs: Mapped[int | None] = query_expression()


class Chunk(Base):
    __tablename__ = "chunks"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Job(Owned):
    __tablename__ = "jobs"
    __table_args__ = (
        UniqueConstraint("project", "idempotency_key"),
        Index(None, "project", "created_at", "id"),
        Index(None, "project", "finished_at", "id"),
        Index(None, "project", "reference", "created_at", "id"),
        Index(None, "status", "project", "created_at", "id"),
        Index(None, "dataset_id", "project", "created_at", "id"),
    )

    key_id: Mapped[str] = mapped_column(ForeignKey("keys.id"))
    dataset_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id"))
    dataset_name: Mapped[str | None] = query_expression()
    kind: Mapped[str]
    spec: Mapped[Json] = mapped_column(deferred=True)
    request: Mapped[Json | None] = mapped_column(deferred=True)
    """The spec as it was submitted."""
    model: Mapped[bytes | None] = mapped_column(deferred=True)
    """A prediction job's own copy."""
    warnings: Mapped[list[Json]]
    estimate: Mapped[Json]
    status: Mapped[JobStatus]
    due_at: Mapped[datetime]
    """When it would end on an idle service. A user's jobs run in this order, so none starves."""
    settled_progress: Mapped[float] = mapped_column(default=0.0)
    """The share of the work that a crash would not undo."""
    progress: Mapped[float] = query_expression()
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    callback_url: Mapped[str | None]
    callback_status: Mapped[CallbackStatus | None]
    callback_error: Mapped[str | None]


class StageRecord(Base):
    """The current stage of a running job."""

    __tablename__ = "stages"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    unfinished_parts: Mapped[int]
    state: Mapped[bytes]


class Part(Base):
    """A unit of work in the queue. A job has parts only while it is unfinished."""

    __tablename__ = "parts"
    __table_args__ = (
        Index(None, "status", "user_name", "due_at", "position"),
        Index(None, "job_id", "status", "position"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"))
    position: Mapped[int]
    """Its index in its stage, or `OPEN` or `ADVANCE`."""
    user: Mapped[str] = mapped_column("user_name")
    due_at: Mapped[datetime]
    version: Mapped[str]
    """Only this version of rfselect may run it."""
    memory_bytes: Mapped[int]
    status: Mapped[PartStatus] = mapped_column(default="waiting")
    share: Mapped[float] = mapped_column(default=0.0)
    """Its share of the job's progress."""
    fraction_done: Mapped[float] = mapped_column(default=0.0)
    attempt: Mapped[int]
    """Counts claims, and fences every write by the holder."""
    losses: Mapped[int] = mapped_column(default=0)
    """How many holders died or fell silent."""
    worker_id: Mapped[str | None]
    process_id: Mapped[int | None]
    lease_expires_at: Mapped[datetime | None]
    output: Mapped[bytes | None] = mapped_column(deferred=True)


OPEN = -2
"""The position of the part that makes a job's first stage."""
ADVANCE = -1
"""The position of the part that combines a stage's outputs."""


class ResultRecord(Base):
    __tablename__ = "results"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    document: Mapped[str]
    """The JSON as it is served."""
    content: Mapped[bytes]
    """The whole result, compressed."""


class Callback(Base):
    """A message that is yet to be delivered. That of a job deleted while unfinished outlives the job."""

    __tablename__ = "callbacks"

    id: Mapped[str] = mapped_column(primary_key=True)
    job_id: Mapped[str]
    url: Mapped[str]
    body: Mapped[str]
    secret: Mapped[str]
    attempts: Mapped[int] = mapped_column(default=0)
    next_attempt_at: Mapped[datetime] = mapped_column(index=True)


class WorkerRecord(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[str]
    slots: Mapped[int]
    alive_until: Mapped[datetime]
