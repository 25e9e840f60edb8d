"""What differs between outcomes: how a node is summed up, and how a cut is scored.

Scores are compared in single precision. A node's entries are in order of their outcome, so each class and
each event time is one run of them.
"""

from typing import Any, NamedTuple

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.runtime.compiling import by_first_type, inlined, signed
from rfselect.forest.runtime.records import NO_SCORE, WEIGHT_BITS, Array, GrowthLimits, Record, Workspace
from rfselect.forest.runtime.streams import advance
from rfselect.forest.simd.lanes import Lanes, fill_from, filled, floats, load, load_like, store, where
from rfselect.forest.simd.memory import cells_from, lane_count

Criterion = Any

CHANNEL_WIDTH = 3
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


class Numbers(NamedTuple):
    """Variance."""

    y: Array


class Times(NamedTuple):
    """The log-rank statistic."""

    y: Array
    event: Array
    later_events: Array
    """Per sample, how many of the data's distinct event times are at or after its time."""


class Totals(NamedTuple):
    """Of each lane's node."""

    whole: Lanes
    second: Lanes
    heaviest: int
    most_channels: int


def _summarise_two_classes(
    criterion: TwoClasses, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    second = np.uint32(0)
    for row in range(search.rows):
        label, weight = signed(sample_of(entries[row]) >= criterion.second_from), weight_of(entries[row])
        payload[row] = (label << WEIGHT_BITS) | weight
        second = np.uint32(second + (weight & -label))
        if not limits.plain:
            cells_from(work.response, search.start)[row] = label
    first = search.weight - second
    node.value = 2 * second + signed(node.seed >> np.uint64(63)) > search.weight
    search.second, search.enough, search.gain_per_score = second, float(first) * second, 2 / search.weight
    search.chance = search.enough * search.gain_per_score / 2
    return True


def _score_two_classes(
    criterion: TwoClasses, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    carried: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    carried += where((code & 1) > 0, weight, 0)
    if totals.heaviest <= _MOST_IN_16_BITS:
        excess = floats(carried * totals.whole - left * totals.second)
        spread = floats(_spread_of(left, totals.whole))
    else:
        excess = floats(carried) * floats(totals.whole) - floats(left) * floats(totals.second)
        spread = _spread_of(floats(left), floats(totals.whole))
    return carried, excess * excess / spread


def _summarise_classes(
    criterion: Classes, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    channels, present, total = cells_from(work.channels, CHANNEL_WIDTH * search.start), -1, 0
    previous = -1.0
    for row in range(search.rows):
        label, weight = criterion.y[sample_of(entries[row])], weight_of(entries[row])
        is_new = signed(label != previous)
        present, total, previous = present + is_new, (total & (is_new - 1)) + weight, label
        payload[row] = (present << WEIGHT_BITS) | weight
        channels[CHANNEL_WIDTH * present], channels[CHANNEL_WIDTH * present + 2] = total, label
        if not limits.plain:
            cells_from(work.response, search.start)[row] = present
    search.channels, search.gain_per_score, search.chance, most = present + 1, 1 / search.weight, 0, 0.0
    state = ~node.seed
    for at in range(0, CHANNEL_WIDTH * search.channels, CHANNEL_WIDTH):
        spread = np.float64(channels[at]) * (search.weight - channels[at])
        search.chance += spread * search.gain_per_score
        channels[at + 1] = 1 / max(1.0, spread)
        if limits.keeps_trees:
            state, bits = advance(state)
            untied = channels[at] + (bits >> np.uint64(44)) / 2**20
            node.value, most = (channels[at + 2], untied) if untied > most else (node.value, most)
    two_and_gini = search.channels == 2 and not criterion.standardised
    search.enough = 2.0 * channels[0] * channels[CHANNEL_WIDTH] if two_and_gini else np.inf
    return True


def _score_classes(
    criterion: Classes, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    carried: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    label, added, moved, whole = floats(code), floats(weight), floats(left), floats(totals.whole)
    combined = filled(moved, 0)
    for channel in range(totals.most_channels):
        tally = load_like(work.tallies, channel, added) + where(label == channel, added, 0)
        store(work.tallies, channel, tally)
        excess = tally * whole - moved * _channel(channel, 0, added, work)
        if criterion.standardised:
            statistic = excess * excess * _channel(channel, 1, added, work)
            combined = where(statistic > combined, statistic, combined)
        else:
            combined += excess * excess
    return carried, combined / _spread_of(moved, whole)


def _summarise_numbers(
    criterion: Numbers, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    """Residuals go into the keys as integers that sum to exactly 0, so equal splits tie exactly."""
    y, entries = criterion.y, cells_from(work.entries, search.start)
    origin, mean = y[sample_of(entries[0])], 0.0
    for row in range(search.rows):
        mean += weight_of(entries[row]) * (y[sample_of(entries[row])] - origin)
    mean /= search.weight
    node.value = origin + mean
    largest, absolute = 0.0, 0.0
    for row in range(search.rows if search.weight > limits.min_node_size else 0):
        size = abs(weight_of(entries[row]) * (y[sample_of(entries[row])] - origin - mean))
        largest, absolute = max(largest, size), absolute + size
    if largest == 0:
        return False
    offset, payload = _residual_offset(limits), cells_from(work.payload, search.start)
    scale = min((offset - 2) / largest, 2.0**31 / absolute)
    running, rounded, squares = 0.0, 0, 0.0
    for row in range(search.rows):
        value, weight = y[sample_of(entries[row])], weight_of(entries[row])
        running += weight * (value - origin - mean) * scale
        residual = int(np.rint(running)) - rounded
        rounded += residual
        squares += residual * residual
        payload[row] = ((residual + offset) << WEIGHT_BITS) | weight
        if not limits.plain:
            cells_from(work.response, search.start)[row] = value
    search.gain_per_score, search.enough = search.weight / (scale * scale), np.inf
    search.chance = squares / search.weight**2
    return True


def _score_numbers(
    criterion: Numbers, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    carried: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    carried += code - _residual_offset(limits)
    excess = floats(carried)
    return carried, excess * excess / _spread_of(floats(left), floats(totals.whole))


@inlined
def _residual_offset(limits: GrowthLimits) -> int:
    """What is added to residuals to make them positive."""
    return 1 << (min(limits.rank_shift - WEIGHT_BITS, 24) - 1)


def _summarise_times(
    criterion: Times, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    """The node predicts its Nelson-Aalen cumulative hazard, summed over the data's event times."""
    entries, payload = cells_from(work.entries, search.start), cells_from(work.payload, search.start)
    times, row, at_risk, cumulative, risk = 0, 0, float(search.weight), 0.0, 0.0
    while row < search.rows:
        first, earliest, tied, events = row, sample_of(entries[row]), 0, 0
        while row < search.rows and criterion.y[sample_of(entries[row])] == criterion.y[earliest]:
            tied += weight_of(entries[row])
            events += weight_of(entries[row]) * criterion.event[sample_of(entries[row])]
            row += 1
        if events:
            hazard = events / at_risk
            channel = cells_from(work.channels, CHANNEL_WIDTH * (search.start + times))
            channel[0], channel[1] = at_risk, hazard
            channel[2] = hazard * (1 - hazard) / max(1.0, at_risk - 1)
            times += 1
            cumulative += hazard
            risk += hazard * criterion.later_events[earliest]
        for at in range(first, row):
            event = signed(criterion.event[sample_of(entries[at])])
            payload[at] = ((2 * times + event) << WEIGHT_BITS) | weight_of(entries[at])
            if not limits.plain:
                cells_from(work.response, search.start)[at] = event - cumulative
        at_risk -= tied
    node.value = risk
    search.channels, search.gain_per_score, search.enough, search.chance = times, 1, np.inf, 1
    return times > 0


def _score_times(
    criterion: Times, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    carried: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    carried += where((code & 1) > 0, weight, 0)
    times_seen, added = floats(code >> 1), floats(weight)
    expected = variance = filled(added, 0)
    for channel in range(totals.most_channels):
        at_risk = load_like(work.tallies, channel, added) + where(times_seen > channel, added, 0)
        store(work.tallies, channel, at_risk)
        expected += at_risk * _channel(channel, 1, added, work)
        variance += _spread_of(at_risk, _channel(channel, 0, added, work)) * _channel(channel, 2, added, work)
    excess = floats(carried) - expected
    return carried, where(variance > 0, excess * excess / variance, NO_SCORE)


@inlined
def spread_channels(search: Record, most: int, work: Workspace) -> None:
    """Give a search's lanes, and those after them, its channels. Empty ones make up the number."""
    like, own = load(work.block, 0), cells_from(work.channels, CHANNEL_WIDTH * search.start)
    for at in range(CHANNEL_WIDTH * most):
        value = own[at] if at < CHANNEL_WIDTH * search.channels else np.float32(0)
        fill_from(cells_from(work.lane_channels, 2 * at * lane_count(work) + search.lane), like, value)


@inlined
def _channel(channel: int, part: int, like: Lanes, work: Workspace) -> Lanes:
    return load_like(work.lane_channels, 2 * (CHANNEL_WIDTH * channel + part), like)


@inlined
def _spread_of(left: Lanes, whole: Lanes) -> Lanes:
    return left * (whole - left)


def _classes_differ(criterion: Criterion, first: int, last: int) -> bool:
    return bool(criterion.y[first] != criterion.y[last])


def _samples_differ(criterion: Criterion, first: int, last: int) -> bool:
    return first != last


def _linear_gain(criterion: Criterion, gain: float, smoothed: bool) -> float:
    return gain


def _log_rank_gain(criterion: Criterion, gain: float, smoothed: bool) -> float:
    """ranger sums the bare statistic. Its square tells strong splits from chance ones better."""
    return gain if smoothed else float(np.sqrt(gain))


def _one_ordering(criterion: Criterion, search: Record) -> int:
    return 1


def _ordering_per_class(criterion: Criterion, search: Record) -> int:
    return search.channels if search.channels > 2 else 1


summarise = by_first_type(
    {
        TwoClasses: _summarise_two_classes,
        Classes: _summarise_classes,
        Numbers: _summarise_numbers,
        Times: _summarise_times,
    }
)
"""Sum up a node in its search, and write its value and payload. False if no split could gain anything."""

can_differ = by_first_type(
    {TwoClasses: _classes_differ, Classes: _classes_differ, Numbers: _samples_differ, Times: _samples_differ}
)
"""Whether the outcome may vary in a node that runs from one sample to another."""

score_cut = by_first_type(
    {TwoClasses: _score_two_classes, Classes: _score_classes, Numbers: _score_numbers, Times: _score_times}
)
"""Move one more entry to the left, and score the cut after it. `carried` is the criterion's running sum."""

gain_of = by_first_type(
    {TwoClasses: _linear_gain, Classes: _linear_gain, Numbers: _linear_gain, Times: _log_rank_gain}
)
"""What a split adds to its variable's importance."""

level_orderings = by_first_type(
    {TwoClasses: _one_ordering, Classes: _ordering_per_class, Numbers: _one_ordering, Times: _one_ordering}
)
"""How many ways to order a category's levels: among many classes, one by the share of each."""
