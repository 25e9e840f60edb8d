"""Connections to SQLite, and its room on the disk."""

import contextlib
import os
import sqlite3
import sys
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

PAGES_PER_STEP = 512
"""Free pages are given back 2 MB at a time, which is all the room that this takes in the write-ahead log."""
_RESERVE_BYTES, _RESERVE_STEP = 16 << 20, 1 << 18
_INCREMENTAL = 2


def open_engine(url: URL, options: dict[str, Any]) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.create_function("clock_microseconds", 0, lambda: time.time_ns() // 1000)
        if connection.execute("PRAGMA auto_vacuum").fetchone() != (_INCREMENTAL,):
            connection.execute(f"PRAGMA auto_vacuum={_INCREMENTAL}")
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        asked = connection.get_execution_options()
        if asked.get("writes"):
            # Overwriting what is deleted takes as much room in the log. `shrink` erases it in either case.
            connection.exec_driver_sql(f"PRAGMA secure_delete={'FAST' if asked.get('frugal') else 'ON'}")
        # A writer that began as a reader would fail at once, instead of waiting for the lock.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if asked.get("writes") else "BEGIN")

    return engine


def shrink(connection: sqlite3.Connection) -> None:
    """Give the free pages back to the disk, and empty the write-ahead log, where deleted rows linger."""
    for _ in range(0, free_pages(connection), PAGES_PER_STEP):
        connection.execute("PRAGMA wal_checkpoint(RESTART)")
        connection.executescript(f"PRAGMA incremental_vacuum({PAGES_PER_STEP})")
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def free_pages(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA freelist_count").fetchone()[0])


class Reserve:
    """A file beside the database that keeps room for a deletion, since even that writes before it frees."""

    def __init__(self, engine: Engine) -> None:
        self._path = Path(f"{engine.url.database}-reserve")

    def fill(self) -> None:
        """As far as the disk allows: in steps, since a step that does not fit whole may get nothing."""
        if sys.platform != "linux":
            return
        with contextlib.suppress(OSError), self._path.open("ab") as file:
            for start in range(file.tell(), _RESERVE_BYTES, _RESERVE_STEP):
                os.posix_fallocate(file.fileno(), start, _RESERVE_STEP)

    def release(self) -> None:
        self._path.unlink(missing_ok=True)
