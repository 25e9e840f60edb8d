"""The look for pairs: every pair of columns, split at their medians, is screened on bits."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from rfselect.arrays import Flags, Floats, Ints
from rfselect.forest.runtime.records import Array
from rfselect.looks.interaction import beyond_additive_p_value, exact_p_value
from rfselect.looks.kernels import find_partners
from rfselect.looks.power import PAIR_SHARE, WORD_BITS, PairSearch
from rfselect.looks.survey import Survey, View
from rfselect.parts import Control
from rfselect.threads import ordered_map

_MOST_TESTED = 500
_SCREEN_SLACK = 20
"""The screen's p-values are rough, so it passes pairs that miss the bar by this factor."""
_WORDS_AT_ONCE = 50_000_000


class Pairs(NamedTuple):
    variables: Ints
    """A row per pair that was tested, the most significant first."""
    q_value: Floats
    """Bonferroni's, over all pairs searched, so that it holds for any part of the list."""
    p_value: Floats
    """Per variable: that of its best pair, times the pairs searched that it is in."""
    leads: Ints
    """The variables that were paired with all others, unless all were."""


def look_for_pairs(view: View, survey: Survey, search: PairSearch, alpha: float, control: Control) -> Pairs:
    count, units = len(survey.halves), view.units
    p_value, partners, leads = np.ones(count), np.full(count, search.leads * len(search.splits)), []
    if not search.splits:
        return Pairs(np.empty((0, 2), np.int64), np.empty(0), p_value, np.empty(0, np.int64))
    bar = min(1.0, max(alpha * PAIR_SHARE / count, alpha / search.pairs))
    passed: list[tuple[float, int, int, int]] = []
    for at, cases in enumerate(search.splits):
        order, scores, partner = screen(
            survey.halves, cases, search.leads, min(0.5, bar * _SCREEN_SLACK), control
        )
        partners[order[: search.leads]] += count - 1 - search.leads
        leads.append(order[: search.leads])
        for column in np.flatnonzero(scores).tolist():
            first, second = sorted((int(order[column]), int(order[partner[column]])))
            passed.append((-float(scores[column]), first, second, at))
    tested: dict[tuple[int, int], float] = {}
    for _, first, second, at in sorted(set(passed))[:_MOST_TESTED]:
        halves = np.unpackbits(survey.halves[[first, second]], axis=1, count=units.n)
        found = exact_p_value(halves, search.splits[at], units)
        if found <= bar:
            ranks = view.ranked(np.array([first, second]))
            found = max(found, beyond_additive_p_value(ranks, halves, search.splits[at], units))
            tested[first, second] = min(found, tested.get((first, second), 1.0))
        control.on_progress(1.0)
    ordered = sorted(tested, key=tested.__getitem__)
    variables, found_p = np.array(ordered, np.int64).reshape(-1, 2), np.array([tested[at] for at in ordered])
    np.minimum.at(p_value, variables, found_p[:, None] * partners[variables])
    named = np.unique(leads) if search.leads < count - 1 else np.empty(0, np.int64)
    return Pairs(variables, np.minimum(1, found_p * search.pairs), p_value, named)


def screen(
    halves: Array, cases: Flags, leads: int, bar: float, control: Control
) -> tuple[Ints, Floats, Ints]:
    """An order of the columns that starts with the leads, and in it each one's best z² and partner."""
    count, sizes = len(halves), np.array([cases.sum(), (~cases).sum()])
    by_side = [_words(halves, side) for side in (cases, ~cases)]
    ones = np.array([np.bitwise_count(words).sum(axis=0) for words in by_side], np.float64)
    shares, overall = ones / sizes[:, None], ones.sum(axis=0) / len(cases)
    # The exact test is conditional on these margins, so choosing the leads by them cannot bias it.
    marginal = (shares[0] - shares[1]) ** 2 / np.maximum(overall * (1 - overall), 1e-12)
    order = np.argsort(-marginal, kind="stable")
    words = np.ascontiguousarray(np.concatenate(by_side)[:, order])
    squares = ones * (1 - shares)
    scales = np.divide(1, np.sqrt(squares), out=np.zeros(squares.shape), where=squares > 0)
    means, scales = (
        np.ascontiguousarray(a[:, order], np.float32) for a in (ones / np.sqrt(sizes[:, None]), scales)
    )
    variance = float((1 / sizes).sum())
    least = float(special.ndtri(bar / 2)) ** 2 * variance

    def of_leads(own: tuple[int, int]) -> tuple[Array, Array]:
        best, partner = np.zeros(count, np.float32), np.zeros(count, np.int64)
        scratch = np.empty(count, np.uint32), np.empty(count, np.float32)
        find_partners(words, len(by_side[0]), means, scales, own, least, *scratch, best, partner)
        return best, partner

    step = math.ceil(_WORDS_AT_ONCE / words.size)
    best, partner = np.zeros(count), np.zeros(count, np.int64)
    batches = [(start, min(start + step, leads)) for start in range(0, leads, step)]
    for own_best, own_partner in ordered_map(of_leads, batches, control.threads):
        better = own_best > best
        best[better], partner[better] = own_best[better], own_partner[better]
        control.on_progress(1.0)
    return order, best / variance, partner


def _words(halves: Array, side: Flags) -> Array:
    """The bits of one side's units, by word and column."""
    packed = np.zeros((len(halves), -(-int(side.sum()) // WORD_BITS) * WORD_BITS // 8), np.uint8)
    step = max(1, (1 << 20) // len(side))
    for start in range(0, len(halves), step):
        bits = np.unpackbits(halves[start : start + step], axis=1, count=len(side))
        own = np.packbits(np.compress(side, bits, axis=1), axis=1)
        packed[start : start + step, : own.shape[1]] = own
    return packed.view(np.uint32).T
