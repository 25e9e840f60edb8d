"""What the reports of the methods that give p-values share."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from rfselect.arrays import Floats
from rfselect.report.content import ReportColumn
from rfselect.report.selection import Options, SelectionReport, Summary
from rfselect.report.text.facts import variables_used
from rfselect.significance import adjustment_factor
from rfselect.spec import Adjustment
from rfselect.wording import number, percent

DASHED_LINE = "The dashed line is where the dots would lie if no variable were related to the outcome."
_TESTS = {
    "bh": (
        "Variables were selected at a nominal false discovery rate of {alpha:g} (Benjamini and Hochberg "
        "1995)."
    ),
    "by": (
        "Variables were selected at a nominal false discovery rate of {alpha:g} (Benjamini and Yekutieli "
        "2001)."
    ),
    "none": (
        "Variables were selected at a significance level of {alpha:g}, with no adjustment for multiple "
        "testing."
    ),
}


class SignificanceReport(SelectionReport[Options, Summary]):
    @abstractmethod
    def level(self) -> tuple[float, Adjustment]:
        """Alpha, and the adjustment for multiple testing."""

    def test(self) -> str:
        """The sentence of the methods paragraph that says how p-values became a selection."""
        alpha, adjust = self.level()
        return _TESTS[adjust].format(alpha=alpha)

    def meaning(self) -> str:
        alpha, adjust = self.level()
        if not self.result.selected:
            return self.meaning_of_none(alpha)
        if adjust == "none":
            level = percent(alpha)
            return f"Each has a p-value within {level}, not adjusted for the number of variables tested."
        return self.meaning_of_rate(percent(alpha))

    def meaning_of_rate(self, rate: str) -> str:
        return f"The p-values are adjusted for a false discovery rate of {rate}."

    def zero_p_value(self) -> str:
        return "≈ 0"

    def support_columns(self) -> list[ReportColumn]:
        p_values = [number(p) if p else self.zero_p_value() for p in self.cells["p_value"]]
        if self.level()[1] == "none":
            return [ReportColumn("p", p_values)]
        q_values = [number(q) if q else "≈ 0" for q in self.cells["q_value"]]
        return [
            ReportColumn("p", p_values, brief=False),
            ReportColumn("q", q_values, meaning="q is the p-value adjusted for the number of variables."),
        ]

    def null_quantiles(self) -> Callable[[Floats], Floats] | None:
        if "null" not in self.result.figures:
            return None
        values, at_or_above = self.result.figures["null"][:, ::-1]
        return lambda shares: np.asarray(np.interp(shares, at_or_above, values))

    def cut_off(self) -> tuple[str, float] | None:
        null_quantiles, (alpha, adjust) = self.null_quantiles(), self.level()
        if null_quantiles is None:
            return None
        table, count = self.result.table, len(self.result.selected)
        least_selected = table["importance"][table["selected"]].min(initial=np.inf)
        best_other = table["importance"][table["decision"] == "rejected"].max(initial=-np.inf)
        share = alpha / adjustment_factor(variables_used(self.result), adjust)
        (level,) = null_quantiles(np.array([share * (1 if adjust == "none" else max(count, 1))]))
        # The stored null is thinned, so its estimate may fall just beyond a variable at the true cut-off.
        level = np.clip(level, best_other, least_selected)
        return "Cut-off" if count else "Cut-off for a lone marker", float(level)
