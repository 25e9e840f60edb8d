"""The Celery process, as `pool` starts it. It forks the slots, so it never opens the database itself."""

import contextlib
import logging
import os
import signal
import sys
import threading
import warnings
from functools import cache
from typing import Any

import psutil
from celery import signals
from celery.exceptions import SecurityWarning

from rfselect.caching import CompilingNotice
from rfselect.warmup import warm_up
from rfselect_store import logs
from rfselect_store.broker import TASK, celery_app
from rfselect_store.loading import loading_for_good
from rfselect_store.settings import Settings
from rfselect_worker.runner import Slot

_SECONDS_TO_REPLACE_A_SLOT = 0.5

log = logging.getLogger("rfselect_worker.tasks")


def _end_with_supervisor() -> None:
    """The supervisor holds standard input open, however it dies."""
    os.read(0, 1)
    for slot in psutil.Process().children():
        with contextlib.suppress(psutil.NoSuchProcess):
            slot.kill()
    os._exit(0)


def _leave_stopping_to_supervisor() -> None:
    # Celery would wait for the slots, and they work for as long as anything is queued.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, signal.SIG_DFL)


def main(worker_id: str) -> None:
    _leave_stopping_to_supervisor()
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    ready_pipe = os.dup(1)
    os.dup2(2, 1)
    settings = Settings()
    logs.configure(settings.log_level)
    logging.getLogger("rfselect").addFilter(CompilingNotice())
    log.info("Loading the numerical kernels. The first start on a machine compiles them")
    with loading_for_good():
        warm_up()
    warnings.filterwarnings("ignore", category=SecurityWarning)  # about pickled messages, which are refused

    @cache
    def slot() -> Slot:
        return Slot(settings, worker_id)

    def work() -> None:
        slot().work()

    def announce_ready(sender: Any, **_: object) -> None:
        _leave_stopping_to_supervisor()
        if sender.hub:  # Celery often misses a slot's death, and then looks again only after 5 s.
            sender.hub.call_repeatedly(_SECONDS_TO_REPLACE_A_SLOT, sender.pool.maintain_pool)
        os.write(ready_pipe, b"\n")

    app = celery_app(settings)
    app.conf.worker_pool_start_method = "fork"
    app.task(name=TASK, shared=False)(work)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(announce_ready, weak=False)
    app.Worker(
        pool="prefork",
        concurrency=settings.slots,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    main(sys.argv[1])
