"""How predictions agree with the outcome: operating points, and the numbers behind the plots."""

import numpy as np

from rfselect.arrays import Arrays, Flags, Floats, spaced
from rfselect.panels.documents import Agreement, OperatingPoint
from rfselect.panels.linear import cox, risk_sets
from rfselect.problem.outcome import Outcome

_CURVE_POINTS, _MOST_DOTS = 201, 2000
_UNEVEN = 0.1
"""Classes this far from even also get a threshold at their share, which balances the two errors."""
_SAMPLES_PER_BIN, _MOST_BINS = 15, 10


def agreement(outcome: Outcome, predicted: Floats, usual: Floats) -> tuple[Agreement, Arrays]:
    """`predicted` is by repeat, sample and class. `usual` is the link's.

    Repeats are pooled and not averaged, since their mean would be an ensemble that the kept model is not.
    """
    samples = len(outcome.y)
    outcome = outcome.of(np.tile(np.arange(samples), len(predicted)))
    pooled = predicted.reshape(len(outcome.y), -1)
    if outcome.classes:
        return _of_classes(outcome, pooled, np.exp(usual), samples)
    if outcome.task == "survival":
        return _of_survival(outcome, pooled[:, 0])
    shown = spaced(samples, _MOST_DOTS)
    error = float(np.sqrt(np.mean((pooled[:, 0] - outcome.y) ** 2)))
    return {"root_mean_squared_error": error}, {"dots": np.array([pooled[shown, 0], outcome.y[shown]])}


def _of_classes(outcome: Outcome, shares: Floats, usual: Floats, samples: int) -> tuple[Agreement, Arrays]:
    two = len(outcome.classes) == 2
    codes = [at for at in range(two, len(outcome.classes)) if 0 < outcome.class_sizes[at] < len(shares)]
    points, curves, bins = [], [], []
    for at in codes:
        cases, own = outcome.y == at, shares[:, at]
        thresholds = (
            [0.5, round(float(usual[at]), 2)][: 1 + bool(abs(usual[at] - 0.5) > _UNEVEN)] if two else [None]
        )
        for threshold in thresholds:
            called = shares.argmax(axis=1) == at if threshold is None else own > threshold
            rates = float(called[cases].mean()), float(1 - called[~cases].mean())
            label = outcome.classes[at]
            points.append(
                OperatingPoint(label=label, threshold=threshold, sensitivity=rates[0], specificity=rates[1])
            )
        curves.append(_roc(cases, own))
        groups = np.array_split(
            np.argsort(own, kind="stable"), np.clip(samples // _SAMPLES_PER_BIN, 2, _MOST_BINS)
        )
        bins.append([[values[group].mean() for group in groups] for values in (own, cases)])
    figures: Arrays = {
        "curve_classes": np.array(codes),
        "roc": np.array(curves),
        "calibration": np.array(bins),
    }
    return {"operating_points": points}, figures


def _roc(cases: Flags, scores: Floats) -> Floats:
    """The shares of the others and of the cases above each of some thresholds."""
    thresholds = np.append(np.quantile(scores, np.linspace(1, 0, _CURVE_POINTS), method="lower"), -np.inf)
    sides = (np.sort(scores[side]) for side in (~cases, cases))
    return np.array([1 - np.searchsorted(side, thresholds, "right") / len(side) for side in sides])


def _of_survival(outcome: Outcome, risk: Floats) -> tuple[Agreement, Arrays]:
    """Kaplan-Meier curves of the samples with a risk score up to 0, and above."""
    times, high = np.linspace(0, outcome.y.max(), _CURVE_POINTS), risk > 0
    if high.all() or not high.any():
        return {}, {}
    curves = [times]
    for side in (~high, high):
        own = outcome.of(np.flatnonzero(side))
        order, last = risk_sets(own)
        hazard = np.bincount(last, own.event[order], len(last)) / np.arange(1, len(last) + 1)
        surviving = np.append(1, np.cumprod(1 - hazard[::-1]))[
            np.searchsorted(own.y[order][::-1], times, "right")
        ]
        curves.append(np.where(times <= own.y.max(), surviving, np.nan))
    ratio = np.exp(cox(high[:, None].astype(np.float64), outcome, np.ones(len(risk)), 0.01)[0])
    return {"hazard_ratio": float(ratio)}, {"survival": np.array(curves)}
