"""API keys. They are long and random, so a plain hash protects them."""

import base64
import hashlib
import secrets
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from rfselect_store.clock import now
from rfselect_store.database import is_postgres
from rfselect_store.errors import Conflict, NotFound
from rfselect_store.locks import locking
from rfselect_store.models import Base, Key, Project, User, new_id
from rfselect_store.paging import Position, Window, page

FIRST_ADMINISTRATOR = "key_admin"

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class KeyRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        use_attribute_docstrings=True,
        json_schema_extra={"examples": [{"user": "lims", "project": "proteomics"}]},
    )

    user: Name
    """Who holds the key. Users take turns in the queue."""
    project: Name | None = None
    """By default the user's own, which is named `user:` and the user's name."""
    admin: bool = False
    """Administrators manage keys and see the queue, but not other projects' data."""


class KeySummary(BaseModel, from_attributes=True, use_attribute_docstrings=True):
    id: str
    """For revoking it. This is no secret."""
    user: str
    """Who holds it."""
    project: str
    """Whose datasets and jobs it reaches."""
    admin: bool
    """Whether it may manage keys and see the queue."""
    created_at: datetime
    """When it was made."""
    revoked_at: datetime | None
    """Null while it works."""


class NewKey(KeySummary):
    key: str
    """The secret for the `Authorization` header."""
    webhook_secret: str
    """What the callbacks of this key's jobs are signed with."""


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _add_if_absent(session: Session, table: type[Base], **values: object) -> None:
    insert = postgresql.insert if is_postgres(session) else sqlite.insert
    session.execute(insert(table).values(values).on_conflict_do_nothing())


def _add(session: Session, key_id: str, secret: str, request: KeyRequest) -> Key:
    project = request.project or f"user:{request.user}"
    _add_if_absent(session, User, name=request.user, last_turn_at=now())
    _add_if_absent(session, Project, name=project)
    _add_if_absent(
        session,
        Key,
        id=key_id,
        digest=_digest(secret),
        user=request.user,
        project=project,
        admin=request.admin,
        webhook_secret="whsec_" + base64.b64encode(secrets.token_bytes(24)).decode(),
        created_at=now(),
    )
    return session.get_one(Key, key_id)


def new_secret() -> str:
    return f"rfs_{secrets.token_hex(24)}"


def create(session: Session, request: KeyRequest) -> NewKey:
    secret = new_secret()
    return NewKey.model_validate({**vars(_add(session, new_id("key"), secret, request)), "key": secret})


def set_first_administrator(session: Session, secret: str) -> None:
    """Make `secret` the first administrator's key, in place of any earlier one. If revoked, it stays so."""
    if session.scalar(select(Key).filter_by(digest=_digest(secret))) is None:
        key = _add(session, FIRST_ADMINISTRATOR, secret, KeyRequest(user="admin", admin=True))
        key.digest, key.revoked_at = _digest(secret), None


def authenticate(session: Session, secret: str) -> Key | None:
    return session.scalar(select(Key).filter_by(digest=_digest(secret), revoked_at=None))


def listing(session: Session, window: Window) -> tuple[list[Key], Position | None]:
    return page(session, select(Key), Key.created_at, window)


def revoke(session: Session, key_id: str) -> None:
    administrators = select(Key.id).filter_by(admin=True, revoked_at=None).order_by(Key.id)
    if session.scalars(locking(administrators)).all() == [key_id]:
        raise Conflict("This is the only administrator's key. Create another first.", "last_administrator")
    key = session.get(Key, key_id)
    if key is None:
        raise NotFound(f"There is no key with the id {key_id!r}.", "key_not_found")
    if key.revoked_at is None:
        key.revoked_at = now()
