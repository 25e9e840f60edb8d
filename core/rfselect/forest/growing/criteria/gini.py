"""Gini impurity, for classes.

A node of weight n has n_k in class k, and a cut puts n_left on its left, l_k of that in class k. With
G = 1 - sum_k (n_k / n)^2, the cut's gain is

    n G - n_left G_left - n_right G_right  =  sum_k excess_k^2 / (n n_left n_right),

where excess_k = n l_k - n_left n_k is n times what the left holds of the class beyond its share. A score
leaves out the factors that all cuts of the node share, and `gain_per_score` restores them.
"""

from typing import NamedTuple

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.growing.criteria.scanning import CHANNEL_WIDTH, Totals, channel_lanes, sides_product
from rfselect.forest.runtime.compiling import signed
from rfselect.forest.runtime.records import WEIGHT_BITS, Array, GrowthLimits, Record, Workspace
from rfselect.forest.runtime.streams import advance
from rfselect.forest.simd.lanes import Lanes, filled, floats, load_like, store, where
from rfselect.forest.simd.memory import cells_from

_CLASS_WEIGHT, _PRECISION, _LABEL = range(CHANNEL_WIDTH)
"""A class's channel: n_k; 1 / (n_k (n - n_k)), which standardises its excess; and its code in `y`."""
_TIE_BITS = 20
_MOST_IN_16_BITS = 362
"""Up to this weight a node's products fit the narrowest lanes, where they take half the time."""


class TwoClasses(NamedTuple):
    """Gini impurity."""

    y: Array
    second_from: int
    """The first sample of the second class."""


class Classes(NamedTuple):
    """Gini impurity, or with `standardised` the largest standardised two-sample statistic of any class."""

    y: Array
    standardised: bool


def summarise_two_classes(
    criterion: TwoClasses, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    """An entry's code is its class. A perfect cut scores n_1 n_2, and one by chance about n_1 n_2 / n."""
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    second = np.uint32(0)
    for row in range(search.rows):
        label, weight = signed(sample_of(entries[row]) >= criterion.second_from), weight_of(entries[row])
        payload[row] = (label << WEIGHT_BITS) | weight
        second = np.uint32(second + (weight & -label))
        if not limits.plain:
            cells_from(work.response, search.start)[row] = label
    first = search.weight - second
    tie_break = signed(node.seed >> np.uint64(63))
    node.value = 2 * second + tie_break > search.weight
    search.second, search.enough, search.gain_per_score = second, float(first) * second, 2 / search.weight
    search.chance = search.enough * search.gain_per_score / 2
    return True


def score_two_classes(
    criterion: TwoClasses, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    left_second: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    """excess_2^2 / (n_left n_right). The first class's excess is the same but for its sign."""
    left_second += where((code & 1) > 0, weight, 0)
    if totals.heaviest <= _MOST_IN_16_BITS:
        excess = floats(left_second * totals.whole - left * totals.second)
        sides = floats(sides_product(left, totals.whole))
    else:
        excess = floats(left_second) * floats(totals.whole) - floats(left) * floats(totals.second)
        sides = sides_product(floats(left), floats(totals.whole))
    return left_second, excess * excess / sides


def summarise_classes(
    criterion: Classes, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    """Only the classes in the node get a channel, and an entry's code is the number of its channel."""
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    channels = cells_from(work.channels, CHANNEL_WIDTH * search.start)
    code, class_weight, previous = -1, 0, -1.0
    for row in range(search.rows):
        label, weight = criterion.y[sample_of(entries[row])], weight_of(entries[row])
        is_new = signed(label != previous)
        # The mask starts the sum afresh at a new class, with no branch.
        code, class_weight, previous = code + is_new, (class_weight & (is_new - 1)) + weight, label
        payload[row] = (code << WEIGHT_BITS) | weight
        channels[CHANNEL_WIDTH * code + _CLASS_WEIGHT] = class_weight
        channels[CHANNEL_WIDTH * code + _LABEL] = label
        if not limits.plain:
            cells_from(work.response, search.start)[row] = code
    search.channels, search.gain_per_score, search.chance = code + 1, 1 / search.weight, 0
    state, heaviest = ~node.seed, 0.0
    for at in range(0, CHANNEL_WIDTH * search.channels, CHANNEL_WIDTH):
        own = channels[at + _CLASS_WEIGHT]
        own_times_rest = np.float64(own) * (search.weight - own)
        search.chance += own_times_rest * search.gain_per_score
        channels[at + _PRECISION] = 1 / max(1.0, own_times_rest)
        if limits.keeps_trees:
            # The node predicts its heaviest class. A random fraction breaks ties.
            state, bits = advance(state)
            untied = own + (bits >> np.uint64(64 - _TIE_BITS)) / (1 << _TIE_BITS)
            if untied > heaviest:
                node.value, heaviest = channels[at + _LABEL], untied
    search.enough = np.inf
    if search.channels == 2 and not criterion.standardised:
        search.enough = 2.0 * channels[_CLASS_WEIGHT] * channels[CHANNEL_WIDTH + _CLASS_WEIGHT]
    return True


def score_classes(
    criterion: Classes, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    unused: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    """sum_k excess_k^2, or standardised max_k excess_k^2 / (n_k (n - n_k)), over n_left n_right."""
    own_channel, added, n_left, n = floats(code), floats(weight), floats(left), floats(totals.whole)
    combined = filled(n_left, 0)
    for channel in range(totals.most_channels):
        left_of_class = load_like(work.tallies, channel, added) + where(own_channel == channel, added, 0)
        store(work.tallies, channel, left_of_class)
        excess = left_of_class * n - n_left * channel_lanes(channel, _CLASS_WEIGHT, added, work)
        if criterion.standardised:
            statistic = excess * excess * channel_lanes(channel, _PRECISION, added, work)
            combined = where(statistic > combined, statistic, combined)
        else:
            combined += excess * excess
    return unused, combined / sides_product(n_left, n)
