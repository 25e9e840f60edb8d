"""The log-rank statistic, for survival.

At each event time t of a node, r_t are at risk, l_t of them left of the cut, and the hazard h_t is the share
of r_t that has its event then. A cut scores (observed - expected)^2 / variance, where

    observed = the events on the left,
    expected = sum_t l_t h_t,
    variance = sum_t l_t (r_t - l_t) h_t (1 - h_t) / (r_t - 1).
"""

from typing import NamedTuple

import numpy as np

from rfselect.forest.growing.bagging import sample_of, weight_of
from rfselect.forest.growing.criteria.scanning import CHANNEL_WIDTH, Totals, channel_lanes, sides_product
from rfselect.forest.runtime.compiling import signed
from rfselect.forest.runtime.records import NO_SCORE, WEIGHT_BITS, Array, GrowthLimits, Record, Workspace
from rfselect.forest.simd.lanes import Lanes, filled, floats, load_like, store, where
from rfselect.forest.simd.memory import cells_from

_AT_RISK, _HAZARD, _VARIANCE_FACTOR = range(CHANNEL_WIDTH)
"""An event time's channel: r_t, h_t, and h_t (1 - h_t) / (r_t - 1)."""


class Times(NamedTuple):
    """The log-rank statistic."""

    y: Array
    event: Array
    later_events: Array
    """Per sample, how many of the data's distinct event times are at or after its time."""


def summarise_times(
    criterion: Times, node: Record, search: Record, limits: GrowthLimits, work: Workspace
) -> bool:
    """The node predicts its Nelson-Aalen cumulative hazard, summed over the data's event times.

    An entry's code is how many of the node's event times it is at risk at, and in its last bit its event.
    A category's levels are ordered by the martingale residual, event - cumulative hazard.
    """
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
            channel[_AT_RISK], channel[_HAZARD] = at_risk, hazard
            channel[_VARIANCE_FACTOR] = hazard * (1 - hazard) / max(1.0, at_risk - 1)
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


def score_times(
    criterion: Times, totals: Totals, limits: GrowthLimits, work: Workspace, code: Lanes, weight: Lanes,
    observed: Lanes, left: Lanes,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    observed += where((code & 1) > 0, weight, 0)
    times_at_risk, added = floats(code >> 1), floats(weight)
    expected = variance = filled(added, 0)
    for time in range(totals.most_channels):
        left_at_risk = load_like(work.tallies, time, added) + where(times_at_risk > time, added, 0)
        store(work.tallies, time, left_at_risk)
        expected += left_at_risk * channel_lanes(time, _HAZARD, added, work)
        sides = sides_product(left_at_risk, channel_lanes(time, _AT_RISK, added, work))
        variance += sides * channel_lanes(time, _VARIANCE_FACTOR, added, work)
    excess = floats(observed) - expected
    return observed, where(variance > 0, excess * excess / variance, NO_SCORE)
