"""Postgres tells the API when a job has ended. It is only a hint to look, so a lost one does no harm."""

import contextlib
import time
from collections.abc import Callable

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from rfselect_store.database import Database

_CHANNEL = "rfselect_endings"


def announce(session: Session) -> None:
    if session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_notify(_CHANNEL, "")))


def listen(database: Database, on_ending: Callable[[], object]) -> None:
    """Never returns, and connects again after an outage."""
    import psycopg

    arguments, options = database.engine.dialect.create_connect_args(database.engine.url)
    options = {"keepalives_idle": 5, **options, "autocommit": True}
    while True:
        with contextlib.suppress(psycopg.Error), psycopg.connect(*arguments, **options) as connection:
            connection.execute(f"LISTEN {_CHANNEL}")
            for _ in connection.notifies():
                on_ending()
        time.sleep(1)
