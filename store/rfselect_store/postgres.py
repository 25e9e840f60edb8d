"""Connections to Postgres. None keeps state between transactions, so that PgBouncer may share it."""

import re
from typing import Any
from urllib.parse import quote, unquote

from sqlalchemy import Connection, Engine, create_engine, event

from rfselect.errors import InputError

_DEFAULTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5, "keepalives_interval": 2}
_PASSWORD = re.compile(r"(?<=://)([^:/@]*:)([^@?]*)(?=@)")


def connection_options(url: str) -> dict[str, Any]:
    """The URL as libpq reads it, except that the password may hold a bare slash or percent sign."""
    import psycopg

    url = _PASSWORD.sub(lambda found: found[1] + quote(unquote(found[2]), safe=""), url, count=1)
    try:
        given = psycopg.conninfo.conninfo_to_dict("postgresql://" + url.partition("://")[2])
    except (psycopg.Error, UnicodeError):
        given = None  # libpq's message quotes the URL, password and all
    if given is None or not re.fullmatch(r"[0-9,]*", str(given.get("port", ""))):
        raise InputError(
            "RFSELECT_DATABASE_URL is not a URL that libpq reads. Write postgresql://USER:PASSWORD@HOST:PORT/NAME,"
            " with libpq's parameters after a ?, and with special characters percent-encoded.",
            "invalid_database_url",
        )
    return {**_DEFAULTS, **given, "client_encoding": "utf8", "prepare_threshold": None}


def open_engine(url: str, lease_seconds: float, options: dict[str, Any]) -> Engine:
    engine = create_engine(
        "postgresql+psycopg://", pool_pre_ping=True, connect_args=connection_options(url), **options
    )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A process that freezes inside a transaction must not keep its locks beyond its lease.
        if connection.get_execution_options().get("writes"):
            milliseconds = round(lease_seconds * 1000)
            connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {milliseconds}")

    return engine
