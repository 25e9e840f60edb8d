"""Bringing the database to the schema that this version needs."""

import logging
import time

from sqlalchemy import column, func, inspect, select, table

from rfselect.errors import InputError
from rfselect_migrations import HEAD
from rfselect_store.database import Database
from rfselect_store.errors import Unavailable

_PATIENCE_SECONDS = 30
_MIGRATION_LOCK = 0x72667365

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


def prepare(database: Database, migrate: bool) -> None:
    """Wait for the database, then migrate it or insist that it has been migrated."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            if is_current(database):
                return
            break
        except Unavailable as error:
            if time.monotonic() > deadline:
                raise InputError(f"The database cannot be reached: {error}", "database_unavailable") from None
            log.warning("Waiting for the database", extra={"cause": str(error)})
            time.sleep(1)
    if not migrate:
        raise InputError("The database's schema is not this version's. Run `rfselect migrate`.", "schema_old")
    _upgrade(database)
