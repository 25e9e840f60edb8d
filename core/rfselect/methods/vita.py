"""Vita (Janitza, Celik and Boulesteix 2018): the importances at or below 0 make the null."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rfselect.arrays import Arrays
from rfselect.errors import InputError, Notice
from rfselect.methods.findings import Findings
from rfselect.methods.selection_plan import Selection
from rfselect.methods.significance import at_or_above, null_curve, q_values
from rfselect.spec import Vita

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_FEW_NEGATIVES = 100


class VitaSelection(Selection[Vita]):
    tests_signal = True

    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings:
        importance = self.main_forest.importances(next(forests))
        negative = importance[importance < 0]
        if len(negative) == 0:
            raise InputError(
                "Vita needs many variables unrelated to the outcome, and here no importance is negative. "
                "Use the method calibrated, which works for any number of variables.",
                "no_null",
            )
        null = np.sort(np.concatenate([negative, -negative, importance[importance == 0]]))
        p_value = at_or_above(null, importance) / len(null)
        q_value = q_values(p_value, self.options.adjust)
        findings = Findings(importance, q_value < self.options.alpha, p_value=p_value, q_value=q_value)
        findings.summary = {"null_size": len(null), "negative_importances": len(negative)}
        findings.figures = {"null": null_curve(null)}
        if len(negative) < _FEW_NEGATIVES:
            detail = (
                f"Only {len(negative)} importances are negative, so the p-values are rough. Use calibrated."
            )
            findings.warnings.append(Notice(code="small_null", detail=detail))
        return findings
