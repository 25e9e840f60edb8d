"""Fitting the steps that stand between the values as given and the values that are tested."""

from dataclasses import dataclass, field

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.problem.counts import Amounts
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome
from rfselect.problem.scaling import Scaling, fit_scaling
from rfselect.problem.steps import Samples, Step
from rfselect.problem.thinning import shares_to_keep, thinned


@dataclass(frozen=True, eq=False)
class Preparation:
    samples: Samples
    """Those that the steps were fitted on, prepared. Unlike new samples, they may have been thinned."""
    unscaled: Samples
    """The same before any step, so that a zero is still a zero."""
    steps: tuple[Step, ...] = ()
    size_factors: Floats = field(default_factory=lambda: np.ones(0))
    """Per sample, where there is scaling."""
    shares_kept: Floats = field(default_factory=lambda: np.ones(0))
    """Of each sample's counts, where there is scaling."""

    @property
    def scaling(self) -> Scaling | None:
        return next((step for step in self.steps if isinstance(step, Scaling)), None)


def prepare(
    given: Samples, columns: Ints, amounts: Amounts | None, outcome: Outcome, design: Design
) -> Preparation:
    """`columns` are the candidates that the positions stand for."""
    if amounts is None:
        return Preparation(given, given)
    scaled, one_count = np.isin(columns, amounts.columns), amounts.one_count[given.rows]
    step = fit_scaling(given, scaled, outcome, amounts.scaling == "depth")
    factors, shares = step.size_factors(given), np.ones(len(given.rows))
    if not np.isnan(one_count).any():
        shares = shares_to_keep(factors / one_count, outcome, design.blocks)
    kept = thinned(given, scaled, shares, one_count) if (shares < 1).any() else given
    return Preparation(step.with_factors(kept, factors), kept, (step,), factors, shares)
