"""Out-of-bag loss: misclassification, squared error, or 1 - Harrell's C index."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.compiling import entry_point, inlined, kernel
from rfselect.forest.records import Array

MISCLASSIFICATION, SQUARED_ERROR, DISCORDANCE = range(3)


class Loss(NamedTuple):
    measure: int
    y: Array
    event: Array
    weight: Array
    """Per sample. With balanced classes, each class counts equally."""


@inlined
def change_prediction(loss: Loss, samples: Array, predicted: Array, sample: int, value: float) -> float:
    """Set one sample's prediction, and return the rise in the loss summed over `samples`."""
    before, truth = predicted[sample], loss.y[sample]
    predicted[sample] = value
    if loss.measure == MISCLASSIFICATION:
        return float(loss.weight[sample] * ((before == truth) - (value == truth)))
    if loss.measure == SQUARED_ERROR:
        return float((value - truth) ** 2 - (before - truth) ** 2)
    return (
        0.0 if value == before else _discordance_rise(loss.y, loss.event, samples, predicted, sample, before)
    )


@kernel
def loss_divisor(loss: Loss, samples: Array) -> float:
    """What turns a summed loss into a mean: the samples' weight, or the number of comparable pairs."""
    total = 0.0
    for sample in samples:
        if loss.measure != DISCORDANCE:
            total += loss.weight[sample]
        elif loss.event[sample]:
            for other in samples:
                total += _fails_before(loss.y, loss.event, sample, other)
    return total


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
