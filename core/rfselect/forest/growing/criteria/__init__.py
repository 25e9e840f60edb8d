"""What differs between outcomes: how a node is summed up, and how a cut is scored.

Scores are compared in single precision. A node's entries are in order of their outcome, so each class and
each event time is one run of them.
"""

from typing import Any

import numpy as np

from rfselect.forest.growing.criteria.gini import (
    Classes,
    TwoClasses,
    score_classes,
    score_two_classes,
    summarise_classes,
    summarise_two_classes,
)
from rfselect.forest.growing.criteria.log_rank import Times, score_times, summarise_times
from rfselect.forest.growing.criteria.scanning import CHANNEL_WIDTH, Totals, spread_channels
from rfselect.forest.growing.criteria.variance import Numbers, score_numbers, summarise_numbers
from rfselect.forest.runtime.compiling import by_first_type
from rfselect.forest.runtime.records import Record

__all__ = [
    "CHANNEL_WIDTH", "Classes", "Criterion", "Numbers", "Times", "Totals", "TwoClasses", "can_differ",
    "gain_of", "level_orderings", "score_cut", "spread_channels", "summarise",
]  # fmt: skip

Criterion = Any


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
        TwoClasses: summarise_two_classes,
        Classes: summarise_classes,
        Numbers: summarise_numbers,
        Times: summarise_times,
    }
)
"""Sum up a node in its search, and write its value and payload. False if no split could gain anything.

An entry's payload is a code for its outcome above its weight, which `score_cut` gets back from the keys.
"""

can_differ = by_first_type(
    {TwoClasses: _classes_differ, Classes: _classes_differ, Numbers: _samples_differ, Times: _samples_differ}
)
"""Whether the outcome may vary in a node that runs from one sample to another."""

score_cut = by_first_type(
    {TwoClasses: score_two_classes, Classes: score_classes, Numbers: score_numbers, Times: score_times}
)
"""Move one more entry to the left, and score the cut after it. Also returns the criterion's running sum."""

gain_of = by_first_type(
    {TwoClasses: _linear_gain, Classes: _linear_gain, Numbers: _linear_gain, Times: _log_rank_gain}
)
"""What a split adds to its variable's importance."""

level_orderings = by_first_type(
    {TwoClasses: _one_ordering, Classes: _ordering_per_class, Numbers: _one_ordering, Times: _one_ordering}
)
"""How many ways to order a category's levels: among many classes, one by the share of each."""
