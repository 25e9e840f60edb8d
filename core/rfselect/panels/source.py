"""A problem's samples, prepared by steps that were fitted on the training part alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.panels.cohort import Cohort, design_of
from rfselect.problem.counts import Amounts, find_amounts
from rfselect.problem.design import make_design
from rfselect.problem.outcome import recoded
from rfselect.problem.preparation import prepare
from rfselect.problem.problem import Problem
from rfselect.problem.samples import stratum_codes, subject_codes
from rfselect.problem.scaling import Scaling
from rfselect.problem.steps import Samples

_VALUES_PER_BEND, _MOST_BENDS = 20, 3


@dataclass(frozen=True, eq=False)
class Split:
    seen: Cohort
    covariates: Cohort
    """Of the same samples."""
    unseen: Floats
    unseen_covariates: Floats
    scaling: Scaling | None


class Source:
    """It takes the problem's samples and columns, but nothing that was fitted to all their outcomes."""

    def __init__(self, problem: Problem) -> None:
        dataset, spec, rows, outcome = problem.dataset, problem.spec, problem.rows, problem.outcome
        if outcome.task == "regression":
            # The problem's may be centred within batches, which a new sample cannot be.
            assert isinstance(spec.outcome, str)
            outcome = replace(outcome, y=dataset.column(spec.outcome).values[rows])
        elif spec.classes:
            codes = recoded(outcome.y.astype(np.int64), outcome.classes, spec.classes)
            outcome = replace(outcome, y=codes, classes=spec.classes)
        self.problem, self.outcome = problem, outcome
        strata, groups = stratum_codes(dataset, spec, rows), subject_codes(dataset, spec, rows)
        self.design = make_design(outcome, strata, groups, [dataset.sample_labels[row] for row in rows], [])
        self._categorical = problem.predictors.categorical[problem.columns]

    def levels(self, position: int) -> list[str] | None:
        """What a category's values are positions in."""
        problem = self.problem
        if self._categorical[position]:
            return self._as_levels(problem.names[position])[1]
        ordered = problem.predictors.levels.get(int(problem.columns[position]))
        return None if ordered is None else list(ordered)

    def split(self, training: Flags) -> Split:
        rows, others = np.flatnonzero(training), np.flatnonzero(~training)
        outcome, design, every = (
            self.outcome.of(rows),
            design_of(self.design, rows),
            np.arange(self.problem.p),
        )
        fitted = prepare(self._samples(rows), self.problem.columns, self._amounts, outcome, design)
        seen = Cohort(fitted.samples.read(every), self._categorical, outcome, design)
        unseen = np.empty((seen.p, 0))
        if len(others):
            unseen = self._samples(others).after(fitted.steps).read(every)
        values, categorical = self._covariates(rows)
        covariates = Cohort(values[:, rows], categorical, outcome, design)
        return Split(seen, covariates, unseen, values[:, others], fitted.scaling)

    def _samples(self, rows: Ints) -> Samples:
        values = self.given.take(rows, axis=1)
        return Samples(self.problem.dataset, self.problem.rows[rows], values.__getitem__)

    @cached_property
    def _amounts(self) -> Amounts | None:
        return find_amounts(self.problem.predictors, self.problem.rows, self.problem.spec)

    @cached_property
    def given(self) -> Floats:
        """A row per variable, not yet scaled."""
        values = self.problem.read_given(np.arange(self.problem.p))
        for at in np.flatnonzero(self._categorical):
            values[at] = self._as_levels(self.problem.names[at])[0]
        return values

    def _as_levels(self, name: str) -> tuple[Floats, list[str]]:
        """Only the levels that the analysed samples have."""
        column = self.problem.dataset.column(name)
        codes, labels = replace(column, values=column.values[self.problem.rows]).as_levels()
        return np.where(codes < 0, np.nan, codes), labels

    def _covariates(self, training: Ints) -> tuple[Floats, Flags]:
        """Of all samples. A number's effect may bend, or a panel could seem to add by supplying the bend."""
        problem, rows, categorical = self.problem, [], []
        for name in sorted(set(problem.spec.covariates)):
            column = problem.dataset.column(name)
            is_category = column.levels is not None or name in problem.spec.categorical
            values = self._as_levels(name)[0] if is_category else column.values[problem.rows]
            bends = (
                0 if is_category else min(_MOST_BENDS, len(np.unique(values[training])) // _VALUES_PER_BEND)
            )
            knots = np.nanquantile(values[training], np.arange(1, bends + 1) / (bends + 1))
            rows += [values, *(np.minimum(values - knot, 0) for knot in knots)]
            categorical += [is_category, *[False] * bends]
        return np.array(rows).reshape(-1, problem.n), np.array(categorical, bool)
