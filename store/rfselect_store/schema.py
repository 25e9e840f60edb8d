"""Bringing the database to the schema that this version needs."""

import logging
import time

from sqlalchemy import column, exc, func, inspect, select, table
from sqlalchemy.orm import Session

from rfselect.errors import InputError
from rfselect_migrations import HEAD
from rfselect_store.database import Database
from rfselect_store.errors import DiskFull, Unavailable
from rfselect_store.models import Base

_PATIENCE_SECONDS = 30
_MIGRATION_LOCK = 0x72667365
_ENCODINGS_FOR_ANY_TEXT = ("UTF8", "SQL_ASCII")
_FORBIDDEN = ("42501", "3F000")
"""Postgres's codes for a missing privilege, and for having no schema that the role may use."""

log = logging.getLogger(__name__)


def is_current(database: Database) -> bool:
    with database.reading() as session:
        if not inspect(session.connection()).has_table("alembic_version"):
            return False
        return bool(session.scalar(select(table("alembic_version", column("version_num")))) == HEAD)


def _upgrade(database: Database) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    with database.writing() as session:
        if not database.is_embedded:
            session.connection().exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            session.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = Config(attributes={"connection": session.connection()})
        config.set_main_option("script_location", "rfselect_migrations:.")
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise InputError(f"The database belongs to a newer rfselect: {error}", "schema_newer") from None


def _require_any_text(session: Session) -> None:
    encoding = session.scalars(select(func.current_setting("server_encoding"))).one()
    if encoding not in _ENCODINGS_FOR_ANY_TEXT:
        raise InputError(
            f"The database's encoding is {encoding}, which cannot hold every name. Make one with "
            "`createdb --encoding=UTF8 --template=template0`, and restore a dump of this one into it.",
            "database_encoding",
        )


def _require_privileges(session: Session) -> None:
    privileges = ("SELECT", "INSERT", "UPDATE", "DELETE")
    for name in Base.metadata.tables:
        if not all(
            session.execute(select(*(func.has_table_privilege(name, one) for one in privileges))).one()
        ):
            raise _forbidden(f"permission denied for table {name}")


def _forbidden(cause: str) -> InputError:
    return InputError(
        f"The database refuses this role: {cause}. Make it the owner with `ALTER DATABASE … OWNER TO …` "
        "before `rfselect migrate`, or have the owner migrate and grant it SELECT, INSERT, UPDATE and DELETE "
        "on all tables.",
        "database_forbidden",
    )


def _await_answer(database: Database) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            with database.reading() as session:
                session.execute(select(1))
            return
        except Unavailable as error:
            if time.monotonic() > deadline:
                raise
            log.warning("Waiting for the database", extra={"cause": str(error)})
            time.sleep(1)


def _bring_up_to_date(database: Database, migrate: bool) -> None:
    if is_current(database):
        return
    if not migrate:
        raise InputError("The database's schema is not this version's. Run `rfselect migrate`.", "schema_old")
    _upgrade(database)


def prepare(database: Database, migrate: bool) -> None:
    """Wait for the database, check that it will do, then migrate it or insist that it has been migrated."""
    try:
        if database.is_embedded:
            with database.spending_reserve():  # even opening it takes room
                _bring_up_to_date(database, migrate)
            return
        _await_answer(database)
        database.read(_require_any_text)
        _bring_up_to_date(database, migrate)
        database.read(_require_privileges)
    except DiskFull:
        raise InputError("The database's disk is full. Make room on it.", "disk_full") from None
    except Unavailable as error:
        raise InputError(f"The database cannot be reached: {error}", "database_unavailable") from None
    except exc.ProgrammingError as error:
        if getattr(error.orig, "sqlstate", None) in _FORBIDDEN:
            raise _forbidden(str(error.orig).partition("\n")[0]) from None
        raise
