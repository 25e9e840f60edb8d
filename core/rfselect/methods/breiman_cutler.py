"""Breiman and Cutler's z-score test, here so that users can see its defect and compare with old results."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rfselect.arrays import Arrays
from rfselect.errors import Notice
from rfselect.methods.findings import Findings
from rfselect.methods.selection_plan import Selection
from rfselect.methods.significance import q_values
from rfselect.spec import BreimanCutler

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_DEFECT = Notice(
    code="power_depends_on_trees",
    detail="This test's power depends on the number of trees: with enough of them, any variable of positive "
    "importance is selected (Strobl and Zeileis 2008). Use calibrated for a valid test.",
)


class BreimanCutlerSelection(Selection[BreimanCutler]):
    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings:
        from scipy.special import ndtr

        z = self.main_forest.importances(next(forests))
        p_value = ndtr(-z)
        q_value = q_values(p_value, self.options.adjust)
        return Findings(z, q_value < self.options.alpha, p_value=p_value, q_value=q_value, warnings=[_DEFECT])
