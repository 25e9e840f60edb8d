"""Celery's broker. A message says only "there is work", so losing or doubling one is harmless."""

import logging
import os
import threading
import uuid
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from celery import Celery
from kombu.transport import filesystem
from kombu.utils.json import dumps

from rfselect_store.settings import Settings

TASK = "rfselect.work"
_QUEUE = "rfselect"
_SOCKET_SECONDS = 3

log = logging.getLogger(__name__)


class _FolderChannel(filesystem.Channel):  # type: ignore[misc]
    """kombu's own channel lets a reader see half a message, and a crash leave half a routing table."""

    supports_fanout = False

    def _put(self, queue: str, payload: object, **_: object) -> None:
        draft = Path(self.data_folder_out, uuid.uuid4().hex)
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)


class FolderTransport(filesystem.Transport):  # type: ignore[misc]
    Channel = _FolderChannel


def _verifying(url: str, ca_file: Path | None) -> str:
    """kombu would accept any certificate. Options that the URL already has are the operator's choice."""
    address, _, query = url.partition("?")
    if not address.startswith("rediss://"):
        return url
    options = {"ssl_cert_reqs": "required"} | ({"ssl_ca_certs": str(ca_file)} if ca_file else {})
    return f"{address}?{urlencode(options | dict(parse_qsl(query)))}"


def celery_app(settings: Settings) -> Any:
    # Celery would prefer these to our settings, though they are meant for some other program.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        os.environ.pop(name, None)
    app = Celery("rfselect", set_as_current=False)
    app.conf.update(
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        accept_content=["json"],
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    if settings.broker_url:
        app.conf.update(
            broker_url=_verifying(settings.broker_url, settings.broker_ca_file),
            broker_transport_options={
                "socket_timeout": _SOCKET_SECONDS,
                "socket_connect_timeout": _SOCKET_SECONDS,
                "socket_keepalive": True,
            },
            worker_disable_prefetch=True,
        )
    else:
        folder = str(settings.folder("messages"))
        app.conf.update(
            broker_url="filesystem://localhost",
            broker_transport=f"{__name__}:FolderTransport",
            broker_transport_options={
                "data_folder_in": folder,
                "data_folder_out": folder,
                "polling_interval": 0.02,
            },
            # Here Celery acknowledges up to 2 s late, and a prefetch limit would stall it as long.
            worker_prefetch_multiplier=0,
        )
    return app


def _cause(error: Exception) -> str:
    """Never the error's own text, which may quote the URL."""
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "Its certificate is refused: check the URL's host name and RFSELECT_BROKER_CA_FILE"
    return type(error).__name__


class Doorbell:
    """Wakes a free slot, from a thread of its own, so that a broker that is down delays no caller."""

    def __init__(self, settings: Settings) -> None:
        self._app = celery_app(settings)
        self._rung = threading.Event()
        threading.Thread(target=self._send_rings, daemon=True).start()

    def ring(self) -> None:
        self._rung.set()

    def is_connected(self) -> bool:
        try:
            with self._app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except Exception as error:
            log.warning("The broker cannot be reached", extra={"cause": _cause(error)})
            return False
        return True

    def _send_rings(self) -> None:
        in_contact = True
        while self._rung.wait():
            self._rung.clear()
            try:
                with self._app.pool.acquire(block=True) as connection:
                    connection.ensure_connection(max_retries=0)
                    self._app.send_task(TASK, connection=connection, ignore_result=True)
                in_contact = True
            except Exception as error:
                if in_contact:
                    log.warning("The broker cannot be reached", extra={"cause": _cause(error)})
                in_contact = False
