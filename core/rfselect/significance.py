"""P-values against an empirical null, and their adjustment for multiple testing."""

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.spec import Adjustment

_NULL_POINTS = 500


def at_or_above(sorted_null: Floats, statistics: Floats) -> Ints:
    return len(sorted_null) - np.searchsorted(sorted_null, statistics, side="left")


def adjustment_factor(tests: int, adjust: Adjustment) -> float:
    """What the smallest p-value is multiplied by."""
    return {"none": 1.0, "bh": float(tests), "by": tests * float((1 / np.arange(1, tests + 1)).sum())}[adjust]


def q_values(p_values: Floats, adjust: Adjustment) -> Floats:
    """Benjamini and Hochberg 1995, or Benjamini and Yekutieli 2001."""
    if adjust == "none":
        return p_values
    order = np.argsort(p_values)
    scaled = p_values[order] * adjustment_factor(len(order), adjust) / np.arange(1, len(order) + 1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.minimum.accumulate(scaled[::-1])[::-1])
    return adjusted


def null_curve(sorted_null: Floats) -> Floats:
    """For plots: values of the null, densest in its upper tail, and the share of it at or above each."""
    count = len(sorted_null)
    spaced = [np.geomspace(1, count, _NULL_POINTS), np.linspace(1, count, _NULL_POINTS)]
    from_top = np.unique(np.rint(spaced).astype(np.int64))[::-1]
    return np.array([sorted_null[count - from_top], from_top / count])
