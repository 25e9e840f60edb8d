"""The smallest effect that a design would probably have shown."""

import math

import numpy as np
from scipy import special

from rfselect.looks.power import DetectableEffect
from rfselect.looks.units import Units

POWER = 0.8
_MOST_LOG_HAZARD_RATIO = 0.5


def detectable_effect(units: Units, prior_freedom: float, level: float) -> DetectableEffect:
    """`level` is the p-value that a lone marker must reach."""
    outcome, margin = units.outcome, float(special.ndtri(POWER))
    freedom, tested = (
        max(units.residual_freedom, 1) + prior_freedom,
        max(1, units.freedom - units.residual_freedom),
    )
    unexplained = float(special.betaincinv(freedom / 2, tested / 2, level))
    critical = math.sqrt(max(freedom * (1 / max(unexplained, 1e-100) - 1) - (tested - 1), 0))
    needed = critical + margin * math.sqrt(1 + critical**2 / (2 * freedom))
    if outcome.task == "survival":
        # Schoenfeld's formula, which holds only for small effects.
        log_ratio = needed / math.sqrt(max(1, outcome.event.sum()))
        if log_ratio <= _MOST_LOG_HAZARD_RATIO:
            return {"measure": "hazard_ratio", "size": math.exp(log_ratio)}
    if not outcome.classes:
        return {"measure": "correlation", "size": needed / math.sqrt(needed**2 + units.freedom)}
    smallest = min(
        (np.sum(units.centred(1.0 * (outcome.y == code)[None]) ** 2)) for code in np.unique(outcome.y)
    )
    return {"measure": "standard_deviations", "size": needed / math.sqrt(smallest)}
