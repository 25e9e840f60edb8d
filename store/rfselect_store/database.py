"""Transactions on Postgres or SQLite."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url
from sqlalchemy.orm import Session

from rfselect_store.errors import Unavailable
from rfselect_store.settings import Settings

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

_READ_ONLY = "25006"
"""What Postgres answers to a write during a failover, or when a managed disk is full."""
_ENGINE_OPTIONS: dict[str, Any] = {
    "pool_size": 10,
    "max_overflow": 0,
    "pool_timeout": 10,
    "hide_parameters": True,
}


class Database:
    def __init__(self, url: str, lease_seconds: float) -> None:
        self.is_embedded = make_url(url).get_backend_name() == "sqlite"
        self.engine = _sqlite(url) if self.is_embedded else _postgres(url, lease_seconds)
        self._writer = self.engine.execution_options(writes=True)

    def reading(self) -> AbstractContextManager[Session]:
        return _transaction(self.engine)

    def writing(self) -> AbstractContextManager[Session]:
        return _transaction(self._writer)

    def read(
        self,
        query: Callable[Concatenate[Session, Arguments], Answer],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Answer:
        with self.reading() as session:
            return query(session, *args, **kwargs)

    def write(
        self,
        change: Callable[Concatenate[Session, Arguments], Answer],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Answer:
        with self.writing() as session:
            return change(session, *args, **kwargs)

    def erase_deleted(self) -> None:
        """Deleted rows linger in SQLite's write-ahead log until it is emptied."""
        if self.is_embedded:
            with self.engine.raw_connection() as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_postgres(session: Session) -> bool:
    return session.get_bind().dialect.name == "postgresql"


def connect(settings: Settings) -> Database:
    """This process's pool of connections. Never call it in a process that will fork."""
    return _database(settings.effective_database_url, settings.lease_seconds)


_database = cache(Database)


@contextmanager
def _transaction(engine: Engine) -> Iterator[Session]:
    try:
        with Session(engine, expire_on_commit=False) as session, session.begin():
            yield session
    except exc.TimeoutError as error:
        raise Unavailable("no connection is free") from error
    except exc.DBAPIError as error:
        is_away = error.connection_invalidated or isinstance(error, exc.OperationalError | exc.InterfaceError)
        if is_away or getattr(error.orig, "sqlstate", None) == _READ_ONLY:
            raise Unavailable(str(error.orig).partition("\n")[0]) from error
        raise


def _postgres(url: str, lease_seconds: float) -> Engine:
    engine = create_engine(
        make_url(url).set(drivername="postgresql+psycopg"),
        pool_pre_ping=True,
        connect_args={
            "connect_timeout": 3,
            "client_encoding": "utf8",
            "tcp_user_timeout": 10_000,
            "keepalives_idle": 5,
            "keepalives_interval": 2,
        },
        **_ENGINE_OPTIONS,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A process that freezes inside a transaction must not keep its locks beyond its lease.
        connection.execute(f"SET idle_in_transaction_session_timeout = {round(lease_seconds * 1000)}")
        connection.commit()

    return engine


def _sqlite(url: str) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, **_ENGINE_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.create_function("clock_microseconds", 0, lambda: time.time_ns() // 1000)
        if connection.execute("PRAGMA page_count").fetchone() == (0,):
            connection.execute("PRAGMA auto_vacuum=FULL")
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer that began as a reader would fail at once, instead of waiting for the lock.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
