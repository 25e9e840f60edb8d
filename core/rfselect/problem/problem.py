"""Choosing the samples, and putting samples and columns in an order that depends only on their content."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Floats, Ints
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, LimitError, Notice, listing
from rfselect.problem.adjustment import less_block_medians
from rfselect.problem.counts import failed_libraries, find_amounts, without_scarce
from rfselect.problem.covariates import with_covariates
from rfselect.problem.design import Design, make_design
from rfselect.problem.factors import with_hidden_factors
from rfselect.problem.inference import with_design
from rfselect.problem.outcome import Outcome, check_outcome, read_outcome, reference_first
from rfselect.problem.predictors import Predictors, choose_predictors, role_columns
from rfselect.problem.preparation import Preparation, prepare
from rfselect.problem.projection import residuals
from rfselect.problem.samples import NO_COVARIATE, chosen_rows, require_samples, stratum_codes, subject_codes
from rfselect.problem.steps import Samples
from rfselect.result import LeftOut, Usage
from rfselect.spec import Analysis
from rfselect.threads import without_blas_threads

MOST_SAMPLES = 50_000_000
_FAILED = "a failed library, with under 1% of the usual counts"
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
    spec: Analysis
    """With the task, classes, groups, strata and scaling settled, so it serves for any subset of `rows`."""
    preparation: Preparation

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
        """A fresh row of prepared values for each of these positions in `columns`."""
        return self.preparation.samples.read(positions)

    def read_given(self, positions: Ints) -> Floats:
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


def make_problem(dataset: Dataset, spec: Analysis, rows: Ints | None = None) -> Problem:
    """With `rows`, everything is fitted on those of the dataset's samples, and no other plays a part.

    A matrix that is not loaded gives a problem that serves only to check a job. It is not scaled, and keeps
    the samples and variables that only a pass over all values would leave out.
    """
    if dataset.n_samples > MOST_SAMPLES:
        raise LimitError(f"An analysis takes at most {MOST_SAMPLES:,} samples.", "too_many_samples")
    roles = role_columns(spec)
    if len(set(roles)) < len(roles):
        raise InputError(
            "The outcome, strata, groups and covariates must be different columns.", "contradictory_options"
        )
    rows, left_out = chosen_rows(
        dataset, spec, np.arange(dataset.n_samples) if rows is None else np.sort(rows)
    )
    return _problem(dataset, spec, rows, left_out)


def _problem(dataset: Dataset, asked: Analysis, rows: Ints, left_out: dict[str, Ints]) -> Problem:
    warnings = [
        Notice(code=code, detail=f"Left out {listing([dataset.sample_labels[row] for row in at])}: {reason}.")
        for reason, code in (
            ("no values", "empty_samples"),
            (NO_COVARIATE, "missing_covariates"),
            (_FAILED, "failed_libraries"),
        )
        if (at := left_out.get(reason)) is not None
    ]
    require_samples(len(rows))
    outcome, unusable = read_outcome(dataset, asked, rows, warnings)
    left_out = left_out | {reason: rows[flags] for reason, flags in unusable.items() if flags.any()}
    kept = np.flatnonzero(~np.any(list(unusable.values()), axis=0))
    if unknown := len(left_out.get("no outcome", ())):
        warnings.append(
            Notice(code="missing_outcome", detail=f"Samples left out for having no outcome: {unknown:,}.")
        )
    rows, outcome = rows[kept], outcome.of(kept)
    require_samples(len(rows))
    check_outcome(outcome, warnings)
    spec = with_design(dataset, asked, rows, outcome, warnings)
    strata, groups = stratum_codes(dataset, spec, rows), subject_codes(dataset, spec, rows)
    predictors = choose_predictors(dataset, spec, rows, outcome, warnings)
    is_loaded = dataset.matrix.is_loaded
    amounts = find_amounts(predictors, rows, spec) if is_loaded else None
    if amounts and _FAILED not in left_out and (failed := failed_libraries(amounts, rows)).any():
        asked = asked.model_copy(update={"scaling": amounts.scaling})
        return _problem(dataset, asked, rows[~failed], left_out | {_FAILED: rows[failed]})
    if amounts and amounts.scaling == "depth" and spec.min_prevalence is None:
        predictors = without_scarce(predictors, amounts, rows)
    by_name = sorted(predictors.usable.tolist(), key=predictors.candidates.names.__getitem__)
    columns = np.fromiter(by_name, np.int64, len(by_name))
    compared = columns if is_loaded else columns[:0]
    places = _places_by_content(outcome.labels, predictors, compared, rows)
    covariates = [dataset.column(name).values[rows] for name in sorted(spec.covariates)]
    order = np.lexsort([*covariates, *(codes for codes in (strata, groups) if codes is not None), places])
    if len(copies := _copies(order, places, predictors, compared, rows)):
        left_out["a copy of another sample"] = np.sort(rows[copies])
        named = listing([dataset.sample_labels[row] for row in np.sort(rows[copies])])
        detail = f"Left out {named}: each has the same outcome and values as another sample."
        warnings.append(Notice(code="duplicate_samples", detail=detail))
        order = order[~np.isin(order, copies)]
        require_samples(len(order))
    rows, outcome = rows[order], outcome.of(order)
    strata, groups = (codes if codes is None else codes[order] for codes in (strata, groups))
    names = [] if groups is None else [dataset.sample_labels[row] for row in rows]
    design = make_design(outcome, strata, groups, names, warnings)
    design = with_covariates(design, dataset, spec, rows, outcome)
    if outcome.task == "regression" and design.adjusts:
        # Else the differences between batches or subjects would drown what the predictors can explain.
        outcome = replace(outcome, y=less_block_medians(_less_covariates(outcome.y, design), design.blocks))
        order = np.argsort(outcome.y, kind="stable")
        rows, outcome, design = rows[order], outcome.of(order), design.of(order)
    settled = {
        "task": outcome.task,
        "classes": spec.classes or reference_first(outcome.classes) or None,
        "scaling": amounts.scaling if amounts else "none",
    }
    spec = spec.model_copy(update=settled)
    given = Samples(dataset, rows, lambda positions: predictors.candidates.read(columns[positions], rows))
    preparation = prepare(given, columns, amounts, outcome, design)
    numbers = np.flatnonzero(~predictors.many_levels[columns])
    with without_blas_threads():
        factors = spec.hidden_factors if is_loaded else 0
        design = with_hidden_factors(design, preparation.samples, numbers, outcome, factors)
    spec = spec.model_copy(update={"hidden_factors": design.hidden_factors})
    return Problem(dataset, rows, columns, outcome, design, predictors, left_out, warnings, spec, preparation)


def _less_covariates(y: Floats, design: Design) -> Floats:
    """A subject's replicates still share one outcome."""
    if len(design.terms) == 0:
        return y
    means = np.bincount(design.units, residuals(y, design.basis)) / np.bincount(design.units)
    left: Floats = means[design.units]
    return left


def _copies(order: Ints, places: Ints, predictors: Predictors, columns: Ints, rows: Ints) -> Ints:
    """The samples that repeat another in too many different values for chance."""
    repeats: Ints = order[1:][np.diff(places[order]) == 0]
    if len(repeats) == 0 or len(columns) < _VALUES_OF_A_COPY:
        return repeats[:0]
    values = np.sort(predictors.candidates.read(columns[: 100 * _VALUES_OF_A_COPY], rows[repeats]), axis=0)
    copies: Ints = repeats[(np.diff(values, axis=0) > 0).sum(axis=0) + 1 >= _VALUES_OF_A_COPY]
    return copies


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
