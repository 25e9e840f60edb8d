"""Vita (Janitza, Celik and Boulesteix 2018): the importances at or below 0 make the null."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from rfselect.arrays import Arrays
from rfselect.errors import InputError, Notice
from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import Selection
from rfselect.methods.significance_report import DASHED_LINE, SignificanceReport
from rfselect.parts import Control
from rfselect.result import SelectionSummary
from rfselect.significance import at_or_above, null_curve, q_values
from rfselect.spec import Adjustment, Alpha, MethodOptions
from rfselect.wording import number

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_FEW_NEGATIVES = 100


class Vita(MethodOptions):
    """Janitza et al. 2018: a null made of the non-positive importances."""

    name: Literal["vita"] = "vita"
    alpha: Alpha = 0.05
    """The level: a variable is selected if its p-value, adjusted by `adjust`, is no higher."""
    adjust: Adjustment = "bh"
    """The correction for multiple testing: Benjamini-Hochberg, Benjamini-Yekutieli or none."""


class VitaSummary(SelectionSummary):
    null_size: int
    """A p-value of 0 means less than 1 in this."""
    negative_importances: int
    """How many variables have one. The null is made of them."""


class VitaSelection(Selection[Vita, VitaSummary]):
    tests_signal = True

    def conclude(
        self, forests: Iterator[Arrays], engine: "Engine", control: Control
    ) -> Findings[VitaSummary]:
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
        summary = VitaSummary(null_size=len(null), negative_importances=len(negative))
        selected = q_value < self.options.alpha
        findings = Findings(importance, selected, p_value=p_value, q_value=q_value, summary=summary)
        findings.figures = {"null": null_curve(null)}
        if len(negative) < _FEW_NEGATIVES:
            detail = (
                f"Only {len(negative)} importances are negative, so the p-values are rough. Use calibrated."
            )
            findings.warnings.append(Notice(code="small_null", detail=detail))
        return findings


class VitaReport(SignificanceReport[Vita, VitaSummary]):
    chance_caption = f"{DASHED_LINE} It comes from the negative importances and their mirror images."

    def level(self) -> tuple[float, Adjustment]:
        return self.options.alpha, self.options.adjust

    def meaning_of_rate(self, rate: str) -> str:
        caveat = "Vita can exceed that rate, most of all when few variables are selected."
        return f"{super().meaning_of_rate(rate)} {caveat}"

    def procedure(self, importance: str) -> str:
        return (
            f"We used the Vita method (Janitza et al. 2018) with {importance}: the non-positive importances "
            f"and their mirror images formed a null distribution of {self.summary['null_size']:,} values. "
            f"{self.test()}"
        )

    def zero_p_value(self) -> str:
        return f"< {number(1 / self.summary['null_size'])}"


METHOD = Method(
    title="Vita",
    options=Vita,
    rule=Rule(("corrected_impurity", "holdout_permutation")),
    plan=VitaSelection,
    summary=VitaSummary,
    report=VitaReport,
)
