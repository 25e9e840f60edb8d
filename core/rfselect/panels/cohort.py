"""Samples in memory, ready to learn from."""

from dataclasses import dataclass, replace

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Cohort:
    values: Floats
    """A row per variable. A category's values are positions among its levels."""
    categorical: Flags
    outcome: Outcome
    design: Design

    @property
    def n(self) -> int:
        return len(self.outcome.y)

    @property
    def p(self) -> int:
        return len(self.values)

    def of(self, rows: Ints) -> "Cohort":
        values = self.values.take(rows, axis=1)
        return Cohort(values, self.categorical, self.outcome.of(rows), design_of(self.design, rows))

    def only(self, variables: Ints) -> "Cohort":
        return replace(self, values=self.values[variables], categorical=self.categorical[variables])

    def beside(self, other: "Cohort") -> "Cohort":
        """With the variables of `other`, which has the same samples, after its own."""
        if not other.p:
            return self
        categorical = np.append(self.categorical, other.categorical)
        return replace(self, values=np.vstack([self.values, other.values]), categorical=categorical)


def design_of(design: Design, rows: Ints) -> Design:
    """Of some samples, numbered afresh."""
    names = ("subjects", "units", "strata", "blocks")
    codes = {name: _renumbered(getattr(design, name)[rows]) for name in names}
    return replace(design.of(rows), **codes)  # type: ignore[arg-type]


def _renumbered(codes: Ints) -> Ints:
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def class_shares(outcome: Outcome) -> Floats:
    """A class that these samples lack still gets a little."""
    sizes = np.maximum(outcome.class_sizes, 0.5)
    shares: Floats = sizes / sizes.sum()
    return shares
