"""Values as tables and plots show them: in the data's own units, and adjusted as the analysis was."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.problem.problem import Problem
from rfselect.problem.projection import basis_of, residuals, within

_FEWEST_AMOUNTS, _SPAN_OF_AMOUNTS = 20, 20
_LOG2_FORMATS = ("olink_wide", "olink_long")


@dataclass(frozen=True, eq=False)
class Display:
    problem: Problem

    @cached_property
    def labelled(self) -> Flags:
        """Per predictor, whether its values stand for labels."""
        predictors, columns = self.problem.predictors, self.problem.columns
        return predictors.categorical[columns] | np.isin(columns, list(predictors.levels))

    @cached_property
    def scaled(self) -> Flags:
        scaling = self.problem.preparation.scaling
        return scaling.scaled if scaling else np.zeros(self.problem.p, bool)

    @cached_property
    def amounts(self) -> Flags:
        """Those for which a ratio makes sense. Unscaled amounts differ in size as logarithms never do."""
        problem = self.problem
        if self.scaled.any():
            return self.scaled
        own = ~self.labelled & (problem.predictors.least[problem.columns] >= 0)
        if own.sum() < max(_FEWEST_AMOUNTS, 0.95 * (~self.labelled).sum()) or self.are_log2:
            return self.scaled
        low, high = np.quantile(problem.predictors.greatest[problem.columns[own]], [0.1, 0.9])
        spread: Flags = own & (high > _SPAN_OF_AMOUNTS * low)
        return spread

    @cached_property
    def are_log2(self) -> bool:
        reading = self.problem.dataset.reading
        return reading is not None and reading.format in _LOG2_FORMATS

    @cached_property
    def levels(self) -> Ints | None:
        """Each sample's batch, subject or block, where samples are compared only within these."""
        design = self.problem.design
        return None if not design.adjusts else design.strata if design.spans_strata else design.blocks

    @property
    def adjusts(self) -> bool:
        return self.levels is not None or bool(self.problem.preparation.steps)

    def logged(self, values: Floats, positions: Ints) -> Floats:
        """Prepared values, with amounts as log2. Where there are zeros, half the least amount is added."""
        own = self.amounts[positions] & ~self.scaled[positions]
        if not own.any():
            return values
        values, amounts = values.copy(), np.maximum(values[own], 0)
        least = amounts.min(axis=1, where=amounts > 0, initial=np.inf, keepdims=True)
        offset = np.where((amounts == 0).any(axis=1, keepdims=True), np.minimum(least, 1e300) / 2, 0)
        values[own] = np.log2(amounts + offset)
        return values

    def adjusted(self, values: Floats, positions: Ints) -> Floats:
        """From prepared values to the data's own units."""
        return self.unscaled(self.levelled(values, positions), positions)

    def unscaled(self, values: Floats, positions: Ints) -> Floats:
        scaling = self.problem.preparation.scaling
        return scaling.unlogged(values, positions) if scaling else values

    def levelled(self, values: Floats, positions: Ints) -> Floats:
        """Less the effects of batches and covariates, fitted beside the outcome as by removeBatchEffect."""
        if self.levels is None:
            return values
        (sides, fit, basis), own = self._fit, ~self.labelled[positions]
        rest = values - _fitted(within_known(values, self.levels), fit, sides)
        centred = within_known(rest, self.levels)
        nuisance = within_known(rest, 0 * self.levels) - centred + _fitted(centred, basis, basis)
        return np.where(own[:, None], values - nuisance, values)

    @cached_property
    def _fit(self) -> tuple[Floats, Floats, Floats]:
        assert self.levels is not None
        sides, basis = self.problem.outcome.sides, basis_of(self.problem.design.terms, self.levels)
        fit = np.linalg.pinv(residuals(within(sides, self.levels), basis).T, 1e-9)
        return sides, np.asarray(fit, np.float64), basis


def _fitted(rows: Floats, weights: Floats, terms: Floats) -> Floats:
    """Not by a matrix product, which rounds a row differently according to its place among the others."""
    slopes = np.einsum("cs,ks->ck", np.where(np.isnan(rows), 0, rows), weights)
    fitted: Floats = np.einsum("ck,ks->cs", slopes, terms)
    return fitted


def within_known(rows: Floats, blocks: Ints) -> Floats:
    """Each row less the mean of its known values in each block."""
    if (known := ~np.isnan(rows)).all():
        return within(rows, blocks)
    sums, shares = (each - within(each, blocks) for each in (np.nan_to_num(rows), known.astype(np.float64)))
    centred: Floats = rows - sums / np.maximum(shares, 1e-12)
    return centred
