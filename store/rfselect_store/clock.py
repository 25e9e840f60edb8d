"""Time as the database tells it, so that leases do not depend on machines' clocks agreeing."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Dialect, TypeDecorator, literal, type_coerce
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_microseconds(count: int) -> datetime:
    return _EPOCH + count * _MICROSECOND


class Instant(TypeDecorator[datetime]):
    """Microseconds since 1970, which both databases add and compare alike."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else to_microseconds(value)

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else from_microseconds(value)


class _Clock(FunctionElement[int]):
    type = BigInteger()
    inherit_cache = True


@compiles(_Clock, "postgresql")
def _postgres_clock(*_: Any, **__: Any) -> str:
    # As a subquery it is read once per statement, and so can be looked up in an index.
    return "(SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint))"


@compiles(_Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "clock_microseconds()"


def now(plus_seconds: float = 0) -> ColumnElement[datetime]:
    return type_coerce(_Clock() + literal(round(plus_seconds * 1e6), BigInteger), Instant)
