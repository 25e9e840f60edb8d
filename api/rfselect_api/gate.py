"""What happens around every request: its id, its key, its limits, its log line and its metrics."""

import asyncio
import logging
import re
import time
from contextlib import ExitStack
from http import HTTPMethod
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rfselect_api import metrics
from rfselect_api.context import Context
from rfselect_api.problems import Refusal, problem_response
from rfselect_store import keys, logs
from rfselect_store.errors import Unavailable
from rfselect_store.models import Key, new_id

DATABASE_PATIENCE_SECONDS = 5

_KEYED = re.compile(r"/(v1|metrics)(/|$)")
_USABLE_REQUEST_ID = re.compile(r"[\w.-]{1,100}", re.ASCII)
_OWN_ID = re.compile(r"\b(job|ds)_[0-9a-f]{24}\b")

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp, context: Context) -> None:
        self._app = app
        self._context = context
        self._root = context.settings.root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, headers = time.monotonic(), Headers(scope=scope)
        offered_id = headers.get("x-request-id", "")
        request_id = offered_id if _USABLE_REQUEST_ID.fullmatch(offered_id) else new_id("req")
        logs.request_id.set(request_id)
        # A proxy may pass its sub-path on or strip it. The routes never see it.
        if self._root and f"{scope['path']}/".startswith(f"{self._root}/"):
            scope["path"] = scope["path"].removeprefix(self._root)
        keyed = _KEYED.match(scope["path"])
        status, location = 0, ""

        async def send_marked(message: Message) -> None:
            nonlocal status, location
            if message["type"] == "http.response.start":
                answer = MutableHeaders(scope=message)
                status, location = message["status"], answer.get("location", "")
                if location:  # without the scheme and host, which a proxy may have changed
                    answer["Location"] = (
                        self._root + urlsplit(location)._replace(scheme="", netloc="").geturl()
                    )
                answer["X-Request-Id"] = request_id
                answer["X-Content-Type-Options"] = "nosniff"
                if keyed:
                    answer.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            with ExitStack() as held:
                if keyed:
                    key = scope.setdefault("state", {})["key"] = await self._authenticate(headers)
                    held.enter_context(self._context.allowances[key.project].request())
                if "\0" in scope["path"]:
                    raise Refusal(404, "not_found", "Not Found")
                await self._app(scope, receive, send_marked)
        except Exception as error:
            if status:
                raise
            await problem_response(error)(scope, receive, send_marked)
        finally:
            _record(scope, status, location, time.monotonic() - started)
        return None

    async def _authenticate(self, headers: Headers) -> Key:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        challenge = {"WWW-Authenticate": "Bearer"}
        if scheme.lower() != "bearer" or not secret.strip():
            raise Refusal(401, "key_required", "Send the header `Authorization: Bearer KEY`.", challenge)
        try:
            async with asyncio.timeout(DATABASE_PATIENCE_SECONDS):
                key = await self._context.read(keys.authenticate, secret.strip())
        except TimeoutError:
            raise Unavailable("it does not answer") from None
        if key is None:
            raise Refusal(401, "invalid_key", "This key is unknown or has been revoked.", challenge)
        return key


def _record(scope: Scope, status: int, location: str, seconds: float) -> None:
    """Only the route's pattern and our own ids are logged: a path or a query may hold anything."""
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    metrics.REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    entry = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
    if key := scope.get("state", {}).get("key"):
        entry["key_id"] = key.id
    if found := _OWN_ID.search(location or scope["path"]):
        entry["job_id" if found[1] == "job" else "dataset_id"] = found[0]
    log.log(logging.DEBUG if route in ("/healthz", "/readyz") else logging.INFO, "Request", extra=entry)
