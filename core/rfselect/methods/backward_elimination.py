"""Backward elimination (Diaz-Uriarte and Alvarez de Andres 2006): the smallest set that predicts well."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from rfselect.arrays import Arrays, Floats
from rfselect.errors import Notice
from rfselect.forest.request import Request
from rfselect.methods.defaults import with_defaults
from rfselect.methods.findings import Findings
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.methods.workload import Workload
from rfselect.parts import Control, Stage
from rfselect.problem.problem import Problem
from rfselect.spec import Analysis, BackwardElimination

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_TREES = 5000
_BIASED = Notice(
    code="optimistic_error",
    detail="The out-of-bag errors of the reduced sets are biased low, since the same samples chose the "
    "variables. A stability job gives an honest error.",
)


class BackwardEliminationSelection(Selection[BackwardElimination]):
    """The first stage ranks the variables. The second refits every smaller set."""

    @classmethod
    def with_own_defaults(cls, problem: Problem, spec: Analysis) -> Analysis:
        return spec.model_copy(update={"forest": with_defaults(spec.forest, trees=_TREES)})

    @cached_property
    def main_forest(self) -> Request:
        return Request((MAIN,), self.trees, self.importance, votes=True)

    @cached_property
    def _sizes(self) -> list[int]:
        sizes = [self.problem.p]
        while sizes[-1] > 2:
            sizes.append(max(2, sizes[-1] - max(1, round(sizes[-1] * self.options.drop_fraction))))
        return sizes

    def _refits(self, importance: Floats) -> Workload:
        order = np.argsort(-importance, kind="stable")
        trees = self.options.refit_trees
        requests = [
            Request((MAIN, size), trees, None, votes=True, kept=order[:size]) for size in self._sizes[1:]
        ]
        return Workload(requests, self.spec.forest, self.problem)

    def seconds(self) -> float:
        return self.workload.seconds + self._refits(np.zeros(self.problem.p)).seconds

    def first_stage(self) -> Stage:
        return Stage(len(self.workload.parts), progress=(0, self.workload.seconds / self.seconds()))

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        workload = self._refits(state["importance"]) if state else self.workload
        return workload.run(index, self.engine(control), control)

    def gather(self, state: Arrays, outputs: Iterable[Arrays]) -> Stage | Iterator[Arrays]:
        if state:
            return chain([state], self._refits(state["importance"]).collect(outputs))
        (ranked,) = self.workload.collect(outputs)
        parts = len(self._refits(ranked["importance"]).parts)
        if parts == 0:
            return iter([ranked])
        return Stage(parts, ranked, (self.first_stage().progress[1], 1))

    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings:
        from rfselect.methods.out_of_bag import error_of

        ranked = next(forests)
        found = [error_of(self.problem.outcome, sums["votes"]) for sums in chain([ranked], forests)]
        errors = [1.0 if error is None else error for error in found]
        standard_errors = [math.sqrt(error * (1 - error) / self.problem.n) for error in errors]
        limit = min(errors) + standard_errors[errors.index(min(errors))]
        chosen = max(step for step, error in enumerate(errors) if error <= limit)
        importance = self.main_forest.importances(ranked)
        order, kept_until = np.argsort(-ranked["importance"], kind="stable"), np.empty(len(importance))
        for size in self._sizes:
            kept_until[order[:size]] = size
        findings = Findings(importance, kept_until <= self._sizes[chosen], warnings=[_BIASED])
        findings.columns = {"kept_until_size": kept_until}
        findings.summary = {
            "selected_size": self._sizes[chosen],
            "biased_oob_error": errors[chosen],
            "steps": [
                {"size": size, "biased_oob_error": error, "standard_error": standard_error}
                for size, error, standard_error in zip(self._sizes, errors, standard_errors, strict=True)
            ],
        }
        return findings
