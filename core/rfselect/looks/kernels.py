"""The inner loops of the looks. They share one file, since numba notices a change only in a kernel's own."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from rfselect.forest.runtime.compiling import Emit, entry_point, kernel, operation, signed
from rfselect.forest.runtime.records import Array
from rfselect.forest.runtime.streams import advance, scaled, tree_state
from rfselect.forest.simd.lanes import filled, lane_sum, load, ones_in

OCTAVES = 24
"""Odds from 2^-24 to 2^24 have a grade of their own."""
STEPS_PER_OCTAVE = 512
_DROPPED_BITS = 14
_DOUBLES = 8
"""In one vector."""
_NEGLIGIBLE = 1e-9
_FIRST_STEP = (127 - OCTAVES) * STEPS_PER_OCTAVE
_LAST_STEP = 2 * OCTAVES * STEPS_PER_OCTAVE - 1


class Grading(NamedTuple):
    """How the direct looks grade the products of a column's contrasts with the outcome's. A row per look."""

    ranges: Array
    """The first and last-plus-one contrast of the column, and then of the outcome."""
    ceilings: Array
    """The greatest possible sum of squared products."""
    grades: Array
    """By step of the odds."""


@operation
def _float_bits(typing: Any, value: Any) -> tuple[Any, Emit]:
    """They rise with a positive number, by a fixed amount per octave, so they serve as its logarithm."""
    return types.int32(types.float32), lambda _, builder, __, values: builder.bitcast(
        values[0], ir.IntType(32)
    )


@kernel
def _dot(first: Array, second: Array) -> float:
    """Added up in the same order on any CPU."""
    sums, vectors = filled(load(first, 0), 0), len(first) // _DOUBLES
    for at in range(vectors):
        sums += load(first, at) * load(second, at)
    total: float = lane_sum(sums)
    for at in range(np.uint64(vectors * _DOUBLES), np.uint64(len(first))):
        total += first[at] * second[at]
    return total


@entry_point
def write_centred(values: Array, block_starts: Array, ones: Array, centred: Array) -> None:
    """Each row less the mean of its known values in each block."""
    for row in range(len(values)):
        for block in range(len(block_starts) - 1):
            start, stop = block_starts[block], block_starts[block + 1]
            own, target = values[row, start:stop], centred[row, start:stop]
            total, known = _dot(own, ones), len(own)
            if total != total:
                total, known = 0.0, 0
                for unit in range(len(own)):
                    is_known = own[unit] == own[unit]
                    total, known = total + (own[unit] if is_known else 0.0), known + is_known
            mean = total / known
            for unit in range(len(own)):
                target[unit] = own[unit] - mean


@entry_point
def orthonormalise(rows: Array, first: int) -> None:
    """Scale each column's contrasts to length 1, with Gram-Schmidt among those from `first` on.

    A missing value becomes 0, and so does a contrast of which nothing is left.
    """
    for column in range(len(rows)):
        for at in range(rows.shape[1]):
            own = rows[column, at]
            for unit in range(len(own)):
                own[unit] = own[unit] if own[unit] == own[unit] else 0.0
            before = squares = _dot(own, own)
            for earlier in range(first, at):
                other = rows[column, earlier]
                share = _dot(own, other)
                for unit in range(len(own)):
                    own[unit] -= share * other[unit]
            if at > first:
                squares = _dot(own, own)
            scale = 1 / np.sqrt(squares) if squares > _NEGLIGIBLE * before else 0.0
            for unit in range(len(own)):
                own[unit] *= scale


@entry_point
def write_tallies(ranks: Array, counts: Array, tallies: Array) -> None:
    """Per column: its different known values, its missing ones, and the count of its commonest value."""
    for column in range(len(ranks)):
        own, distinct, commonest = ranks[column], 0, 0
        for unit in range(len(own)):
            counts[own[unit]] += 1
        tallies[column, 1] = counts[0]
        for rank in range(len(counts)):
            distinct, commonest = distinct + (counts[rank] > 0), max(commonest, counts[rank])
            counts[rank] = 0
        tallies[column, 0], tallies[column, 2] = distinct - (tallies[column, 1] > 0), commonest


@entry_point
def write_shuffled(
    contrasts: Array, names: Array, block_starts: Array, seed: np.uint64, first: int, order: Array,
    shuffled: Array,
) -> None:  # fmt: skip
    """Row `r` becomes column `first + r`, counted round and round, in a new order within each block.

    That order depends on the seed, the column's number in `names` and the round alone.
    """
    for row in range(len(shuffled)):
        turn, column = divmod(first + row, len(contrasts))
        state = tree_state(tree_state(seed, names[column]), turn)
        for block in range(len(block_starts) - 1):
            start = np.uint32(block_starts[block])
            for unit in range(start, np.uint32(block_starts[block + 1])):
                state, bits = advance(state)
                other = np.uint32(start + scaled(bits, signed(unit - start + 1)))
                order[unit] = order[other]
                order[other] = unit
        for contrast in range(contrasts.shape[1]):
            source, target = contrasts[column, contrast], shuffled[row, contrast]
            for unit in range(len(order)):
                target[unit] = source[order[unit]]


@entry_point
def write_grades(
    products: Array, grading: Grading, priors: Array, least_factor: float, first: int, explained: Array,
    steps: Array, grades: Array,
) -> None:  # fmt: skip
    """Grade each draw by its best look. `products` is by row, contrast, outcome contrast and permutation.

    A look's statistic is odds = explained / unexplained. The first look is moderated: the column's share of
    `priors` joins its unexplained part, which grows by `least_factor` or more.
    """
    draws = products.shape[3]
    for row in range(len(products)):
        best = grades[row]
        for draw in range(draws):
            best[draw] = 0
        for look in range(len(grading.ranges)):
            for draw in range(draws):
                explained[draw] = 0
            for contrast in range(grading.ranges[look, 0], grading.ranges[look, 1]):
                for side in range(grading.ranges[look, 2], grading.ranges[look, 3]):
                    own = products[row, contrast, side]
                    for draw in range(draws):
                        explained[draw] += np.float32(own[draw]) * np.float32(own[draw])
            ceiling, table = np.float32(grading.ceilings[look]), grading.grades[look]
            prior = np.float32(priors[(first + row) % len(priors)] * ceiling if look == 0 else 0)
            floor = np.float32(least_factor if look == 0 else 0)
            for draw in range(draws):
                unexplained = max(ceiling - explained[draw], np.float32(1))
                odds = explained[draw] / max(unexplained + prior, unexplained * floor)
                steps[draw] = min(max((_float_bits(odds) >> _DROPPED_BITS) - _FIRST_STEP, 0), _LAST_STEP)
            for draw in range(draws):
                best[draw] = max(best[draw], table[steps[draw]])


@entry_point
def add_to_pool(grades: Array, observed: Array, most: int, margin: int, above: Array, pool: Array) -> None:
    """Pool the draws of each column in which over `most` reach the observed grade.

    `grades` is by round, column and permutation. For the other columns, `above` counts the draws that exceed
    the observed grade by `margin` or more. For those pooled it is -1.
    """
    for column in range(len(observed)):
        reach = exceed = 0
        for turn in range(len(grades)):
            own = grades[turn, column]
            for draw in range(len(own)):
                reach += own[draw] >= observed[column]
                exceed += own[draw] >= observed[column] + margin
        above[column] = -1 if reach > most else exceed
        for turn in range(len(grades) * (reach > most)):
            own = grades[turn, column]
            for draw in range(len(own)):
                pool[own[draw]] += 1


@entry_point
def find_partners(
    words: Array, case_words: int, means: Array, scales: Array, leads: tuple[int, int], least: float,
    both: Array, contrast: Array, best: Array, partner: Array,
) -> None:  # fmt: skip
    """Set each of `leads` against all later columns. Keep each column's best pair from `least` up.

    `words` holds the cases' bits and then the controls', by word and column. A pair's score is the square of
    (its correlation in the cases - that in the controls). By side, `means` is a column's count of ones over
    the square root of the side's size, and `scales` is 1 over the root of its sum of squares.
    """
    for lead in range(leads[0], leads[1]):
        later = words.shape[1] - lead - 1
        for at in range(later):
            contrast[at] = 0
        for side in range(2):
            for at in range(later):
                both[at] = 0
            for word in range(case_words * side, len(words) if side else case_words):
                own, others = words[word, lead], words[word, lead + 1 :]
                for at in range(later):
                    both[at] += ones_in(np.uint32(own & others[at]))
            mean, scale = means[side, lead], scales[side, lead] * np.float32(1 - 2 * side)
            other_means, other_scales = means[side, lead + 1 :], scales[side, lead + 1 :]
            for at in range(later):
                contrast[at] += (np.float32(both[at]) - mean * other_means[at]) * scale * other_scales[at]
        passing, bar = 0, np.float32(least)
        for at in range(later):
            passing += contrast[at] * contrast[at] >= bar
        for at in range(later * (passing > 0)):
            score, other = contrast[at] * contrast[at], lead + 1 + at
            if score >= bar and score > best[lead]:
                best[lead], partner[lead] = score, other
            if score >= bar and score > best[other]:
                best[other], partner[other] = score, lead
