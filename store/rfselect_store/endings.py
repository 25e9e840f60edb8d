"""Learning that a job, or the reading of a dataset, has ended.

The database hints when to look, so a lost or needless hint does no harm.
"""

import contextlib
import sqlite3
import time
from collections.abc import Callable, Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rfselect_store import postgres
from rfselect_store.database import Database, is_postgres
from rfselect_store.models import UNFINISHED, DatasetRecord, Job

_CHANNEL = "rfselect_endings"
_SQLITE_POLL_SECONDS = 0.01
_POOLED_POLL_SECONDS = 0.1


def still_pending(session: Session, ids: Collection[str]) -> set[str]:
    """Those of these jobs and datasets that have not ended."""
    of_jobs, of_datasets = (
        select(table.id, table.status).where(table.id.in_(ids)) for table in (Job, DatasetRecord)
    )
    found = session.execute(of_jobs.union_all(of_datasets))
    return {own_id for own_id, status in found if status in (*UNFINISHED, "reading")}


def notify(session: Session) -> None:
    if is_postgres(session):
        session.execute(select(func.pg_notify(_CHANNEL, "")))


def listen(database: Database, on_hint: Callable[[], object]) -> None:
    """Never returns, and connects again after an outage."""
    while True:
        (_watch_commits if database.is_embedded else _follow_notifications)(database, on_hint)
        on_hint()
        time.sleep(1)


def _follow_notifications(database: Database, on_hint: Callable[[], object]) -> None:
    import psycopg

    options = postgres.connection_options(str(database.url))
    with contextlib.suppress(psycopg.Error), psycopg.connect(**options, autocommit=True) as connection:
        # A pooler greets us with a process id of its own making, and would pass our notifications to others.
        is_pooled = connection.execute("SELECT pg_backend_pid()").fetchone() != (connection.info.backend_pid,)
        while is_pooled:
            connection.close()
            on_hint()
            time.sleep(_POOLED_POLL_SECONDS)
        connection.execute(f"LISTEN {_CHANNEL}")
        for _ in connection.notifies():
            on_hint()


def _watch_commits(database: Database, on_hint: Callable[[], object]) -> None:
    """SQLite has no notifications, but asking whether anybody has committed takes microseconds."""
    path, seen = str(database.engine.url.database), None
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(path)) as connection:
        while True:
            if (version := connection.execute("PRAGMA data_version").fetchall()) != seen:
                seen = version
                on_hint()
            time.sleep(_SQLITE_POLL_SECONDS)
