"""What was understood of a file, in a size that does not grow with the file."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from rfselect.data.options import Orientation
from rfselect.errors import Notice

if TYPE_CHECKING:
    from rfselect.data.dataset import Column, Dataset

ColumnType = Literal["numeric", "text"]
Role = Literal["variable", "annotation"]

OUTCOME_NAME = re.compile(
    r"y|(class|label|group|outcome|response|diagnosis|condition|phenotype|status|disease|treatment)(e?s)?",
    re.IGNORECASE,
)
_NAMES_SHOWN = 50
_LEVELS_SHOWN = 20
_OUTCOMES_SHOWN = 20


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
    columns: list[str]
    """The annotations that it gave."""
    matched: int
    only_in_data: Names
    """These samples are kept, and the sheet's columns are missing for them."""
    only_in_sheet: Names


class Provenance(_Documented):
    """How the file was read."""

    format: str = "table"
    orientation: Orientation = "samples_in_rows"
    dialect: dict[str, str] = {}
    """As they apply: compression, encoding, delimiter, decimal, header_line, worksheet and quantity."""
    id_column: str | None = None
    normalize: Literal["none", "cpm"] = "none"
    sample_sheet: SampleSheet | None = None
    dropped: list[Dropped] = []
    warnings: list[Notice] = []

    def drop(self, what: str, names: Sequence[str], reason: str) -> None:
        if names:
            self.dropped.append(Dropped.of(names, what=what, reason=reason))

    def warn(self, code: str, detail: str) -> None:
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


def describe(dataset: "Dataset", provenance: Provenance | None = None) -> Description:
    import numpy as np

    missing = np.isnan(dataset.values)
    notes = Provenance() if provenance is None else provenance.model_copy(deep=True)
    outcomes = _likely_outcomes(dataset)
    notes.warnings = [notice for notice in notes.warnings if notice.code != "similar_labels"]
    for outcome in outcomes:
        if alike := _alike(list(outcome.levels or [])):
            detail = (
                f"{outcome.name!r} has the labels {alike[0]!r} and {alike[1]!r}. Spell one class one way."
            )
            notes.warn("similar_labels", detail)
    return Description(
        **{name: getattr(notes, name) for name in Provenance.model_fields},
        n_samples=dataset.n_samples,
        n_variables=dataset.n_variables,
        n_numeric=dataset.n_variables - len(dataset.levels),
        n_text=len(dataset.levels),
        missing_values=int(np.count_nonzero(missing)),
        variables_with_missing=int(missing.any(axis=0).sum()),
        samples_with_missing=int(missing.any(axis=1).sum()),
        first_samples=list((dataset.sample_ids or [])[:5]),
        first_variables=list(dataset.names[:5]),
        annotations=list(dataset.annotations),
        likely_outcomes=outcomes,
    )


def describe_columns(dataset: "Dataset") -> Iterator[ColumnSummary]:
    """The annotations, then the variables in order."""
    import numpy as np

    def summary(name: str, role: Role, missing: int, levels: Sequence[str] | None) -> ColumnSummary:
        if levels is None:
            return ColumnSummary(name, role, "numeric", missing, None)
        return ColumnSummary(name, role, "text", missing, list(levels[:_LEVELS_SHOWN]))

    for name, column in dataset.annotations.items():
        yield summary(name, "annotation", int(np.isnan(column.values).sum()), column.levels)
    for name, missing in zip(dataset.names, np.isnan(dataset.values).sum(axis=0).tolist(), strict=True):
        yield summary(name, "variable", missing, dataset.levels.get(name))


def label_key(label: str) -> str:
    """The same for labels that differ only in case, spacing, letter width or a final period."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")


def _alike(labels: list[str]) -> tuple[str, str] | None:
    first_of: dict[str, str] = {}
    for label in labels:
        key = label_key(label)
        if first_of.setdefault(key, label) != label:
            return first_of[key], label
    return None


def _likely_outcomes(dataset: "Dataset") -> list[LikelyOutcome]:
    """Columns named like an outcome, annotations, text variables, and outer columns of two values."""
    from rfselect.data.dataset import Column

    outer = [*range(min(5, dataset.n_variables)), *range(dataset.n_variables)[-1:]]
    columns = dict(dataset.annotations)
    for position in outer:
        name = dataset.names[position]
        column = Column(dataset.values[:, position], dataset.levels.get(name))
        labels = column.as_levels()[1]
        is_binary = len(labels) == 2 and all(label.lstrip("-").isdecimal() for label in labels)
        if column.levels or is_binary or OUTCOME_NAME.fullmatch(name):
            columns[name] = column
    columns |= {name: dataset.column(name) for name in list(dataset.levels)[:5] if name not in columns}
    found = [outcome for name, column in columns.items() if (outcome := _as_outcome(name, column))]
    found.sort(key=lambda outcome: (not OUTCOME_NAME.fullmatch(outcome.name), outcome.levels is None))
    return found[:_OUTCOMES_SHOWN]


def _as_outcome(name: str, column: "Column") -> LikelyOutcome | None:
    import numpy as np

    codes, labels = column.as_levels()
    counts = np.bincount(codes[codes >= 0]).tolist()
    few = len(labels) <= (_LEVELS_SHOWN if column.levels else 10) and len(labels) < sum(counts)
    if len(labels) < 2 or (column.levels and not few):
        return None
    return LikelyOutcome(
        name=name,
        type="text" if column.levels else "numeric",
        missing=len(codes) - sum(counts),
        levels=dict(zip(labels, counts, strict=True)) if few else None,
    )
