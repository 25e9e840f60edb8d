"""A method as docs/architecture.md says to write one."""

from typing import Literal

import numpy as np

from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import Selection
from rfselect.report.selection import SelectionReport
from rfselect.result import SelectionSummary
from rfselect.spec import Count, MethodOptions


class Top(MethodOptions):
    """The most important few."""

    name: Literal["top"] = "top"
    count: Count = 3


class TopSummary(SelectionSummary):
    least_importance: float


class TopSelection(Selection[Top, TopSummary]):
    def conclude(self, forests, engine, control):
        importance = self.main_forest.importances(next(forests))
        least = float(np.sort(importance)[-self.options.count])
        return Findings(importance, importance >= least, summary=TopSummary(least_importance=least))


class TopReport(SelectionReport[Top, TopSummary]):
    def procedure(self, importance):
        return f"We kept the {self.options.count} variables of highest {importance}."

    def meaning(self):
        return "This is no test."

    def cut_off(self):
        return "The last one kept", self.summary["least_importance"]


METHOD = Method(
    title="The top few",
    options=Top,
    rule=Rule(("corrected_impurity",)),
    plan=TopSelection,
    summary=TopSummary,
    report=TopReport,
)
