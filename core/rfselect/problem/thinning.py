"""Binomial thinning, as far as sequencing depth follows the outcome.

Scaling cannot make zeros and small counts comparable: a deeper sample has fewer zeros, which tests see.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Flags, Floats, Ints
from rfselect.problem.outcome import Outcome
from rfselect.problem.projection import within
from rfselect.problem.steps import Samples

_SHIFT_LEVEL, _SPREAD_LEVEL = 0.2, 0.02
"""The p-values below which the location, and the spread, are taken to follow the outcome."""
_NEGLIGIBLE = 0.5
"""Of a difference in logarithms times the root of the number of samples."""
_FEWEST_FOR_QUANTILES = 10
_MOST_INVERTED = 12.0


def shares_to_keep(amounts: Floats, outcome: Outcome, blocks: Ints) -> Floats:
    """How much of each sample's amount to keep, so that within blocks the amounts do not follow the outcome.

    Each class comes down, quantile by quantile, to the lowest. The ends of a class are left out of that,
    and a small class is matched by its median, so one failed library sets nothing for the others.
    """
    blocks = np.unique(blocks, return_inverse=True)[1]
    logs, sides = np.log(amounts), within(outcome.sides, blocks)
    fit = np.linalg.pinv(sides.T)
    centred = within(logs[None], blocks)[0]
    for _ in range(3):
        fitted = (fit @ centred) @ sides
        limit = 4 * np.median(np.abs(centred - fitted))
        centred = within((fitted + np.clip(centred - fitted, -limit, limit))[None], blocks)[0]
    spread = within(np.abs(centred)[None], blocks)[0]
    if not (_follows(centred, sides, blocks, _SHIFT_LEVEL) or _follows(spread, sides, blocks, _SPREAD_LEVEL)):
        return np.ones(len(logs))
    trend = (fit @ centred) @ outcome.sides
    free = trend + within((logs - trend)[None], blocks)[0] if blocks.any() else logs
    if outcome.classes:
        groups, excess = outcome.y.astype(np.int64), np.zeros(len(logs))
    else:
        thirds = 3 if len(logs) >= 3 * _FEWEST_FOR_QUANTILES else 1
        groups, excess = ((outcome.sides[0] + 0.5) * thirds).astype(np.int64), trend - trend.min()
    excess += _over_lowest(free - excess, groups)
    shares: Floats = np.exp(-np.round(excess, 6))
    return shares if excess.max() * np.sqrt(len(logs)) > _NEGLIGIBLE else np.ones(len(logs))


def thinned(samples: Samples, scaled: Flags, shares: Floats, one_count: Floats) -> Samples:
    """Each count is kept with its sample's share, and the rest is scaled up to stand for the whole.

    `one_count` is the value of one count in each sample. A cell's draw depends only on its place.
    """
    at = np.flatnonzero(shares < 1)

    def thin(values: Floats, positions: Ints) -> Floats:
        own = np.ix_(np.flatnonzero(scaled[positions]), at)
        counts, cells = values[own] / one_count[at], positions[scaled[positions], None] * len(shares) + at
        seen = counts > 0
        whole, share = np.floor(counts[seen] + 1e-6), np.broadcast_to(shares[at], counts.shape)[seen]
        rest = np.where(counts[seen] - whole > 1e-6, counts[seen] - whole, 0)
        first, second = _uniforms(cells[seen])
        counts[seen] = _binomial(whole, share, first, second) + rest * (second < share)
        values[own] = counts * (one_count / shares)[at]
        return values

    return samples.changed(thin)


def _follows(centred: Floats, sides: Floats, blocks: Ints, level: float) -> bool:
    """A score test of each side, with Bonferroni's correction."""
    lengths = np.linalg.norm(sides, axis=1) * np.linalg.norm(centred)
    correlation = np.abs(sides @ centred / np.maximum(lengths, 1e-9)).max()
    tests = len(sides) if len(sides) > 2 else 1
    freedom = len(blocks) - len(np.unique(blocks))
    return bool(correlation * np.sqrt(freedom) > NormalDist().inv_cdf(1 - level / 2 / tests))


def _over_lowest(values: Floats, groups: Ints) -> Floats:
    """How far each sample's group lies above the lowest group, at the quantile that the sample has in it."""
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    end = 0.1 if min(map(len, members)) >= _FEWEST_FOR_QUANTILES else 0.5
    grid = np.linspace(end + end / 2 * (end < 0.5), 1 - end, 16)
    quantiles = np.array([np.quantile(values[own], grid) for own in members])
    excess = np.empty(len(values))
    for own, above in zip(members, quantiles - quantiles.min(axis=0), strict=True):
        places = np.argsort(np.argsort(values[own], kind="stable"))
        excess[own] = np.interp((places + 0.5) / len(own), grid, above)
    return excess


def _uniforms(cells: Ints) -> tuple[Floats, Floats]:
    """Two numbers between 0 and 1 for each cell, by SplitMix64."""
    bits: NDArray[np.uint64] = (cells + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return ((bits >> np.uint64(32)) + 0.5) / 2**32, ((bits & np.uint64(2**32 - 1)) + 0.5) / 2**32


def _binomial(trials: Floats, share: Floats, first: Floats, second: Floats) -> Floats:
    """By inversion for few successes or failures, and else by the normal law with a correction for skew."""
    rarer = np.minimum(share, 1 - share)
    mean = trials * rarer
    normal = np.sqrt(-2 * np.log(first)) * np.cos(2 * np.pi * second)
    drawn = np.rint(mean + np.sqrt(mean * (1 - rarer)) * normal + (1 - 2 * rarer) * (normal**2 - 1) / 6)
    at = np.flatnonzero(mean <= _MOST_INVERTED)
    mass, left, count = (1 - rarer[at]) ** trials[at], first[at], 0
    while len(at):
        drawn[at] = count
        further = (left > mass) & (count < trials[at]) & (mass > 0)
        at, left, mass = at[further], (left - mass)[further], mass[further]
        mass *= (trials[at] - count) / (count + 1) * rarer[at] / (1 - rarer[at])
        count += 1
    drawn = np.clip(drawn, 0, trials)
    kept: Floats = np.where(share > 0.5, trials - drawn, drawn)
    return kept
