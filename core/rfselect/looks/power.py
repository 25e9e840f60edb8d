"""How `alpha` is shared among the looks, what they cost, and what a design can show.

Planning uses this, so it needs no compiler.
"""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np
from typing_extensions import TypedDict

from rfselect.arrays import Flags, Floats
from rfselect.looks.units import Units, is_continuous
from rfselect.problem.problem import Problem
from rfselect.threads import column_chunks

Evidence = Literal["shift", "shape", "forest", "pair"]
EVIDENCE: tuple[Evidence, ...] = get_args(Evidence)
"""The plainest first."""

SHAPE_WEIGHT = 0.06
"""Beside the better shift look's 1, within the direct looks' share."""
FOREST_SHARE, PAIR_SHARE = 0.04, 0.02

WORD_BITS = 32

_MOST_P_VALUE_BEYOND_SHIFTS = 1e-6
_PAIR_STEPS, _STEPS_BESIDE_WORDS, _STEP_SECONDS = 5e9, 4, 1.5e-10
"""The budget of the search for pairs. A pair takes a step per word of bits, and a few more."""
_MOST_CLASSES_PAIRED = 8
_SMALLEST_BLOCK_PAIRED = 8


class DetectableEffect(TypedDict):
    """What a lone, normally distributed marker needs, to be selected four times in five."""

    measure: Literal["standard_deviations", "correlation", "hazard_ratio"]
    """A shift between a class and the rest, a correlation with the outcome or its log-rank score, or a hazard
    ratio per standard deviation."""
    size: float
    """In that measure."""


class PairSearch(NamedTuple):
    splits: list[Flags]
    """The outcome in two: each class against the rest, or each block's upper half. Empty for no search."""
    leads: int
    """How many variables are paired with all others, for each split."""
    pairs: int
    seconds: float


def looks_beyond_shifts(units: Units) -> bool:
    """With fewer labellings than this, only a test of shifts has a chance, and it gets all of `alpha`."""
    return units.least_p_value <= _MOST_P_VALUE_BEYOND_SHIFTS


def draw_seconds(units: int, contrasts: int, sides: int) -> float:
    """Of one column under one permutation. It sets the number of draws, so it depends on nothing measured."""
    return 1e-9 * (3 + units * contrasts * (sides + 0.5) / 35)


def refining_seconds(problem: Problem) -> float:
    """What the direct looks may spend on more permutations than they need at the least."""
    return min(0.3, 0.02 + 2e-7 * problem.n * problem.p)


def direct_seconds(problem: Problem, units: Units, alpha: float) -> float:
    """With the permutations that a lone marker takes."""
    sides = max(1, len(problem.outcome.classes) - 1) if problem.outcome.task != "regression" else 3
    draws = problem.p * max(128, 10 / alpha)
    passes = 2e-8 * (1 + 2 * problem.design.adjusts) * problem.n * problem.p + 2e-9 * units.n * sides**2
    return passes + refining_seconds(problem) + draws * draw_seconds(units.n, 3, sides)


def plan_pair_search(units: Units, variables: int) -> PairSearch:
    outcome = units.outcome
    if outcome.classes:
        codes, sizes = np.unique(outcome.y, return_counts=True)
        largest = codes[np.argsort(-sizes, kind="stable")[: 1 if len(codes) == 2 else _MOST_CLASSES_PAIRED]]
        splits = [outcome.y == code for code in largest]
    else:
        splits = [np.concatenate([_upper_half(units.scores[block]) for block in units.each_block])]
    steps = units.n // WORD_BITS + 1 + _STEPS_BESIDE_WORDS
    affordable = _PAIR_STEPS / steps / len(splits)
    # The first L variables are in L * (variables - (L + 1) / 2) pairs.
    room = (variables - 0.5) ** 2 - 2 * affordable
    leads = variables - 1 if room <= 0.25 else max(1, int(variables - 0.5 - math.sqrt(room)))
    pairs = leads * (2 * variables - leads - 1) // 2
    sizes = np.diff(units.block_starts)
    usable = (sizes >= _SMALLEST_BLOCK_PAIRED)[units.blocks]
    splits = [split for split in splits if _best_case(split[usable]) * pairs * len(splits) < 0.05]
    if not splits or pairs == 0:
        return PairSearch([], 0, 0, 0.0)
    return PairSearch(splits, leads, pairs * len(splits), pairs * len(splits) * steps * _STEP_SECONDS)


def shows_nothing(problem: Problem, units: Units, alpha: float) -> bool:
    """Whether no effect, however large, could be selected.

    With too few labellings for a permutation test, only a measurement's size against its noise is evidence.
    """
    if units.least_p_value <= alpha:
        return False
    if units.residual_freedom < 1:
        return True
    numbers = np.flatnonzero(~problem.predictors.many_levels[problem.columns])
    for chunk in column_chunks(len(numbers), problem.n):
        values = np.sort(units.averaged(problem.read(numbers[chunk])), axis=1)
        if is_continuous(1 + (np.diff(values) > 0).sum(axis=1), (~np.isnan(values)).sum(axis=1)).any():
            return False
    return True


def _upper_half(scores: Floats) -> Flags:
    """Cut where it comes nearest to the middle."""
    above, from_on = scores > np.median(scores), scores >= np.median(scores)
    return above if abs(above.mean() - 0.5) <= abs(from_on.mean() - 0.5) else from_on


def _best_case(split: Flags) -> float:
    """About the exact test's p-value for a perfect exclusive-or."""
    rarer = min(int(split.sum()), int((~split).sum()))
    halves = len(split) // 2, rarer // 2
    return math.exp(
        2 * (math.lgamma(halves[1] + 1) + math.lgamma(halves[0] - halves[1] + 1) - math.lgamma(halves[0] + 1))
    )
