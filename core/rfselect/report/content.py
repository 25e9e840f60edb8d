"""What a report is made of, whatever the kind of job and wherever it is shown."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

MOST_ROWS = 1000


class Heading(NamedTuple):
    heading: str
    cells: list[str]
    numeric: bool = True
    brief: bool = True
    """Whether it is also shown where room is short: in a terminal or a notebook."""

    @property
    def style(self) -> str:
        """Only long texts may wrap."""
        return "number" if self.numeric else "long" if max(map(len, self.cells)) > 24 else "short"


@dataclass
class ReportTable:
    title: str
    note: str
    columns: list[Heading]
    total: int
    """The rows that it would have if it were whole."""
    muted: Container[int] = ()
    """The rows that are there only for comparison."""

    def __post_init__(self) -> None:
        self.columns = [column for column in self.columns if any(column.cells)]

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def brief(self, rows: int) -> "ReportTable":
        columns = [column._replace(cells=column.cells[:rows]) for column in self.columns if column.brief]
        return ReportTable(self.title, "", columns, self.total, self.muted)


@dataclass
class Overview:
    """All text is printable."""

    headline: str
    """The answer, in a sentence."""
    meaning: str
    """How far to trust it."""
    facts: dict[str, str]
    tables: list[ReportTable]
