"""What a report is made of, whatever the kind of job and wherever it is shown."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from rfselect.arrays import Arrays
from rfselect.result import Document, Json, Result
from rfselect.spec import JobSpec

if TYPE_CHECKING:
    from rfselect.report.plots.canvas import Chart

Spec = TypeVar("Spec", bound=JobSpec)
Reported = TypeVar("Reported", bound=Document)

MOST_ROWS = 1000
_BESIDE_Q = ("Variable", "With", "q", "Direction")


class ReportColumn(NamedTuple):
    heading: str
    cells: list[str]
    numeric: bool = True
    brief: bool = True
    """Whether it is also shown where room is short: in a terminal or a notebook."""
    meaning: str = ""
    """A sentence for the note above the table."""

    @property
    def style(self) -> str:
        """Only long texts may wrap."""
        return "number" if self.numeric else "long" if max(map(len, self.cells)) > 24 else "short"


@dataclass
class ReportTable:
    title: str
    note: str
    columns: list[ReportColumn]
    total: int
    """The rows that it would have if it were whole."""
    muted: Container[int] = ()
    """The rows that are there only for comparison."""

    def __post_init__(self) -> None:
        self.columns = [column for column in self.columns if any(column.cells)]

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def styles(self) -> list[str]:
        """A phone has no room for the `spare` columns. It shows the q-value, where there is one."""
        has_q = any(column.heading == "q" for column in self.columns)
        needed = [column.heading in _BESIDE_Q if has_q else column.brief for column in self.columns]
        return [column.style + " spare" * (not own) for column, own in zip(self.columns, needed, strict=True)]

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


class Plot(NamedTuple):
    title: str
    caption: str
    draw: Callable[[], "Chart"]


class Report(ABC, Generic[Spec, Reported]):
    """The words, tables and plots of one result. Only `plots` and what it draws may import matplotlib."""

    def __init__(self, result: Result[Reported], spec: Spec) -> None:
        self.result, self.spec = result, spec

    @abstractmethod
    def overview(self) -> Overview: ...

    @abstractmethod
    def sentences(self) -> list[str]:
        """The methods paragraph, as a manuscript would have it."""

    def plots(self) -> dict[str, Plot]:
        """By name, in the order of the report."""
        return {}

    def csv_tables(self) -> dict[str, Arrays]:
        """The whole tables, by the stem of their file's name."""
        return {"variables": self.result.table} if self.result.table else {}

    def files(self) -> dict[str, bytes]:
        """Any others to write beside them, by name."""
        return {}

    def recommended(self) -> Json | None:
        """An analysis to run next."""
        return None
