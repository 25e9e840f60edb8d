"""Shared query parameters. Unknown ones are refused, so a mistyped filter never widens a list."""

from collections.abc import Iterable
from itertools import islice
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from rfselect_store.clock import from_microseconds, to_microseconds
from rfselect_store.paging import Position, Window

Item = TypeVar("Item")


class Page(BaseModel, Generic[Item], use_attribute_docstrings=True):
    items: list[Item]
    """This page of the list."""
    next_cursor: str | None
    """Pass it as `cursor` for the next page. Null on the last."""


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Wait(Parameters):
    wait: float = Field(0, ge=0, le=3600)
    """Seconds to wait for it to end. The answer comes as soon as it has."""


class RecordPaging(Parameters):
    limit: int = Field(100, ge=1, le=1000)
    """The most items on a page."""
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,17}\.[a-z0-9_]{1,40}$")
    """The `next_cursor` of the page before."""

    @property
    def window(self) -> Window:
        if self.cursor is None:
            return Window(self.limit)
        moment, _, record_id = self.cursor.partition(".")
        return Window(self.limit, (from_microseconds(int(moment)), record_id))


def next_cursor(last: Position | None) -> str | None:
    return last and f"{to_microseconds(last[0])}.{last[1]}"


class RowPaging(Parameters):
    limit: int = Field(100, ge=1, le=100_000)
    """The most items on a page."""
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,10}$")
    """The `next_cursor` of the page before."""
    search: str = Field("", max_length=1000)
    """Only names that contain this, in any letter case."""

    def page(self, found: Iterable[int]) -> tuple[list[int], str | None]:
        """This page's part of the rows found, and the next cursor."""
        start = int(self.cursor or 0)
        rows = list(islice(found, start, start + self.limit + 1))
        return rows[: self.limit], str(start + self.limit) if len(rows) > self.limit else None
