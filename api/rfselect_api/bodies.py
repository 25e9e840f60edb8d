"""Request bodies, read only after the key was checked and only up to a limit."""

import asyncio
import codecs
import hashlib
import json
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Header, Request
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator
from pydantic_core import from_json
from starlette.types import Message

from rfselect.errors import LimitError, each_field_once, summary_of
from rfselect_api.context import Caller, Service
from rfselect_api.problems import Refusal, invalid_request
from rfselect_store.models import Json, Key
from rfselect_store.projects import Origin
from rfselect_store.settings import Settings

Model = TypeVar("Model", bound=BaseModel)

MOST_VALUES = 500_000
_MAX_METADATA_BYTES = 16_384
_MAX_METADATA_DEPTH = 32
_LARGE_BODY_BYTES = 1 << 16
_FEWEST_BYTES_PER_SECOND = 1000

ShortText = Annotated[str, Field(max_length=255, pattern=r"^[^\x00]*$")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Repeating a request with the same key returns what the first one created.",
    ),
]


def _depth(value: JsonValue) -> int:
    if isinstance(value, dict | list):
        return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
    return 0


class Labels(BaseModel):
    """The caller's own notes on a dataset or job, returned as given."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    reference: ShortText | None = None
    """Your own id for it, such as an order number. Lists can be filtered by it."""
    metadata: dict[str, JsonValue] | None = None
    """Any JSON object of up to 16 kB."""

    @field_validator("metadata", mode="before")
    @classmethod
    def _small(cls, metadata: JsonValue) -> JsonValue:
        text = json.dumps(metadata, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
        if len(text.encode()) > _MAX_METADATA_BYTES or _depth(metadata) > _MAX_METADATA_DEPTH:
            raise ValueError(f"at most {_MAX_METADATA_BYTES:,} bytes, nested {_MAX_METADATA_DEPTH} deep")
        return metadata

    def origin(self, caller: Key, idempotency_key: str | None, request: object) -> Origin:
        """`request` is whatever must be the same in a replay, as JSON data."""
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return Origin(caller.project, caller.user, self.reference, self.metadata, idempotency_key, digest)


def limited(request: Request, settings: Settings, limit: str, extra_bytes: int = 0) -> Request:
    """The same request, refusing a body that stalls or is past the setting `limit`: unread, if it says so."""
    most, setting = getattr(settings, limit) + extra_bytes, f"RFSELECT_{limit.upper()}"
    received, patience = 0, float(settings.client_timeout_seconds)

    def check(size: int) -> None:
        if size > most:
            raise LimitError(
                f"The request is larger than the limit of {most:,} bytes. The setting {setting} raises it.",
                "limit_exceeded",
            )

    async def receive() -> Message:
        nonlocal received, patience
        started = time.monotonic()
        try:
            async with asyncio.timeout(patience):
                message = await request.receive()
        except TimeoutError:
            detail = "The body stopped arriving, or came too slowly. Send the request again."
            raise Refusal(408, "request_timeout", detail, {"Connection": "close"}) from None
        size = len(message.get("body", b""))
        earned = size / _FEWEST_BYTES_PER_SECOND - (time.monotonic() - started)
        received, patience = received + size, min(patience + earned, settings.client_timeout_seconds)
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)


def parse_json(text: str | bytes, what: str) -> Any:
    try:
        from_json(text, allow_inf_nan=False)  # Unlike json, it refuses deep nesting and broken characters.
        return json.loads(text, object_pairs_hook=each_field_once)
    except ValueError as error:
        raise Refusal(400, "invalid_json", f"{what} is not valid JSON: {error}.") from None


def validated(model: type[Model], fields: Json) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid_request(summary_of(error.errors())) from None


def parse_object(body: bytes) -> Json:
    if body.count(b",") + body.count(b"{") > MOST_VALUES:
        raise LimitError(
            f"The body holds over {MOST_VALUES:,} values. Upload a table without the variables or samples "
            "that it lists.",
            "limit_exceeded",
        )
    fields = parse_json(body.removeprefix(codecs.BOM_UTF8), "The body")
    if not isinstance(fields, dict):
        raise invalid_request("The body must be a JSON object.")
    return fields


async def _body(request: Request, service: Service, caller: Caller) -> AsyncIterator[bytes]:
    """A project's large bodies are read one at a time, each when the one before has been answered."""
    pieces, size = [], 0
    async with AsyncExitStack() as held:
        async for piece in limited(request, service.settings, "max_request_bytes").stream():
            if size <= _LARGE_BODY_BYTES < size + len(piece):
                await held.enter_async_context(service.allowances[caller.project].large_body)
            pieces.append(piece)
            size += len(piece)
        yield b"".join(pieces)


Body = Annotated[bytes, Depends(_body)]
