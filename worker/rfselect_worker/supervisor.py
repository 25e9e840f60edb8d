"""One worker from start to stop."""

import asyncio
import logging
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rfselect_store import recovery, scratch
from rfselect_store.database import Database, connect
from rfselect_store.errors import Unavailable
from rfselect_store.settings import Settings
from rfselect_worker.courier import deliver_until
from rfselect_worker.pool import Pool
from rfselect_worker.sweeper import Sweeper

_SCRATCH_PREFIX = "rfselect-worker-"

log = logging.getLogger(__name__)


@contextmanager
def running_worker(settings: Settings, worker_id: str) -> Iterator[None]:
    """Work in the background. On leaving, stop at once and hand the unfinished parts back."""
    stop, temporary = threading.Event(), Path(tempfile.gettempdir())
    scratch.remove_abandoned(temporary, _SCRATCH_PREFIX)
    # Celery is always killed, so it never removes its own temporary files.
    with scratch.scratch_folder(temporary, _SCRATCH_PREFIX) as folder:
        threads = [
            threading.Thread(target=_supervise, args=(stop, settings, worker_id, folder), daemon=True),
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


def _supervise(stop: threading.Event, settings: Settings, worker_id: str, folder: Path) -> None:
    pool, sweeper = Pool(settings, worker_id, folder), Sweeper(settings, worker_id)
    in_contact = True
    while not stop.wait(min(1, settings.lease_seconds / 8)):
        try:
            if pool.needs_restart():
                log.warning("A Celery process died. Starting the slots again")
                sweeper.stopped_on_purpose |= pool.kill()
                pool = Pool(settings, worker_id, folder)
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
        _check_out(connect(settings), worker_id)
    except Unavailable:
        log.warning("Stopped without the database: this worker's parts will wait for their leases to end")


def _check_out(database: Database, worker_id: str) -> None:
    """Hand the parts back uncounted: one to a transaction, since their jobs are not locked."""
    for lease in database.read(recovery.current_leases):
        if lease.worker_id == worker_id:
            database.write(recovery.hand_back, lease.claim)
    database.write(recovery.check_out, worker_id)
