"""A forest's settings as numbers. Planning uses this, so it needs no compiler."""

import math
from typing import Protocol

import numpy as np

from rfselect.arrays import Ints
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome
from rfselect.spec import Forest


class Samples(Protocol):
    """What growth needs of a `Problem`, or of some of its samples."""

    @property
    def n(self) -> int: ...
    @property
    def outcome(self) -> Outcome: ...
    @property
    def design(self) -> Design: ...


def _share(proportion: float, count: int) -> float:
    """Rounded, so that 0.29 of 100 is 29 and not 28.999..."""
    return round(proportion * count, 6)


def mtry_for(forest: Forest, columns: int) -> int:
    if forest.mtry_prop is not None:
        return max(1, int(_share(forest.mtry_prop, columns)))
    return min(forest.mtry, columns) if isinstance(forest.mtry, int) else math.isqrt(columns)


def min_node_size_for(forest: Forest, samples: int) -> int:
    return forest.min_node_size or max(1, int(_share(forest.min_node_size_prop or 0, samples)))


def pools_for(forest: Forest, problem: Samples) -> Ints:
    """The pool that each subject is drawn from: its class if classes are balanced, or else the only one."""
    pools = np.zeros(problem.design.n_subjects, np.int64)
    if forest.balance:
        pools[problem.design.subjects] = problem.outcome.y
    return pools


def draws_for(forest: Forest, smallest_pool: int) -> int:
    """The subjects that a tree draws from each pool."""
    rounded = math.ceil if forest.kind == "cforest" else math.floor
    return max(1, rounded(_share(forest.sample_fraction or 1, smallest_pool)))


def bag_size(forest: Forest, problem: Samples) -> int:
    """About how many samples a tree draws, repeats counted."""
    sizes = (
        np.bincount(pools_for(forest, problem)).tolist() if forest.balance else [problem.design.n_subjects]
    )
    subjects = draws_for(forest, min(sizes)) * len(sizes)
    return subjects * problem.design.n_units // problem.design.n_subjects
