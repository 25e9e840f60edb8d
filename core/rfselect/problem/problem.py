"""Choosing the samples, and putting samples and columns in an order that depends only on their content."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Floats, Ints
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, LimitError, Notice, listing
from rfselect.problem.adjustment import less_block_medians
from rfselect.problem.design import Design, make_design
from rfselect.problem.outcome import Outcome, check_outcome, read_outcome
from rfselect.problem.predictors import Predictors, choose_predictors, role_columns
from rfselect.result import LeftOut, Usage
from rfselect.spec import Analysis

FEWEST_SAMPLES = 4
MOST_SAMPLES = 50_000_000
_VALUES_OF_A_COPY = 20
_MOST_CELLS_COMPARED = 1 << 20


@dataclass(frozen=True, eq=False)
class Problem:
    dataset: Dataset
    rows: Ints
    """The dataset's rows that are analysed, in order of their outcome."""
    columns: Ints
    """The usable predictors, in order of their name."""
    outcome: Outcome
    design: Design
    predictors: Predictors
    rows_left_out: dict[str, Ints]
    warnings: list[Notice]

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def p(self) -> int:
        return len(self.columns)

    @cached_property
    def names(self) -> list[str]:
        return [self.predictors.candidates.names[column] for column in self.columns.tolist()]

    @property
    def table_rows(self) -> Ints:
        """Where each of `columns` stands in the variables table."""
        return np.searchsorted(self.predictors.listed, self.columns)

    def read(self, positions: Ints) -> Floats:
        """A row of values for each of these positions in `columns`."""
        return self.predictors.candidates.read(self.columns[positions], self.rows)

    def usage(self) -> tuple[Usage, Usage]:
        """Of samples, and of variables."""
        sides = (
            (self.n, self.rows_left_out, self.dataset.sample_labels),
            (self.p, self.predictors.left_out, self.predictors.candidates.names),
        )
        samples, variables = (
            Usage(
                used=used,
                left_out=[LeftOut(reason=why, names=[names[i] for i in at]) for why, at in out.items()],
            )
            for used, out, names in sides
        )
        return samples, variables


def make_problem(dataset: Dataset, spec: Analysis) -> Problem:
    if dataset.n_samples > MOST_SAMPLES:
        raise LimitError(f"An analysis takes at most {MOST_SAMPLES:,} samples.", "too_many_samples")
    roles = role_columns(spec)
    if len(set(roles)) < len(roles):
        raise InputError("The outcome, strata and groups must be different columns.", "contradictory_options")
    warnings: list[Notice] = []
    rows, left_out = _without_excluded(dataset, spec.exclude_samples)
    _require_samples(len(rows))
    outcome, unusable = read_outcome(dataset, spec, rows, warnings)
    left_out |= {reason: rows[flags] for reason, flags in unusable.items() if flags.any()}
    kept = np.flatnonzero(~np.any(list(unusable.values()), axis=0))
    if unknown := int(unusable["no outcome"].sum()):
        warnings.append(
            Notice(code="missing_outcome", detail=f"Samples left out for having no outcome: {unknown:,}.")
        )
    rows, outcome = rows[kept], outcome.of(kept)
    _require_samples(len(rows))
    check_outcome(outcome, warnings)
    strata, groups = (_codes(dataset, getattr(spec, option), option, rows) for option in ("strata", "groups"))
    predictors = choose_predictors(dataset, spec, rows, warnings)
    by_name = sorted(predictors.usable.tolist(), key=predictors.candidates.names.__getitem__)
    columns = np.fromiter(by_name, np.int64, len(by_name))
    places = _places_by_content(outcome.labels, predictors, columns, rows)
    order = np.lexsort([*(codes for codes in (strata, groups) if codes is not None), places])
    if len(copies := _copies(order, places, predictors, columns, rows)):
        left_out["a copy of another sample"] = np.sort(rows[copies])
        named = listing([dataset.sample_labels[row] for row in np.sort(rows[copies])])
        detail = f"Left out {named}: each has the same outcome and values as another sample."
        warnings.append(Notice(code="duplicate_samples", detail=detail))
        order = order[~np.isin(order, copies)]
        _require_samples(len(order))
    rows, outcome = rows[order], outcome.of(order)
    strata, groups = (codes if codes is None else codes[order] for codes in (strata, groups))
    names = [] if groups is None else [dataset.sample_labels[row] for row in rows]
    design = make_design(outcome.labels, strata, groups, names, warnings)
    if outcome.task == "regression" and design.adjusts:
        # Else the differences between batches or subjects would drown what the predictors can explain.
        outcome = replace(outcome, y=less_block_medians(outcome.y, design.blocks))
        order = np.argsort(outcome.y, kind="stable")
        rows, outcome, design = rows[order], outcome.of(order), design.of(order)
    return Problem(dataset, rows, columns, outcome, design, predictors, left_out, warnings)


def _copies(order: Ints, places: Ints, predictors: Predictors, columns: Ints, rows: Ints) -> Ints:
    """The samples that repeat another in too many different values for chance."""
    repeats: Ints = order[1:][np.diff(places[order]) == 0]
    if len(repeats) == 0 or len(columns) < _VALUES_OF_A_COPY:
        return repeats[:0]
    values = np.sort(predictors.candidates.read(columns[: 100 * _VALUES_OF_A_COPY], rows[repeats]), axis=0)
    copies: Ints = repeats[(np.diff(values, axis=0) > 0).sum(axis=0) + 1 >= _VALUES_OF_A_COPY]
    return copies


def _require_samples(count: int) -> None:
    if count < FEWEST_SAMPLES:
        have = "1 sample" if count == 1 else f"{count} samples"
        raise InputError(
            f"Only {have} can be analysed, and at least {FEWEST_SAMPLES} are needed.", "too_few_samples"
        )


def _without_excluded(dataset: Dataset, excluded: list[str]) -> tuple[Ints, dict[str, Ints]]:
    if not excluded:
        return np.arange(dataset.n_samples), {}
    named = set(excluded)
    if absent := sorted(named - set(dataset.sample_labels)):
        raise InputError(f"exclude_samples: the data have no sample {listing(absent)}.", "unknown_sample")
    flags = np.array([label in named for label in dataset.sample_labels])
    return np.flatnonzero(~flags), {"named in exclude_samples": np.flatnonzero(flags)}


def _codes(dataset: Dataset, name: str | None, option: str, rows: Ints) -> Ints | None:
    if name is None:
        return None
    codes = dataset.label_column(name, option).as_levels()[0][rows]
    if unknown := [dataset.sample_labels[row] for row in rows[codes < 0]]:
        raise InputError(
            f"{option}: {name!r} is missing in sample {listing(unknown)}. Fill it in, or use "
            "exclude_samples.",
            "missing_design",
        )
    return codes


def row_keys(values: Floats) -> NDArray[np.void]:
    """Each row as one item that can be sorted, and is equal where the rows are."""
    rows = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0), ">f8")
    return rows.view(f"V{8 * rows.shape[1]}").ravel()


def _places_by_content(places: Ints, predictors: Predictors, columns: Ints, rows: Ints) -> Ints:
    """Order samples of equal outcome by their values, reading only as many columns as it takes.

    So neither the order of the rows nor their ids change a result.
    """
    start, width = 0, 4
    while start < len(columns) and len(tied := np.flatnonzero(np.bincount(places)[places] > 1)):
        values = predictors.candidates.read(columns[start : start + width], rows[tied])
        places = places * len(rows)
        places[tied] += np.unique(row_keys(values.T), return_inverse=True)[1]
        places = np.unique(places, return_inverse=True)[1]
        start, width = start + width, max(4, min(8 * width, _MOST_CELLS_COMPARED // len(tied)))
    return places
