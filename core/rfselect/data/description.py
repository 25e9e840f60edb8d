"""What was understood of a file, in a size that does not grow with the file."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, JsonValue

from rfselect.data.options import Orientation
from rfselect.errors import Notice

if TYPE_CHECKING:
    from rfselect.data.dataset import Dataset

ColumnType = Literal["numeric", "text"]
Role = Literal["variable", "annotation"]

_NAMES_SHOWN = 50
LEVELS_SHOWN = 20
_WARNINGS_OF_A_KIND = 10


class _Documented(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Names(_Documented):
    count: int
    names: list[str]
    """The first 50."""

    @classmethod
    def of(cls, names: Sequence[str], **fields: str) -> Self:
        return cls(count=len(names), names=[name[:200] for name in names[:_NAMES_SHOWN]], **fields)


class Dropped(Names):
    what: Literal["lines", "columns", "samples", "variables", "worksheets", "matrices"]
    reason: str


class LikelyOutcome(_Documented):
    name: str
    type: ColumnType
    missing: int
    levels: dict[str, int] | None
    """Samples in each level. Null for a column of many different numbers."""


class SampleSheet(_Documented):
    id_column: str | None
    """Null for a CLS file, which matches by position."""
    rule: str | None = None
    """How ids that are not spelled alike were matched."""
    columns: list[str]
    """The annotations that it gave."""
    matched: int
    only_in_data: Names
    """These samples are kept, and the sheet's columns are missing for them."""
    only_in_sheet: Names


class Provenance(_Documented):
    """How the file was read."""

    format: str = "table"
    options: dict[str, JsonValue] | None = None
    """The reading options that were given. Null for a dataset that was stored without them."""
    file_sha256: str | None = None
    """Of the file as it was sent, before any unpacking."""
    samples_sha256: str | None = None
    """Of the sample sheet, where there was one."""
    orientation: Orientation = "samples_in_rows"
    dialect: dict[str, str] = {}
    """As they apply: compression, encoding, delimiter, decimal, header_line, worksheet and quantity."""
    id_column: str | None = None
    normalize: Literal["none", "cpm"] = "none"
    ordered: list[str] = []
    """The categories that the file declares to be ordered. As predictors they are split in that order."""
    sample_sheet: SampleSheet | None = None
    dropped: list[Dropped] = []
    warnings: list[Notice] = []

    def drop(self, what: str, names: Sequence[str], reason: str) -> None:
        if names:
            self.dropped.append(Dropped.of(names, what=what, reason=reason))

    def warn(self, code: str, detail: str) -> None:
        if sum(notice.code == code for notice in self.warnings) < _WARNINGS_OF_A_KIND:
            self.warnings.append(Notice(code=code, detail=detail))


class Description(Provenance):
    """What was understood of a file."""

    n_samples: int
    n_variables: int
    n_numeric: int
    n_text: int
    missing_values: int
    """Missing cells among the variables."""
    variables_with_missing: int
    samples_with_missing: int
    first_samples: list[str]
    first_variables: list[str]
    annotations: list[str]
    likely_outcomes: list[LikelyOutcome]


class ColumnSummary(NamedTuple):
    name: str
    role: Role
    type: ColumnType
    missing: int
    levels: list[str] | None
    """The first 20 of a text column."""


def describe_columns(dataset: "Dataset") -> Iterator[ColumnSummary]:
    """The annotations, then the variables in order."""
    import numpy as np  # The API imports this module at start-up.

    def summary(name: str, role: Role, missing: int, levels: Sequence[str] | None) -> ColumnSummary:
        if levels is None:
            return ColumnSummary(name, role, "numeric", missing, None)
        return ColumnSummary(name, role, "text", missing, list(levels[:LEVELS_SHOWN]))

    for name, column in dataset.annotations.items():
        yield summary(name, "annotation", int(np.isnan(column.values).sum()), column.levels)
    for name, missing in zip(dataset.names, np.isnan(dataset.values).sum(axis=0).tolist(), strict=True):
        yield summary(name, "variable", missing, dataset.levels.get(name))
