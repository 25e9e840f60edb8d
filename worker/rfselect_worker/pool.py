"""Celery and its slots: child processes that may be killed at any moment, as the database has their state."""

import contextlib
import os
import subprocess
import sys
import time
from multiprocessing.connection import wait
from pathlib import Path

import psutil

from rfselect_store.settings import Settings

_SECONDS_BETWEEN_FAILED_STARTS = 15


def is_alive(process_id: int) -> bool:
    try:
        return psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Pool:
    def __init__(self, settings: Settings, worker_id: str, scratch: Path) -> None:
        self._started_at = time.monotonic()
        self._embedded = settings.broker_url is None
        self._slots: list[psutil.Process] = []
        self._celery = subprocess.Popen(
            [sys.executable, "-P", "-m", "rfselect_worker.tasks", worker_id],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"C_FORCE_ROOT": "1", **os.environ, "TMPDIR": str(scratch)},
        )

    def is_ready(self) -> bool:
        pipe = self._celery.stdout
        if pipe and not self._slots and wait([pipe.fileno()], 0):
            self._slots = self._children()
        return bool(self._slots)

    def needs_restart(self) -> bool:
        if not self._slots and time.monotonic() < self._started_at + _SECONDS_BETWEEN_FAILED_STARTS:
            return False
        # On the embedded broker, slots share a lock that one of them may have died holding.
        lost_slot = self._embedded and not all(is_alive(slot.pid) for slot in self._slots)
        return self._celery.poll() is not None or lost_slot

    def kill(self) -> set[int]:
        """End every process, and return the ids of the slots that were still alive."""
        slots = [slot for slot in self._children() if is_alive(slot.pid)]
        self._celery.kill()
        for slot in slots:
            with contextlib.suppress(psutil.NoSuchProcess):
                slot.kill()
        self._celery.communicate()
        while any(is_alive(slot.pid) for slot in slots):
            time.sleep(0.01)
        return {slot.pid for slot in slots}

    def _children(self) -> list[psutil.Process]:
        return psutil.Process(self._celery.pid).children() if self._celery.poll() is None else []
