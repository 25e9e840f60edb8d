"""Errors as RFC 9457 problem documents."""

import errno
import json
import logging
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from anyio import BrokenWorkerProcess
from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from rfselect.errors import InputError, LimitError, Remedy, summary_of
from rfselect_store.errors import Conflict, DiskFull, NotFound, TooMany, Unavailable

MEDIA_TYPE = "application/problem+json"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_MOST_DETAIL_BYTES, _MOST_REMEDY_BYTES = 16_000, 3_000

log = logging.getLogger(__name__)


class ProblemDetails(BaseModel, use_attribute_docstrings=True):
    """Why a request was refused, as in RFC 9457."""

    type: str = "about:blank"
    """Always `about:blank`. See `code`."""
    title: str
    """The name of the HTTP status."""
    status: int
    """The HTTP status."""
    code: str
    """Stable, for programs."""
    detail: str
    """What is wrong, where, and how to mend it."""
    remedies: list[Remedy] = []
    """Changes to the request that may mend it."""


class Refusal(HTTPException):
    """A refusal that only HTTP knows."""

    def __init__(
        self,
        status: int,
        code: str,
        detail: str,
        headers: dict[str, str] | None = None,
        remedies: Sequence[Remedy] = (),
    ) -> None:
        super().__init__(status, detail, headers)
        self.code, self.remedies = code, list(remedies)

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.status_code, self.code, self.detail, self.headers, self.remedies)


_STATUSES = {NotFound: 404, Conflict: 409, LimitError: 413, TooMany: 429, InputError: 422}
_MEANINGS = {
    400: "The body cannot be parsed.",
    401: "The key is missing, unknown or revoked.",
    403: "Only administrators may do this.",
    404: "The caller's project has no such thing.",
    408: "The body stopped arriving.",
    409: "The thing is in the wrong state.",
    413: "A limit of size, storage or memory is passed.",
    415: "The body is of the wrong media type.",
    422: "The request or the data cannot be used.",
    429: "A limit of rate, of requests under way or of queued jobs is passed. See `Retry-After`.",
    503: "The database cannot be reached. See `Retry-After`.",
    507: "The service's disk is full.",
}


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that may answer with these problems."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDetails"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return Refusal(error.status_code, code, error.detail, dict(error.headers or {}))
        case RequestValidationError():
            return Refusal(422, "invalid_request", summary_of(error.errors()))
        case InputError():
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            headers = {"Retry-After": "10"} if status == 429 else None
            return Refusal(status, error.code, error.detail, headers, error.remedies)
        case ClientDisconnect():
            return Refusal(400, "incomplete_request", "The connection closed before the answer.")
        case _ if isinstance(error, DiskFull) or getattr(error, "errno", None) in NO_ROOM:
            log.error("The disk is full")
            detail = "The service's disk is full. Delete datasets or jobs, or ask the operator to make room."
            return Refusal(507, "disk_full", detail)
        case Unavailable():
            log.warning("The database cannot be reached", extra={"cause": str(error)})
            detail = (
                "The database cannot be reached. Repeat the request, with the same Idempotency-Key if any."
            )
            return Refusal(503, "database_unavailable", detail, {"Retry-After": "2"})
        case BrokenWorkerProcess() | MemoryError():
            log.error("A helper process died or ran out of memory")
            return Refusal(413, "out_of_memory", "The service had too little memory for this request.")
    log.error("A request raised an exception", exc_info=error)
    detail = "rfselect met a fault of its own. Its log has the place, under this answer's X-Request-Id."
    return Refusal(500, "internal_error", detail)


def invalid_request(detail: str) -> InputError:
    return InputError(detail, "invalid_request")


def _shortened(detail: str) -> str:
    """A message may quote the request, which may be megabytes. Its end often says how to mend the fault."""
    kept = _MOST_DETAIL_BYTES
    while len(json.dumps(detail[: _MOST_DETAIL_BYTES + 1])) > _MOST_DETAIL_BYTES:
        kept //= 4
        detail = f"{detail[:kept]} … {detail[-kept // 4 :]}"
    return detail


def problem_response(error: Exception) -> Response:
    refusal = as_refusal(error)
    status = refusal.status_code
    fits = len(json.dumps([remedy.values for remedy in refusal.remedies])) < _MOST_REMEDY_BYTES
    problem = ProblemDetails(
        title=HTTPStatus(status).phrase,
        status=status,
        code=refusal.code,
        detail=_shortened(refusal.detail),
        remedies=refusal.remedies if fits else [],
    )
    return Response(json.dumps(problem.model_dump()), status, refusal.headers, MEDIA_TYPE)
