"""Importance alone, with no decision."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rfselect.arrays import Arrays
from rfselect.methods.findings import Findings
from rfselect.methods.selection_plan import Selection
from rfselect.result import Json
from rfselect.spec import Ranking

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_TOP_VARIABLES = 20
_MOST_NAMED = 20


class RankingSelection(Selection[Ranking]):
    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings:
        sums = next(forests)
        return with_conditioning(Findings(self.main_forest.importances(sums)), sums, engine, self.importance)


def with_conditioning(findings: Findings, sums: Arrays, engine: "Engine", importance: str) -> Findings:
    """With conditional importance, add what each top variable was conditioned on in trees that used both."""
    if importance == "conditional_permutation":
        names, used = engine.problem.names, np.flatnonzero(sums["gains"] > 0)
        conditioned: Json = {}
        for column in np.argsort(-findings.importance, kind="stable")[:_TOP_VARIABLES].tolist():
            others = engine.associated(column, used)
            conditioned[names[column]] = {
                "count": len(others),
                "names": [names[i] for i in others[:_MOST_NAMED]],
            }
        findings.summary["conditioned_on"] = conditioned
    return findings
