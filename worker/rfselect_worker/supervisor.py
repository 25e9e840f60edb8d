"""One worker from start to stop."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rfselect_store import recovery
from rfselect_store.database import connect
from rfselect_store.errors import Unavailable
from rfselect_store.settings import Settings
from rfselect_worker.courier import deliver_until
from rfselect_worker.pool import Pool
from rfselect_worker.sweeper import Sweeper

log = logging.getLogger(__name__)


@contextmanager
def running_worker(settings: Settings, worker_id: str) -> Iterator[None]:
    """Work in the background. On leaving, stop at once and hand the unfinished parts back."""
    stop = threading.Event()
    threads = [
        threading.Thread(target=_supervise, args=(stop, settings, worker_id), daemon=True),
        threading.Thread(target=lambda: asyncio.run(deliver_until(stop, settings)), daemon=True),
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=5)


def _supervise(stop: threading.Event, settings: Settings, worker_id: str) -> None:
    pool, sweeper = Pool(settings, worker_id), Sweeper(settings, worker_id)
    in_contact = True
    while not stop.wait(min(1, settings.lease_seconds / 8)):
        try:
            if pool.needs_restart():
                log.warning("A Celery process died. Starting the slots again")
                sweeper.stopped_on_purpose |= pool.kill()
                pool = Pool(settings, worker_id)
            sweeper.sweep(pool.is_ready())
            in_contact = True
        except Unavailable as error:
            if in_contact:
                log.warning("The database cannot be reached", extra={"cause": str(error)})
            in_contact = False
        except Exception:
            log.exception("A sweep failed")
    pool.kill()
    try:
        connect(settings).write(recovery.check_out, worker_id)
    except Unavailable:
        log.warning("Stopped without the database: this worker's parts will wait for their leases to end")
