"""What datasets and jobs have in common: a project owns them, pays for them and can replay their creation."""

from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from rfselect.errors import InputError, LimitError
from rfselect_store.locks import locking
from rfselect_store.models import Json, Owned, Project

Thing = TypeVar("Thing", bound=Owned)


@dataclass(frozen=True)
class Origin:
    """Who asked for a dataset or job, and how they labelled the request."""

    project: str
    user: str
    reference: str | None
    user_metadata: Json | None
    idempotency_key: str | None
    request_digest: str


def replay(session: Session, table: type[Thing], origin: Origin) -> Thing | None:
    """What an earlier request with the same idempotency key created."""
    if origin.idempotency_key is None:
        return None
    earlier = session.scalar(
        select(table).filter_by(project=origin.project, idempotency_key=origin.idempotency_key)
    )
    if earlier and earlier.request_digest != origin.request_digest:
        raise InputError(
            f"This Idempotency-Key created {earlier.id} from a different request. "
            "Use a new key for a new request.",
            "idempotency_key_reused",
        )
    return earlier


def lock(session: Session, project: str) -> None:
    session.execute(locking(select(Project.name).filter_by(name=project)))


def charge(session: Session, project: str, added_bytes: int) -> int:
    """Add to the project's stored bytes and return the total. This locks the project until the commit."""
    return session.scalars(
        update(Project)
        .filter_by(name=project)
        .values(stored_bytes=Project.stored_bytes + added_bytes)
        .returning(Project.stored_bytes)
    ).one()


def require_room(session: Session, project: str, limit: int, added_bytes: int = 0) -> None:
    """Charge the project, or refuse if it would be past its storage limit."""
    total = charge(session, project, added_bytes)
    if total > limit:
        raise LimitError(
            f"The project would store {total:,} bytes, and its limit is {limit:,}. "
            "Delete datasets or jobs, or ask the operator to raise RFSELECT_MAX_PROJECT_BYTES.",
            "storage_limit",
        )
