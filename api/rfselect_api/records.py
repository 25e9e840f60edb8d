"""What the answers about datasets and about jobs have in common."""

from datetime import datetime

from fastapi import Response
from pydantic import BaseModel, JsonValue

from rfselect.errors import Notice
from rfselect_store.models import Json, Owned


class Record(BaseModel, use_attribute_docstrings=True):
    id: str
    user: str
    reference: str | None
    metadata: dict[str, JsonValue] | None
    error: Notice | None
    """Why it failed."""
    created_at: datetime


def record_fields(record: Owned) -> Json:
    return {**vars(record), "metadata": record.user_metadata}


def mark_created(response: Response, location: str, is_new: bool) -> None:
    response.headers["Location"] = location
    if not is_new:
        response.headers["Idempotency-Replayed"] = "true"
