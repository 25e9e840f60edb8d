"""What the answers about datasets and about jobs have in common."""

from datetime import datetime

from fastapi import Response
from pydantic import BaseModel, JsonValue

from rfselect.errors import Failure
from rfselect_store.models import Json, Owned


class Record(BaseModel, use_attribute_docstrings=True):
    id: str
    """Given by the service."""
    user: str
    """Whose key created it."""
    reference: str | None
    """The creator's own id for it."""
    metadata: dict[str, JsonValue] | None
    """The creator's own JSON object, as given."""
    error: Failure | None
    """Why it failed."""
    created_at: datetime
    """When the service accepted it."""


def record_fields(record: Owned) -> Json:
    return {**vars(record), "metadata": record.user_metadata}


def mark_created(response: Response, location: str, is_new: bool) -> None:
    response.headers["Location"] = location
    if not is_new:
        response.headers["Idempotency-Replayed"] = "true"
