"""Lists that cost the same on every page, however many rows there are."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import Select, tuple_
from sqlalchemy.orm import InstrumentedAttribute, Session

Row = TypeVar("Row")
Position = tuple[datetime, str]


@dataclass(frozen=True)
class Window:
    limit: int
    after: Position | None = None


def page(
    session: Session,
    query: Select[Row],
    moment: InstrumentedAttribute[Any],
    window: Window,
    newest_first: bool = True,
) -> tuple[list[Row], Position | None]:
    """The rows in the window, in order of `moment` and id, and where the next page starts."""
    order = (moment, moment.class_.id)
    if window.after:
        place = tuple_(*order)
        query = query.where(place < window.after if newest_first else place > window.after)
    query = query.order_by(*(column.desc() if newest_first else column for column in order))
    rows: list[Any] = list(session.scalars(query.limit(window.limit + 1)))
    if len(rows) <= window.limit:
        return rows, None
    last = rows[-2]
    return rows[:-1], (getattr(last, moment.key), last.id)
