"""Delivers callbacks as Standard Webhooks: at least once, under an id that stays the same."""

import asyncio
import contextlib
import logging
import ssl
import threading
from collections.abc import Iterator
from datetime import UTC, datetime

import httpx
from standardwebhooks.webhooks import Webhook

from rfselect.errors import InputError
from rfselect_store import callbacks
from rfselect_store.addresses import allowed_url
from rfselect_store.database import connect
from rfselect_store.errors import Unavailable
from rfselect_store.models import Callback
from rfselect_store.settings import Settings

_AT_ONCE = 100
_TIMEOUT_SECONDS = 10
_POLL_SECONDS = 0.25
_POLL_SECONDS_WITHOUT_HOSTS = 5
"""A worker that may call nobody only records refusals, and those can wait."""

log = logging.getLogger(__name__)


@contextlib.contextmanager
def _outliving_errors() -> Iterator[None]:
    """Whatever was not recorded falls due again."""
    try:
        yield
    except Unavailable:
        pass
    except Exception:
        log.exception("The callbacks' outbox failed")


async def deliver_until(stop: threading.Event, settings: Settings) -> None:
    database = connect(settings)
    pause = _POLL_SECONDS if settings.callback_hosts else _POLL_SECONDS_WITHOUT_HOSTS
    sending: set[asyncio.Task[None]] = set()

    async def deliver(callback: Callback) -> None:
        error = await _send(client, callback, settings.callback_hosts)
        log.info(
            "Callback sent", extra={"job_id": callback.job_id, "attempt": callback.attempts, "error": error}
        )
        with _outliving_errors():
            await asyncio.to_thread(database.write, callbacks.record_attempt, callback, error)

    async with httpx.AsyncClient(
        verify=ssl.create_default_context(), trust_env=False, timeout=None
    ) as client:
        while not stop.is_set():
            with _outliving_errors():
                if await asyncio.to_thread(database.read, callbacks.any_due):
                    room, lease_seconds = _AT_ONCE - len(sending), _TIMEOUT_SECONDS + 2
                    due = await asyncio.to_thread(database.write, callbacks.claim_due, room, lease_seconds)
                    sending |= {asyncio.create_task(deliver(callback)) for callback in due}
            await asyncio.to_thread(stop.wait, pause)
            sending = {task for task in sending if not task.done()}


async def _send(client: httpx.AsyncClient, callback: Callback, allowed_hosts: list[str]) -> str | None:
    """Why the receiver did not accept the callback, or None. Its answer's body is never read."""
    sent_at = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": callback.id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Webhook(callback.secret).sign(callback.id, sent_at, callback.body),
    }
    try:
        url = allowed_url(callback.url, allowed_hosts)
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            client.stream(
                "POST", url, content=callback.body, headers=headers, follow_redirects=False
            ) as answer,
        ):
            return None if answer.is_success else f"The receiver answered {answer.status_code}."
    except InputError as error:
        return error.detail
    except Exception as error:
        return f"The receiver could not be reached: {type(error).__name__}."
