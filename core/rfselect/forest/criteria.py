"""What differs between outcomes: how a node is summed up, and how a cut is scored.

Scores are compared in single precision. A node's entries are in order of their outcome, so each class and
each event time is one run of them.
"""

from typing import Any, NamedTuple

import numpy as np

from rfselect.forest.compiling import by_first_type, inlined
from rfselect.forest.lanes import Lanes, filled, floats, load_like, store, where
from rfselect.forest.records import WEIGHT_BITS, Array, Limits, Record, Workspace
from rfselect.forest.streams import next_bits

Criterion = Any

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


class Summary(NamedTuple):
    value: float
    """What the node predicts."""
    mixed: bool
    """Whether a split could gain anything."""
    total: float
    """The weight of the second class, or what is added to residuals to make them positive."""
    channels: int
    """The rows of `Workspace.channels` that were filled."""
    gain_per_score: float
    ceiling: float
    """No split can score more."""
    chance: float
    """The mean score of a cut that has nothing to do with the outcome."""


def _summarise_two_classes(criterion: TwoClasses, node: Record, limits: Limits, work: Workspace) -> Summary:
    samples, weights = work.samples[node.start : node.stop], work.weights[node.start : node.stop]
    if criterion.y[samples[0]] == criterion.y[samples[len(samples) - 1]]:
        return Summary(criterion.y[samples[0]], False, 0.0, 0, 0.0, 0.0, 0.0)
    second = np.uint32(0)
    for entry in range(len(samples)):
        label = np.uint32(samples[entry] >= criterion.second_from)
        work.payload[entry] = (label << WEIGHT_BITS) | weights[entry]
        second = np.uint32(second + label * weights[entry])
    first = node.weight - second
    majority = second > first or (second == first and next_bits(work.stream) >> np.uint64(63) > 0)
    purest = float(first) * second
    return Summary(1.0 * majority, True, float(second), 0, 2 / node.weight, purest, purest / node.weight)


def _score_two_classes(
    criterion: TwoClasses, summary: Summary, work: Workspace, code: Lanes, weight: Lanes, carried: Lanes,
    left: Lanes, whole: int,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    carried += where((code & 1) > 0, weight, 0)
    if whole <= _MOST_IN_16_BITS:
        excess, spread = floats(carried * whole - left * int(summary.total)), floats(_spread_of(left, whole))
    else:
        excess, spread = (
            floats(carried) * whole - floats(left) * summary.total,
            _spread_of(floats(left), whole),
        )
    return carried, excess * excess / spread


def _summarise_classes(criterion: Classes, node: Record, limits: Limits, work: Workspace) -> Summary:
    present, at, majority, most, chance = 0, np.int64(node.start), 0.0, 0.0, 0.0
    while at < node.stop:
        label, total = criterion.y[work.samples[at]], 0
        while at < node.stop and criterion.y[work.samples[at]] == label:
            work.payload[at - node.start] = (present << WEIGHT_BITS) | work.weights[at]
            total += work.weights[at]
            at += 1
        work.channels[present, 0] = total
        work.channels[present, 1] = 1 / max(1.0, float(total) * (node.weight - total))
        work.channels[present, 2] = label
        present += 1
        chance += total * (1 - total / node.weight)
        untied = total + (next_bits(work.stream) >> np.uint64(44)) / 2**20
        if untied > most:
            majority, most = label, untied
    two_and_gini = present == 2 and not criterion.standardised
    ceiling = 2.0 * work.channels[0, 0] * work.channels[1, 0] if two_and_gini else np.inf
    return Summary(majority, present > 1, 0.0, present, 1 / node.weight, ceiling, chance)


def _score_classes(
    criterion: Classes, summary: Summary, work: Workspace, code: Lanes, weight: Lanes, carried: Lanes,
    left: Lanes, whole: int,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    label, added, moved = floats(code), floats(weight), floats(left)
    combined = filled(moved, 0)
    for channel in range(summary.channels):
        tally = load_like(work.tallies, channel, added) + where(label == channel, added, 0)
        store(work.tallies, channel, tally)
        excess = tally * whole - moved * work.channels[channel, 0]
        if criterion.standardised:
            statistic = excess * excess * work.channels[channel, 1]
            combined = where(statistic > combined, statistic, combined)
        else:
            combined += excess * excess
    return carried, combined / _spread_of(moved, whole)


def _summarise_numbers(criterion: Numbers, node: Record, limits: Limits, work: Workspace) -> Summary:
    """Residuals go into the keys as integers that sum to exactly 0, so equal splits tie exactly."""
    y, samples, weights = criterion.y, work.samples, work.weights
    start, stop = np.uint32(node.start), np.uint32(node.stop)
    origin, mean = y[samples[start]], 0.0
    for at in range(start, stop):
        mean += weights[at] * (y[samples[at]] - origin)
    mean /= node.weight
    largest, absolute = 0.0, 0.0
    for at in range(start, stop if node.weight > limits.min_node_size else start):
        size = abs(weights[at] * (y[samples[at]] - origin - mean))
        largest, absolute = max(largest, size), absolute + size
    if largest == 0:
        return Summary(origin + mean, False, 0.0, 0, 0.0, np.inf, 0.0)
    offset = 1 << (min(limits.rank_shift - WEIGHT_BITS, 24) - 1)
    scale = min((offset - 2) / largest, 2.0**31 / absolute)
    running, rounded, squares = 0.0, 0, 0.0
    for at in range(start, stop):
        running += weights[at] * (y[samples[at]] - origin - mean) * scale
        residual = int(np.rint(running)) - rounded
        rounded += residual
        squares += residual * residual
        work.payload[np.uint32(at - start)] = ((residual + offset) << WEIGHT_BITS) | weights[at]
    chance = squares / node.weight**2
    return Summary(origin + mean, True, float(offset), 0, node.weight / scale / scale, np.inf, chance)


def _score_numbers(
    criterion: Numbers, summary: Summary, work: Workspace, code: Lanes, weight: Lanes, carried: Lanes,
    left: Lanes, whole: int,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    carried += code - int(summary.total)
    excess = floats(carried)
    return carried, excess * excess / _spread_of(floats(left), whole)


def _summarise_times(criterion: Times, node: Record, limits: Limits, work: Workspace) -> Summary:
    """The node predicts its Nelson-Aalen cumulative hazard, summed over the data's event times."""
    times, at, at_risk, cumulative, risk = 0, np.int64(node.start), float(node.weight), 0.0, 0.0
    while at < node.stop:
        first, tied, events = at, 0, 0
        while at < node.stop and criterion.y[work.samples[at]] == criterion.y[work.samples[first]]:
            tied += work.weights[at]
            events += work.weights[at] * criterion.event[work.samples[at]]
            at += 1
        if events:
            hazard = events / at_risk
            work.channels[times, 0] = at_risk
            work.channels[times, 1] = hazard
            work.channels[times, 2] = hazard * (1 - hazard) / max(1.0, at_risk - 1)
            times += 1
            cumulative += hazard
            risk += hazard * criterion.later_events[work.samples[first]]
        for entry in range(first, at):
            event = np.int64(criterion.event[work.samples[entry]])
            work.payload[entry - node.start] = ((2 * times + event) << WEIGHT_BITS) | work.weights[entry]
            work.response[work.samples[entry]] = event - cumulative
        at_risk -= tied
    return Summary(risk, times > 0, 0.0, times, 1.0, np.inf, 1.0)


def _score_times(
    criterion: Times, summary: Summary, work: Workspace, code: Lanes, weight: Lanes, carried: Lanes,
    left: Lanes, whole: int,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    carried += where((code & 1) > 0, weight, 0)
    times_seen, added = floats(code >> 1), floats(weight)
    expected = variance = filled(added, 0)
    for channel in range(summary.channels):
        at_risk = load_like(work.tallies, channel, added) + where(times_seen > channel, added, 0)
        store(work.tallies, channel, at_risk)
        expected += at_risk * work.channels[channel, 1]
        variance += _spread_of(at_risk, work.channels[channel, 0]) * work.channels[channel, 2]
    excess = floats(carried) - expected
    return carried, where(variance > 0, excess * excess / variance, -1)


@inlined
def _spread_of(left: Lanes, whole: float) -> Lanes:
    return left * (filled(left, whole) - left)


def _linear_gain(criterion: Criterion, gain: float, smoothed: bool) -> float:
    return gain


def _log_rank_gain(criterion: Criterion, gain: float, smoothed: bool) -> float:
    """ranger sums the bare statistic. Its square tells strong splits from chance ones better."""
    return gain if smoothed else float(np.sqrt(gain))


def _one_ordering(criterion: Criterion, summary: Summary) -> int:
    return 1


def _ordering_per_class(criterion: Criterion, summary: Summary) -> int:
    return summary.channels if summary.channels > 2 else 1


summarise = by_first_type(
    {
        TwoClasses: _summarise_two_classes,
        Classes: _summarise_classes,
        Numbers: _summarise_numbers,
        Times: _summarise_times,
    }
)
"""Sum up a node, and write the payload of its entries."""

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
