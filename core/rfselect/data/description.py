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
    """How many there are."""
    names: list[str]
    """The first 50."""

    @classmethod
    def of(cls, names: Sequence[str], **fields: str) -> Self:
        return cls(count=len(names), names=[name[:200] for name in names[:_NAMES_SHOWN]], **fields)


class Dropped(Names):
    what: Literal["lines", "columns", "samples", "variables", "worksheets", "matrices"]
    """What was left out of the dataset."""
    reason: str
    """Why, in words."""


class LikelyOutcome(_Documented):
    name: str
    """The column's name."""
    type: ColumnType
    """What its cells hold."""
    missing: int
    """How many samples have no value."""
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
    """How many samples are in both the sheet and the data."""
    only_in_data: Names
    """These samples are kept, and the sheet's columns are missing for them."""
    only_in_sheet: Names
    """These samples are ignored."""


class Provenance(_Documented):
    """How the file was read."""

    format: str = "table"
    """What kind of file it is."""
    options: dict[str, JsonValue] | None = None
    """The reading options that were given. Null for a dataset that was stored without them."""
    file_sha256: str | None = None
    """Of the file as it was sent, before any unpacking."""
    samples_sha256: str | None = None
    """Of the sample sheet, where there was one."""
    orientation: Orientation = "samples_in_rows"
    """How the file lays out its samples."""
    dialect: dict[str, str] = {}
    """As they apply: compression, encoding, delimiter, decimal, header_line, worksheet and quantity."""
    id_column: str | None = None
    """The column that gave the samples' ids, if any."""
    normalize: Literal["none", "cpm"] = "none"
    """The normalisation that was applied."""
    ordered: list[str] = []
    """The categories that the file declares to be ordered. As predictors they are split in that order."""
    sample_sheet: SampleSheet | None = None
    """How the sample sheet was matched, where there was one."""
    dropped: list[Dropped] = []
    """What the file holds and the dataset does not."""
    warnings: list[Notice] = []
    """What to check before relying on the dataset."""

    def drop(self, what: str, names: Sequence[str], reason: str) -> None:
        if names:
            self.dropped.append(Dropped.of(names, what=what, reason=reason))

    def warn(self, code: str, detail: str) -> None:
        if sum(notice.code == code for notice in self.warnings) < _WARNINGS_OF_A_KIND:
            self.warnings.append(Notice(code=code, detail=detail))


class Description(Provenance):
    """What was understood of a file."""

    n_samples: int
    """The number of samples."""
    n_variables: int
    """The number of variables, without the annotations."""
    n_numeric: int
    """How many of them hold numbers."""
    n_text: int
    """How many of them hold text."""
    missing_values: int
    """Missing cells among the variables."""
    variables_with_missing: int
    """How many variables have a missing cell."""
    samples_with_missing: int
    """How many samples have a missing cell."""
    first_samples: list[str]
    """The ids of the first few."""
    first_variables: list[str]
    """The names of the first few."""
    annotations: list[str]
    """The columns that are not predictors, unless a job includes them."""
    likely_outcomes: list[LikelyOutcome]
    """The columns that look like an outcome."""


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
    for name, missing in zip(dataset.names, dataset.matrix.count_missing()[0].tolist(), strict=True):
        yield summary(name, "variable", missing, dataset.levels.get(name))
