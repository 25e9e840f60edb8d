"""Request bodies, read only after the key was checked and only up to a limit."""

import codecs
import hashlib
import json
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Header, Request
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, field_validator
from pydantic_core import from_json
from starlette.types import Message

from rfselect.errors import InputError, LimitError
from rfselect_api.context import Service
from rfselect_api.problems import Refusal, invalid_request
from rfselect_store.models import Json, Key
from rfselect_store.projects import Origin

Model = TypeVar("Model", bound=BaseModel)

_MAX_METADATA_BYTES = 16_384
_MAX_METADATA_DEPTH = 32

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

    @field_validator("metadata")
    @classmethod
    def _small(cls, metadata: Json | None) -> Json | None:
        text = json.dumps(metadata, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
        if len(text.encode()) > _MAX_METADATA_BYTES or _depth(metadata) > _MAX_METADATA_DEPTH:
            raise ValueError(f"at most {_MAX_METADATA_BYTES:,} bytes, nested {_MAX_METADATA_DEPTH} deep")
        return metadata

    def origin(self, caller: Key, idempotency_key: str | None, request: object) -> Origin:
        """`request` is whatever must be the same in a replay, as JSON data."""
        digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        return Origin(caller.project, caller.user, self.reference, self.metadata, idempotency_key, digest)


def limited(request: Request, most: int, setting: str) -> Request:
    """The same request, refusing a body of over `most` bytes: unread, if it declares its length."""
    received = 0

    def check(size: int) -> None:
        if size > most:
            raise LimitError(
                f"The request is larger than the limit of {most:,} bytes. The setting {setting} raises it.",
                "limit_exceeded",
            )

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)


def parse_json(text: str | bytes, what: str) -> Any:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(400, "invalid_json", f"{what} is not valid JSON: {error}.") from None


def validated(model: type[Model], fields: Json) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid_request(error) from None


async def _json_object(request: Request, service: Service) -> Json:
    body = await limited(request, service.settings.max_request_bytes, "RFSELECT_MAX_REQUEST_BYTES").body()
    fields = parse_json(body.removeprefix(codecs.BOM_UTF8), "The body")
    if not isinstance(fields, dict):
        raise InputError("The body must be a JSON object.", "invalid_request")
    return fields


JsonObject = Annotated[Json, Depends(_json_object)]
