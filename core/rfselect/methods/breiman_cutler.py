"""Breiman and Cutler's z-score test, here so that users can see its defect and compare with old results."""

from collections.abc import Callable, Iterator
from statistics import NormalDist
from typing import TYPE_CHECKING, Literal

import numpy as np

from rfselect.arrays import Arrays, Floats
from rfselect.errors import Notice
from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import Selection
from rfselect.methods.significance_report import SignificanceReport
from rfselect.parts import Control
from rfselect.result import SelectionSummary
from rfselect.significance import q_values
from rfselect.spec import Adjustment, Alpha, MethodOptions

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_DEFECT = Notice(
    code="power_depends_on_trees",
    detail="This test's power depends on the number of trees: with enough of them, any variable of positive "
    "importance is selected (Strobl and Zeileis 2008). Use calibrated for a valid test.",
)


class BreimanCutler(MethodOptions):
    """The z-score test, for comparison with old results: its power depends on the number of trees."""

    name: Literal["breiman_cutler"] = "breiman_cutler"
    alpha: Alpha = 0.05
    """The level: a variable is selected if its p-value, adjusted by `adjust`, is no higher."""
    adjust: Adjustment = "none"
    """The correction for multiple testing: Benjamini-Hochberg, Benjamini-Yekutieli or none."""


class BreimanCutlerSummary(SelectionSummary):
    """The test adds nothing of its own."""


class BreimanCutlerSelection(Selection[BreimanCutler, BreimanCutlerSummary]):
    def conclude(
        self, forests: Iterator[Arrays], engine: "Engine", control: Control
    ) -> Findings[BreimanCutlerSummary]:
        from scipy.special import ndtr

        z = self.main_forest.importances(next(forests))
        p_value = ndtr(-z)
        q_value = q_values(p_value, self.options.adjust)
        selected, summary = q_value < self.options.alpha, BreimanCutlerSummary()
        return Findings(z, selected, p_value=p_value, q_value=q_value, summary=summary, warnings=[_DEFECT])


class BreimanCutlerReport(SignificanceReport[BreimanCutler, BreimanCutlerSummary]):
    chance_caption = (
        "The dashed line is the normal distribution that this test assumes for unrelated variables."
    )

    def level(self) -> tuple[float, Adjustment]:
        return self.options.alpha, self.options.adjust

    def procedure(self, importance: str) -> str:
        return (
            f"Each variable's {importance} was referred to the standard normal distribution, a test whose "
            f"power depends on the number of trees (Strobl and Zeileis 2008). {self.test()}"
        )

    def null_quantiles(self) -> Callable[[Floats], Floats]:
        return lambda shares: -np.array([NormalDist().inv_cdf(share) for share in shares])


METHOD = Method(
    title="Breiman and Cutler's test",
    options=BreimanCutler,
    rule=Rule(("scaled_permutation",), ("classification", "regression")),
    plan=BreimanCutlerSelection,
    summary=BreimanCutlerSummary,
    report=BreimanCutlerReport,
)
