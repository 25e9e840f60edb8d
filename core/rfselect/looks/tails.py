"""Textbook tail probabilities, which put the direct looks on one scale: the surprise, or -log p."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from rfselect.arrays import Floats
from rfselect.forest.runtime.records import Array
from rfselect.looks.kernels import OCTAVES, STEPS_PER_OCTAVE

GRADES_PER_SURPRISE = 64
GRADES = 48 * GRADES_PER_SURPRISE
SHAPE_SLACK = 1.6

_LOG_ODDS = np.log(2) * np.linspace(-OCTAVES, 2 * OCTAVES, 48 * OCTAVES + 1)
_STEPS = np.arange(2 * OCTAVES * STEPS_PER_OCTAVE)
_LOG_ODDS_OF_STEPS = np.log(2) * (_STEPS // STEPS_PER_OCTAVE - OCTAVES) + np.log1p(
    _STEPS % STEPS_PER_OCTAVE / STEPS_PER_OCTAVE
)


@dataclass(frozen=True)
class Look:
    """A test of some of a column's contrasts against some of the outcome's, by Pillai's trace.

    With one contrast of the column, that is the t or F test. On ranks it is Wilcoxon's, Kruskal and Wallis's
    or Spearman's, and with the squared rank as well, Cucconi's.
    """

    contrasts: range
    sides: range
    freedom: float
    """Of a column, with the prior's."""
    slack: float = 1.0
    """Above 1, the tail moves from Pearson's towards the normal."""
    weight: float = 1.0
    temper: float = 1.0
    """The surprise is divided by this, where the noise gives a longer tail than the textbook's."""

    @property
    def ceiling(self) -> float:
        """The odds are explained / (ceiling - explained), where explained sums the squared correlations."""
        return self.slack * min(len(self.contrasts), len(self.sides))

    def with_more_freedom(self, more: int) -> "Look":
        return replace(self, freedom=self.freedom + more) if more else self

    def surprise(self, odds: Floats) -> Floats:
        """Less the handicap of the look's weight."""
        return self._at(np.log(np.maximum(odds, 1e-300)))

    @cached_property
    def grades(self) -> Array:
        grades = self._at(_LOG_ODDS_OF_STEPS) * GRADES_PER_SURPRISE
        return np.clip(grades, 0, GRADES - 1).astype(np.uint16)

    def _at(self, log_odds: Floats) -> Floats:
        surprise: Floats = np.exp(np.interp(log_odds, _LOG_ODDS, self._log_surprise))
        return surprise / self.temper + math.log(self.weight)

    @cached_property
    def _log_surprise(self) -> Floats:
        above = len(self.contrasts) * len(self.sides) / 2
        below = max(self.ceiling * self.freedom / 2 - above, 0.01)
        unexplained = special.expit(-_LOG_ODDS)
        tail = special.betainc(below, above, unexplained)
        # Where the tail underflows, its leading term takes over.
        leading = below * np.log(unexplained) + (above - 1) * np.log1p(-unexplained)
        leading -= np.log(below) + special.betaln(above, below)
        surprise = -np.where(tail > 1e-290, np.log(np.maximum(tail, 1e-290)), leading)
        log_surprise: Floats = np.log(np.maximum(surprise, 1e-12))
        return log_surprise


def rank_slack(sides: Floats) -> float:
    """The slack that gives a test of untied ranks against these contrasts its true kurtosis."""
    if len(sides) != 1 or not sides.any():
        return SHAPE_SLACK
    units = sides.shape[1]
    ranks = np.arange(units) - (units - 1) / 2
    greatest = float(np.sort(sides[0]) @ ranks) ** 2 / float(ranks @ ranks)
    excess_kurtosis = units * float((sides**4).sum()) - 3
    return round(max(6 / (6 + 1.2 * excess_kurtosis), 1.2 * greatest), 3)
