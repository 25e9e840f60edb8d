"""Importance alone, with no decision."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from rfselect.arrays import Arrays
from rfselect.methods.findings import Findings, Summary
from rfselect.methods.method import Method
from rfselect.methods.rules import FORESTS, Rule
from rfselect.methods.selection_plan import Selection
from rfselect.parts import Control
from rfselect.report.selection import SelectionReport
from rfselect.report.text.facts import ranked_rows
from rfselect.result import Conditioning, SelectionSummary
from rfselect.spec import MethodOptions
from rfselect.wording import quoted

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_TOP_VARIABLES = 20
_MOST_NAMED = 20


class Ranking(MethodOptions):
    """Importance only: selects nothing."""

    name: Literal["ranking"] = "ranking"


class RankingSummary(SelectionSummary):
    """A ranking adds nothing of its own."""


class RankingSelection(Selection[Ranking, RankingSummary]):
    def conclude(
        self, forests: Iterator[Arrays], engine: "Engine", control: Control
    ) -> Findings[RankingSummary]:
        sums = next(forests)
        findings = Findings(self.main_forest.importances(sums), summary=RankingSummary())
        return with_conditioning(findings, sums, engine, self.importance)


def with_conditioning(
    findings: Findings[Summary], sums: Arrays, engine: "Engine", importance: str
) -> Findings[Summary]:
    """With conditional importance, add what each top variable was conditioned on in trees that used both."""
    if importance == "conditional_permutation":
        names, used = engine.problem.names, np.flatnonzero(sums["gains"] > 0)
        conditioned: dict[str, Conditioning] = {}
        for column in np.argsort(-findings.importance, kind="stable")[:_TOP_VARIABLES].tolist():
            others = engine.associated(column, used)
            conditioned[names[column]] = {
                "count": len(others),
                "names": [names[i] for i in others[:_MOST_NAMED]],
            }
        findings.summary["conditioned_on"] = conditioned
    return findings


class RankingReport(SelectionReport[Ranking, RankingSummary]):
    runners_up = 100

    def headline(self) -> str:
        first = self.result.table["name"][ranked_rows(self.result)[0]]
        return f"{quoted(first)} ranks first of {self.variables} in importance for {self.outcome}."

    def meaning(self) -> str:
        return "A ranking tests nothing and selects nothing: even in pure noise, some variable comes first."

    def procedure(self, importance: str) -> str:
        return f"Variables were ranked by {importance}, with no test."

    def table_title(self) -> str:
        return "Ranking"


METHOD = Method(
    title="Ranking",
    options=Ranking,
    rule=Rule(tuple(FORESTS), selects=False),
    plan=RankingSelection,
    summary=RankingSummary,
    report=RankingReport,
)
