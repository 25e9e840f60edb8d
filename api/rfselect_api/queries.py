"""Shared query parameters. Unknown ones are refused, so a mistyped filter never widens a list."""

from collections.abc import Callable
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from rfselect_store.clock import from_microseconds, to_microseconds
from rfselect_store.paging import Position, Row, Window

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item], use_attribute_docstrings=True):
    items: list[Item]
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Null on the last."""


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Wait(Parameters):
    wait: float = Field(0, ge=0, le=3600)
    """Seconds to wait for it to end. The answer comes as soon as it has."""


class RecordPaging(Parameters):
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,17}\.[a-z0-9_]{1,40}$")

    @property
    def window(self) -> Window:
        if self.cursor is None:
            return Window(self.limit)
        moment, _, record_id = self.cursor.partition(".")
        return Window(self.limit, (from_microseconds(int(moment)), record_id))


def record_page(found: tuple[list[Row], Position | None], view: Callable[[Row], Item]) -> Page[Item]:
    rows, last = found
    cursor = last and f"{to_microseconds(last[0])}.{last[1]}"
    return Page(items=[view(row) for row in rows], next_cursor=cursor)


class RowPaging(Parameters):
    limit: int = Field(100, ge=1, le=100_000)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,10}$")
    search: str = Field("", max_length=1000)
    """Only names that contain this, in any letter case."""

    @property
    def rows(self) -> slice:
        start = int(self.cursor or 0)
        return slice(start, start + self.limit)

    def next_cursor(self, total: int) -> str | None:
        return str(self.rows.stop) if self.rows.stop < total else None

    def matches(self, name: str) -> bool:
        return self.search.casefold() in name.casefold()
