"""Out-of-bag loss: misclassification, squared error, or 1 - Harrell's C index."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.runtime.compiling import entry_point, inlined, kernel
from rfselect.forest.runtime.records import Array
from rfselect.forest.simd.memory import scratch
from rfselect.problem.outcome import Outcome

MISCLASSIFICATION, SQUARED_ERROR, DISCORDANCE = range(3)


class Loss(NamedTuple):
    measure: int
    y: Array
    event: Array
    class_weights: Array
    """One thread's, for the current tree. Empty unless classes are balanced, when each counts equally."""


def new_loss(outcome: Outcome, balanced: bool) -> Loss:
    measures = {"classification": MISCLASSIFICATION, "regression": SQUARED_ERROR, "survival": DISCORDANCE}
    weights = scratch(len(outcome.classes) * balanced)
    return Loss(measures[outcome.task], outcome.y, outcome.event.view(np.uint8), weights)


@inlined
def change_prediction(loss: Loss, samples: Array, predicted: Array, sample: int, value: float) -> float:
    """Set one sample's prediction, and return the rise in the loss summed over `samples`."""
    before, truth = predicted[sample], loss.y[sample]
    predicted[sample] = value
    if loss.measure == MISCLASSIFICATION:
        weight = loss.class_weights[np.uint32(truth)] if len(loss.class_weights) else 1.0
        return float(weight * ((before == truth) - (value == truth)))
    if loss.measure == SQUARED_ERROR:
        return float((value - truth) ** 2 - (before - truth) ** 2)
    return (
        0.0 if value == before else _discordance_rise(loss.y, loss.event, samples, predicted, sample, before)
    )


@kernel
def loss_divisor(loss: Loss, samples: Array) -> float:
    """What turns a summed loss into a mean: the number of samples, balanced classes or comparable pairs."""
    if len(loss.class_weights):
        return _weigh_classes(loss.y, samples, loss.class_weights)
    if loss.measure != DISCORDANCE:
        return float(len(samples))
    pairs = 0.0
    for sample in samples:
        for at in range(len(samples) if loss.event[sample] else 0):
            pairs += _fails_before(loss.y, loss.event, sample, samples[at])
    return pairs


@inlined
def _weigh_classes(y: Array, samples: Array, weights: Array) -> float:
    """By their sizes among `samples`, since a rare class is out of bag less often. Counts those present."""
    for label in range(len(weights)):
        weights[label] = 0
    for sample in samples:
        weights[np.uint32(y[sample])] += 1
    present = 0.0
    for label in range(len(weights)):
        present += weights[label] > 0
        weights[label] = 1 / max(1.0, weights[label])
    return present


@inlined
def _fails_before(time: Array, event: Array, first: int, second: int) -> bool:
    """A sample censored at the time of another's event outlived it."""
    outlived = (time[first] < time[second]) | ((time[first] == time[second]) & (event[second] == 0))
    return bool((event[first] != 0) & outlived)


@inlined
def _sign(first: float, second: float) -> int:
    return int(first > second) - int(first < second)


@kernel
def _discordance_rise(
    time: Array, event: Array, samples: Array, risk: Array, sample: int, before: float
) -> float:
    halves = 0
    for at in range(len(samples)):
        other = samples[at]
        order = int(_fails_before(time, event, sample, other)) - int(
            _fails_before(time, event, other, sample)
        )
        halves += order * (_sign(before, risk[other]) - _sign(risk[sample], risk[other]))
    return halves / 2


@entry_point
def discordance(time: Array, event: Array, risk: Array) -> float:
    """1 - C: the share of comparable pairs whose risks are in the wrong order, a tie counting half."""
    pairs = agreement = 0
    for first in range(len(time)):
        for second in range(len(time) if event[first] else 0):
            comparable = _fails_before(time, event, first, second)
            pairs += comparable
            agreement += comparable * _sign(risk[first], risk[second])
    return (1 - agreement / pairs) / 2 if pairs else np.nan
