"""Transactions on Postgres or SQLite."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from sqlalchemy import URL, Engine, exc, make_url
from sqlalchemy.orm import Session

from rfselect_store import postgres, sqlite
from rfselect_store.errors import DiskFull, Unavailable
from rfselect_store.settings import Settings

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

_READ_ONLY = "25006"
"""What Postgres answers to a write during a failover, or when a managed disk is full."""
_NO_ROOM = ("53100", "SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
_ENGINE_OPTIONS: dict[str, Any] = {
    "pool_size": 10,
    "max_overflow": 0,
    "pool_timeout": 10,
    "hide_parameters": True,
}


class Database:
    def __init__(self, url: URL | str, lease_seconds: float) -> None:
        self.url = url
        self.is_embedded = isinstance(url, URL) or url.startswith("sqlite")
        if self.is_embedded:
            self.engine = sqlite.open_engine(make_url(url), _ENGINE_OPTIONS)
        else:
            self.engine = postgres.open_engine(str(url), lease_seconds, _ENGINE_OPTIONS)
        self._writer = self.engine.execution_options(writes=True)
        self._reserve_in_use = threading.Lock()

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

    def delete(
        self,
        change: Callable[Concatenate[Session, Arguments], Answer],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Answer:
        """Like `write`, to free room. On SQLite it works on a full disk, and leaves no trace."""
        if not self.is_embedded:
            return self.write(change, *args, **kwargs)
        try:
            answer = self.write(change, *args, **kwargs)
        except DiskFull:
            with self.spending_reserve():
                self._shrink()
                with _transaction(self._writer.execution_options(frugal=True)) as session:
                    answer = change(session, *args, **kwargs)
        self.shrink()
        with self._reserve_in_use:
            sqlite.Reserve(self.engine).fill()
        return answer

    def shrink(self, fewest_pages: int = 0) -> None:
        """Give SQLite's free pages back to the disk, if there are that many."""
        try:
            self._shrink(fewest_pages)
        except DiskFull:
            with self.spending_reserve():
                self._shrink()

    def _shrink(self, fewest_pages: int = 0) -> None:
        if self.is_embedded:
            with _outages(), closing(self.engine.raw_connection()) as pooled:
                connection = cast(sqlite3.Connection, pooled.driver_connection)
                if sqlite.free_pages(connection) >= fewest_pages:
                    sqlite.shrink(connection)

    @contextmanager
    def spending_reserve(self) -> Iterator[None]:
        """Let SQLite use the room that is kept for a full disk, and keep it again afterwards."""
        reserve = sqlite.Reserve(self.engine)
        with self._reserve_in_use:  # or another thread could take the room back meanwhile
            reserve.release()
            try:
                yield
            finally:
                reserve.fill()


def is_postgres(session: Session) -> bool:
    return session.get_bind().dialect.name == "postgresql"


def connect(settings: Settings) -> Database:
    """This process's pool of connections. Never call it in a process that will fork."""
    return _database(settings.effective_database_url, settings.lease_seconds)


_database = cache(Database)


@contextmanager
def _transaction(engine: Engine) -> Iterator[Session]:
    with _outages(), Session(engine, expire_on_commit=False) as session, session.begin():
        yield session


@contextmanager
def _outages() -> Iterator[None]:
    """Tell the errors that will pass from faults of ours."""
    try:
        yield
    except exc.TimeoutError as error:
        raise Unavailable("no connection is free") from error
    except (exc.DBAPIError, sqlite3.OperationalError) as error:
        cause = getattr(error, "orig", error)
        state = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None)
        is_away = isinstance(error, exc.OperationalError | exc.InterfaceError | sqlite3.OperationalError)
        if is_away or state == _READ_ONLY or getattr(error, "connection_invalidated", False):
            raise (DiskFull if state in _NO_ROOM else Unavailable)(str(cause).partition("\n")[0]) from error
        raise
