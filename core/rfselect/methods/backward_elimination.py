"""Backward elimination (Diaz-Uriarte and Alvarez de Andres 2006): the smallest set that predicts well."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.errors import Notice
from rfselect.forest.request import Request
from rfselect.methods.defaults import with_defaults
from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.methods.workload import Workload
from rfselect.parts import Control, Stage
from rfselect.problem.problem import Problem
from rfselect.report.content import Plot
from rfselect.report.selection import SelectionReport
from rfselect.result import SelectionSummary
from rfselect.spec import NUMBER, Analysis, MethodOptions, Trees
from rfselect.wording import percent

if TYPE_CHECKING:
    from matplotlib.artist import Artist

    from rfselect.forest.engine import Engine
    from rfselect.report.plots.canvas import Chart

_TREES = 5000
_STEPS_ESTIMATED = 8
_BIASED = Notice(
    code="optimistic_error",
    detail="The out-of-bag errors of the reduced sets are biased low, since the same samples chose the "
    "variables. A stability job gives an honest error.",
)


class BackwardElimination(MethodOptions):
    """Diaz-Uriarte and Alvarez de Andres 2006 (varSelRF): the smallest set that predicts as well as any."""

    name: Literal["backward_elimination"] = "backward_elimination"
    drop_fraction: Annotated[float, Field(ge=0.01, lt=1), NUMBER] = 0.2
    """The share of the variables that each step drops."""
    refit_trees: Trees = 2000
    """Trees in the forest of each step."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class EliminationStep(TypedDict):
    size: int
    """The number of variables."""
    biased_oob_error: float
    """Too low, since the same samples chose the variables."""
    standard_error: float
    """Of that error."""


class BackwardEliminationSummary(SelectionSummary):
    selected_size: int
    """The number of variables selected."""
    biased_oob_error: float
    """Too low, since the same samples chose the variables."""
    steps: list[EliminationStep]
    """The error with each number of variables."""


class BackwardEliminationSelection(Selection[BackwardElimination, BackwardEliminationSummary]):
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
        return Workload(
            [self._refit(order[:size]) for size in self._sizes[1:]], self.spec.forest, self.problem
        )

    def _refit(self, kept: Ints) -> Request:
        return Request((MAIN, len(kept)), self.options.refit_trees, None, votes=True, kept=kept)

    def seconds(self) -> float:
        """From some of the steps, which may be a thousand, for each of a tuning's settings."""
        steps = self._sizes[1:]
        some = steps[:: len(steps) // _STEPS_ESTIMATED + 1]
        refits = Workload([self._refit(np.empty(size, int)) for size in some], self.spec.forest, self.problem)
        return self.workload.seconds + refits.seconds * len(steps) / max(1, len(some))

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

    def conclude(
        self, forests: Iterator[Arrays], engine: "Engine", control: Control
    ) -> Findings[BackwardEliminationSummary]:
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
        summary: BackwardEliminationSummary = {
            "selected_size": self._sizes[chosen],
            "biased_oob_error": errors[chosen],
            "steps": [
                {"size": size, "biased_oob_error": error, "standard_error": standard_error}
                for size, error, standard_error in zip(self._sizes, errors, standard_errors, strict=True)
            ],
        }
        selected, columns = kept_until <= self._sizes[chosen], {"kept_until_size": kept_until}
        return Findings(importance, selected, columns=columns, summary=summary, warnings=[_BIASED])


class BackwardEliminationReport(SelectionReport[BackwardElimination, BackwardEliminationSummary]):
    def finding(self, count: int) -> str:
        title = self.method.title
        return f"{title} selects {count:,} of {self.variables} as enough to predict {self.outcome}."

    def meaning(self) -> str:
        return (
            "This is the smallest set that predicts about as well as any that was tried. It is no test: "
            "related variables that add nothing new are dropped, and even pure noise yields a set."
        )

    def procedure(self, importance: str) -> str:
        return (
            f"Variables were ranked once by {importance}. The least important "
            f"{percent(self.options.drop_fraction)} were then dropped repeatedly, with a forest of "
            f"{self.options.refit_trees:,} trees refitted each time, and we chose the smallest set whose "
            "out-of-bag error was within one standard error of the least (Díaz-Uriarte and Alvarez de Andrés "
            "2006)."
        )

    def cut_off(self) -> tuple[str, float]:
        table = self.result.table
        return "Cut-off", float(table["importance"][table["selected"]].min(initial=np.inf))

    def importance_plots(self) -> dict[str, Plot]:
        elimination = Plot(
            "Error as variables are dropped",
            "The chosen set is the smallest whose error is under the limit: one standard error above "
            "the least. These errors are too low, since the same samples chose the variables.",
            self._draw_elimination,
        )
        return {"elimination": elimination} | super().importance_plots()

    def _draw_elimination(self) -> "Chart":
        from rfselect.report.plots import canvas
        from rfselect.report.plots.importance_plots import CHANCE

        chart, axes = canvas.wide_panel("Variables kept", "Out-of-bag error (biased low)")
        steps = self.summary["steps"]
        size, error, spread = np.array(
            [(step["size"], step["biased_oob_error"], step["standard_error"]) for step in steps]
        ).T
        chosen = self.summary["selected_size"], self.summary["biased_oob_error"]
        key: dict[str, Artist] = {
            "Chosen set": axes.plot(*chosen, "o", color=canvas.BLUE, markersize=9, zorder=3)[0],
            "Error": axes.plot(size, error, "o-", color=canvas.INK, markersize=3, linewidth=1)[0],
            "One standard error": axes.fill_between(
                size,
                np.maximum(error - spread, 0),
                error + spread,
                color=canvas.GREY,
                alpha=0.25,
                linewidth=0,
            ),
            "Limit": axes.axhline((error + spread)[error.argmin()], **CHANCE),
        }
        canvas.log_x(axes, size[0])
        axes.invert_xaxis()
        chart.key(key)
        return chart


METHOD = Method(
    title="Backward elimination",
    options=BackwardElimination,
    rule=Rule(("permutation",), ("classification",)),
    plan=BackwardEliminationSelection,
    summary=BackwardEliminationSummary,
    report=BackwardEliminationReport,
)
