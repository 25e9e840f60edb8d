"""Effect sizes with 95% intervals, one variable at a time. Units are compared only within their block.

Each function takes a row per variable and a value per unit.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from rfselect.arrays import Floats, Ints
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.forest.ranks.midranks import ByRun, by_run, centred_midranks
from rfselect.forest.runtime.compiling import entry_point
from rfselect.forest.runtime.records import Array
from rfselect.looks.units import Units
from rfselect.problem.display import within_known

_Z = 1.959964
_MOST_STEPS, _SMALL_STEP, _LONGEST_STEP = 15, 1e-3, 1.0


class Interval(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


def ranks_within_blocks(ranks: Array, units: Units) -> Floats:
    """From dense ranks to midranks about each block's middle, with 0 where missing."""
    if units.n_blocks == 1:
        return centred_midranks(ranks)
    midranks = np.where(ranks > 0, centred_midranks(_block_after_block(ranks, units)), np.nan)
    return np.round(2 * np.nan_to_num(within_known(midranks, units.blocks))) / 2


def _block_after_block(ranks: Array, units: Units) -> Array:
    if units.n_blocks == 1:
        return ranks
    return dense_ranks(np.where(ranks > 0, ranks + units.blocks * (units.n + 1.0), np.nan))


def auc(ranks: Array, units: Units, reference: int, counted: ByRun | None) -> tuple[Interval, Ints]:
    """Of the class that stands out most from the rest, with that class. Of two, it is not the reference.

    Blocks have van Elteren's weights. The interval is Wilson's, with the variance of Wilcoxon's test.
    `counted` has the ranks by block and class, if they are at hand.
    """
    classes = units.outcome.y.astype(np.int64)
    starts = np.flatnonzero(np.diff(units.blocks * units.n * 2 + classes, prepend=-1))
    sizes, rank_sums, _ = counted or by_run(
        _block_after_block(ranks, units), np.append(starts, units.n), False
    )
    in_block, block_sums = (
        np.add.reduceat(each, np.searchsorted(starts, units.block_starts[:-1]), axis=1)[
            :, units.blocks[starts]
        ]
        for each in (sizes, rank_sums)
    )
    order = np.argsort(classes[starts], kind="stable")
    present, firsts = np.unique(classes[starts][order], return_index=True)

    def by_class(terms: Array) -> Floats:
        sums = np.zeros((len(terms), len(units.outcome.classes)))
        sums[:, present] = np.add.reduceat((terms / (in_block + 1))[:, order], firsts, axis=1)
        return sums

    sums = by_class(rank_sums - sizes * (block_sums / np.maximum(in_block, 1)))
    pairs = by_class(sizes * (in_block - sizes))
    marked = np.full(len(sums), 1 - reference)
    if sums.shape[1] > 2:
        marked = np.nan_to_num(_ratio(sums**2, pairs)).argmax(axis=1)
    own = np.arange(len(sums)), marked
    area = np.clip(0.5 + np.round(_ratio(sums[own], pairs[own]), 14), 0, 1)
    pull = _ratio(np.full(len(area), _Z**2 / 3), pairs[own])
    middle, half = area + pull / 2, np.sqrt(pull * area * (1 - area) + pull**2 / 4)
    low, high = (np.clip((middle + side * half) / (1 + pull), 0, 1) for side in (-1, 1))
    return Interval(area, np.minimum(low, area), np.maximum(high, area)), marked


def difference(values: Floats, marked: Ints, units: Units) -> Interval:
    """Of each variable's marked class from the rest, by least squares with a term for each block."""
    classes, own = np.unique(marked, return_inverse=True)
    flags = np.array(units.outcome.y == classes[:, None], np.float64)
    sides, centred = units.centred(flags), units.centred(values)
    spread, freedom = _dot(sides, sides)[own], np.full(len(values), units.freedom - 1)
    products, squares = _dot(sides[own] if len(sides) > 1 else sides, centred), _dot(centred, centred)
    if (gaps := np.isnan(squares)).any():
        sides, centred = (
            np.nan_to_num(each)
            for each in (units.centred(flags[own[gaps]] + 0 * values[gaps]), centred[gaps])
        )
        spread[gaps], products[gaps], squares[gaps] = (
            _dot(sides, sides),
            _dot(sides, centred),
            _dot(centred, centred),
        )
        known = np.add.reduceat(~np.isnan(values[gaps]), units.block_starts[:-1], axis=1, dtype=np.int64)
        freedom[gaps] = np.maximum(known - 1, 0).sum(axis=1) - 1 - len(units.terms)
    slope = _ratio(products, spread)
    error = np.sqrt(_ratio(np.maximum(squares - slope * products, 0), freedom * spread))
    distinct, places = np.unique(freedom, return_inverse=True)
    half = special.stdtrit(distinct, 0.975)[places] * error
    return Interval(slope, slope - half, slope + half)


def rank_correlation(ranks: Array, units: Units) -> Floats:
    """Spearman's with the outcome, over the units in which the variable is known."""
    centred, outcome = (ranks_within_blocks(own, units) for own in (ranks, dense_ranks(units.scores[None])))
    squares = (outcome**2).sum()
    if not ranks.all():
        known = ranks > 0
        sums, squares = (np.einsum("ij,j->i", known, powers) for powers in (outcome[0], outcome[0] ** 2))
        squares = np.maximum(squares - sums**2 / np.maximum(known.sum(axis=1), 1), 0)
    return _ratio(np.einsum("ij,j->i", centred, outcome[0]), np.sqrt(_dot(centred, centred) * squares))


def hazard_ratio(values: Floats, ranks: Array, units: Units) -> Interval:
    """Cox's, with a baseline for each block and Breslow's rule for ties. Null where it has no bound.

    It is per standard deviation or, for a variable of two values, of the higher against the lower.
    """
    order = np.lexsort((-units.outcome.y, units.blocks))
    times, blocks, events = (
        units.outcome.y[order],
        units.blocks[order],
        np.flatnonzero(units.outcome.event[order]),
    )
    ends = np.flatnonzero((np.diff(times, append=-1) != 0) | (np.diff(blocks, append=-1) != 0)) + 1
    last, first = ends[np.searchsorted(ends, events, "right")], units.block_starts[blocks[events]]
    known, centred = ranks[:, order] > 0, np.nan_to_num(units.centred(values)[:, order])
    step = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    plain = np.nan_to_num(within_known(values, units.blocks))
    deviation = np.sqrt(_ratio(_dot(plain, plain), known.sum(axis=1) - units.n_blocks))
    x = np.nan_to_num(centred / np.where((ranks.max(axis=1) == 2), step, deviation)[:, None])

    slope, information, open_ = np.zeros(len(x)), np.zeros(len(x)), np.arange(len(x))
    longest = np.full(len(x), _LONGEST_STEP)
    previous = np.zeros(len(x))
    for _ in range(_MOST_STEPS):
        own, (score, curvature) = x[open_], np.empty((2, len(open_)))
        risks = np.exp(np.clip(slope[open_, None] * own, -15, 15)) * known[open_]
        _write_cox_terms(own, risks, events, first, last, np.zeros((units.n + 1, 3)), score, curvature)
        information[open_], move = curvature, np.nan_to_num(_ratio(score, curvature))
        # Newton's steps swing about the answer where a variable has an outlier, so each turn halves them.
        longest[open_] = np.where(move * previous[open_] < 0, np.abs(previous[open_]) / 2, longest[open_])
        previous[open_] = np.clip(move, -longest[open_], longest[open_])
        slope[open_] += previous[open_]
        open_ = open_[np.abs(move) > _SMALL_STEP]
        if len(open_) == 0:
            break
    information[open_] = 0
    half = _Z / np.sqrt(np.where(information > 1e-3, information, np.nan))
    return Interval(np.exp(slope + 0 * half), np.exp(slope - half), np.exp(slope + half))


@entry_point
def _write_cox_terms(
    x: Floats, risks: Floats, events: Ints, first: Ints, last: Ints, sums: Floats, score: Floats,
    information: Floats,
) -> None:  # fmt: skip
    """Of the log partial likelihood. Units from `first` up to `last` are at risk at each event."""
    for row in range(len(x)):
        total = weighted = squares = 0.0
        for unit in range(x.shape[1]):
            risk, value = risks[row, unit], x[row, unit]
            total, weighted, squares = total + risk, weighted + risk * value, squares + risk * value * value
            sums[unit + 1, 0], sums[unit + 1, 1], sums[unit + 1, 2] = total, weighted, squares
        slope = curvature = 0.0
        for at in range(len(events)):
            event, start, stop = np.uint64(events[at]), np.uint64(first[at]), np.uint64(last[at])
            if risks[row, event] > 0:
                share = 1 / max(sums[stop, 0] - sums[start, 0], 1e-300)
                mean = (sums[stop, 1] - sums[start, 1]) * share
                slope += x[row, event] - mean
                curvature += (sums[stop, 2] - sums[start, 2]) * share - mean * mean
        score[row], information[row] = slope, curvature


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("cu,cu->c", first, second)
    return products


def _ratio(above: Floats, below: Array) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 1e-12)
    return ratio
