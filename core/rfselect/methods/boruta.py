"""Boruta (Kursa and Rudnicki 2010): rounds in which each variable tries to beat the best shadow."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.errors import Notice
from rfselect.forest.request import Request
from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.parts import PART_SECONDS, Control, Stage
from rfselect.report.content import Plot, ReportColumn
from rfselect.report.selection import SelectionReport
from rfselect.report.text.variables import whole_numbers
from rfselect.result import SelectionSummary
from rfselect.spec import NUMBER, Alpha, MethodOptions

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine
    from rfselect.report.plots.canvas import Chart

_TENTATIVE, _CONFIRMED, _REJECTED = range(3)
_HISTORIES_KEPT, _MOST_BOXES = 100, 30
_SIDE = "side."


class Boruta(MethodOptions):
    """Kursa and Rudnicki 2010: rounds of comparison with the best shadow variable."""

    name: Literal["boruta"] = "boruta"
    alpha: Alpha = 0.01
    """The level of the tests that confirm or reject a variable."""
    max_rounds: Annotated[int, Field(ge=1, le=10_000), NUMBER] = 99
    """Variables that are undecided after this many rounds stay tentative."""


class BorutaSummary(SelectionSummary):
    rounds: int
    """How many were run."""
    stopped_because: Literal["round_limit", "all_decided"]
    """Whether any variable was still undecided."""
    confirmed: int
    """The number of confirmed variables."""
    tentative: int
    """The number of tentative variables."""
    rejected: int
    """The number of rejected variables."""
    excluded: int
    """The number of excluded variables."""


class BorutaSelection(Selection[Boruta, BorutaSummary]):
    """A chain of one-part stages. Each runs some rounds, and the last one the side forests too.

    The state holds each variable's `decision`, `hits` and `decided_in` round; per round the least, mean and
    greatest `shadow` importance; and the `history` of each round's importances, of those not yet rejected.
    """

    tests_signal = True
    main_forest_predicts = False

    def forests(self) -> list[Request]:
        return []

    def seconds(self) -> float:
        return self.workload.seconds + float(self._expected_seconds[-1])

    def kept_bytes(self) -> int:
        return 16 * self.problem.p * (self._first_decision + 2)

    def first_stage(self) -> Stage:
        p = self.problem.p
        state: Arrays = {name: np.zeros(p, np.int16) for name in ("decision", "hits", "decided_in")}
        return self._stage(state | {"shadow": np.zeros((0, 3)), "history": np.zeros(0, np.float32)})

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        engine, state = self.engine(control), {name: values.copy() for name, values in state.items()}
        ahead = self._expected_seconds[len(state["shadow"]) :]
        shares = (ahead - ahead[0]) / (ahead[-1] - ahead[0])
        # Rounds get cheaper as variables are rejected, so how many fit shows only on the way.
        seconds = self._next_round_seconds(state)
        for start, end in pairwise(shares.tolist()):
            self._play_round(state, engine, control.span(start, end))
            if self._is_over(state):
                break
            seconds += self._next_round_seconds(state)
            if seconds > PART_SECONDS:
                break
        if self._is_over(state):
            for part in range(len(self.workload.parts)):
                output = self.workload.run(part, engine, control.span(1, 1))
                state |= {f"{_SIDE}{part}.{name}": values for name, values in output.items()}
        return state

    def gather(self, state: Arrays, outputs: Iterable[Arrays]) -> Stage | Iterator[Arrays]:
        (state,) = outputs
        if not self._is_over(state):
            return self._stage(state)
        prefixes = [f"{_SIDE}{part}." for part in range(len(self.workload.parts))]
        sides = (
            {key.removeprefix(own): state[key] for key in state if key.startswith(own)} for own in prefixes
        )
        return chain([state], self.workload.collect(sides))

    def conclude(
        self, forests: Iterator[Arrays], engine: "Engine", control: Control
    ) -> Findings[BorutaSummary]:
        state = next(forests)
        decision, rounds = state["decision"], len(state["shadow"])
        played = np.where(decision == _REJECTED, state["decided_in"], rounds)
        total = np.zeros(len(decision))
        for alive, importance in _rounds_of(state, played):
            total[alive] += importance
        tentative = decision == _TENTATIVE
        counts = np.bincount(decision, minlength=3).tolist()
        summary: BorutaSummary = {
            "rounds": rounds,
            "stopped_because": "round_limit" if tentative.any() else "all_decided",
            "confirmed": counts[_CONFIRMED],
            "tentative": counts[_TENTATIVE],
            "rejected": counts[_REJECTED],
            "excluded": len(self.problem.predictors.listed) - len(decision),
            "mtry": None,
        }
        findings = Findings(total / played, decision == _CONFIRMED, tentative, summary=summary)
        rough_fix = decision == _CONFIRMED
        rough_fix[tentative] = np.median(
            _history(state, played, np.flatnonzero(tentative)), axis=0
        ) > np.median(state["shadow"][:, 2])
        findings.columns = {
            "hits": state["hits"].astype(np.float64),
            "decided_in_round": np.where(tentative, np.nan, state["decided_in"]),
            "rough_fix": rough_fix,
        }
        if tentative.any():
            detail = f"Undecided after {rounds} rounds, and so not selected: {counts[_TENTATIVE]:,}."
            findings.warnings.append(Notice(code="tentative_variables", detail=detail))
        longest = np.lexsort((-findings.importance, -played))[:_HISTORIES_KEPT]
        findings.figures = {
            "history": _history(state, played, longest),
            "history_rows": longest,
            "shadow": state["shadow"],
        }
        return findings

    @property
    def _first_decision(self) -> int:
        """No variable can be decided in fewer rounds."""
        return math.floor(math.log2(self.problem.p / self.options.alpha)) + 1

    def _request(self, number: int, alive: Ints) -> Request:
        return Request((MAIN, number), self.trees, self.importance, kept=alive, rivals=True)

    def _round_seconds(self, alive: int) -> float:
        return self._request(0, np.arange(alive)).seconds(self.spec.forest, self.problem)

    def _next_round_seconds(self, state: Arrays) -> float:
        return self._round_seconds(int((state["decision"] != _REJECTED).sum()))

    @cached_property
    def _expected_seconds(self) -> Floats:
        """For 0, 1, ... rounds, if few variables outlast the first decision."""
        full, late = (self._round_seconds(count) for count in (self.problem.p, min(self.problem.p, 50)))
        is_wide = np.arange(self.options.max_rounds) < self._first_decision
        return np.append(0, np.cumsum(np.where(is_wide, full, late)))

    def _stage(self, state: Arrays) -> Stage:
        done = self._expected_seconds[len(state["shadow"])] / self._expected_seconds[-1]
        return Stage(1, state, (float(done), 1.0))

    def _is_over(self, state: Arrays) -> bool:
        return len(state["shadow"]) >= self.options.max_rounds or not (state["decision"] == _TENTATIVE).any()

    def _play_round(self, state: Arrays, engine: "Engine", control: Control) -> None:
        decision, hits, number = state["decision"], state["hits"], len(state["shadow"]) + 1
        alive = np.flatnonzero(decision != _REJECTED)
        request = self._request(number, alive)
        own, shadow = np.split(
            request.importances(engine.sums(request, range(self.trees), control)), [len(alive)]
        )
        hits[alive] += own > shadow.max()
        state["shadow"] = np.vstack([state["shadow"], [shadow.min(), shadow.mean(), shadow.max()]])
        state["history"] = np.append(state["history"], own.astype(np.float32))
        unlikely = _at_most(number) * len(decision) < self.options.alpha
        for verdict, count in ((_CONFIRMED, number - hits), (_REJECTED, hits)):
            decided = (decision == _TENTATIVE) & unlikely[count]
            decision[decided], state["decided_in"][decided] = verdict, number


def _at_most(tosses: int) -> Floats:
    """The chance of at most 0, 1, ... heads from a fair coin."""
    heads = np.arange(1, tosses + 1)
    log_ways = np.append(0, np.cumsum(np.log((tosses - heads + 1) / heads)))
    return np.cumsum(np.exp(log_ways - tosses * math.log(2)))


def _rounds_of(state: Arrays, played: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Each round's variables and their importances."""
    start = 0
    for number in range(len(state["shadow"])):
        alive = np.flatnonzero(played > number)
        yield alive, state["history"][start : start + len(alive)]
        start += len(alive)


def _history(state: Arrays, played: Ints, variables: Ints) -> Floats:
    """A row per round, and NaN once a variable is rejected."""
    history = np.full((len(state["shadow"]), len(variables)), np.nan)
    for number, (alive, importance) in enumerate(_rounds_of(state, played)):
        present = played[variables] > number
        history[number, present] = importance[np.searchsorted(alive, variables[present])]
    return history


class BorutaReport(SelectionReport[Boruta, BorutaSummary]):
    chance_caption = "Each importance is a mean over the rounds in which the variable took part."

    def lacks(self) -> str | None:
        return "rounds" if self.summary["tentative"] else None

    def meaning(self) -> str:
        if not self.result.selected:
            return self.meaning_of_none(self.options.alpha)
        return (
            "Each beat the best shuffled copy of any variable in significantly more than half of the rounds. "
            "Boruta does not control the false discovery rate, and can confirm variables in pure noise."
        )

    def procedure(self, importance: str) -> str:
        return (
            f"We used Boruta (Kursa and Rudnicki 2010) with {importance}, at a significance level of "
            f"{self.options.alpha:g} with Bonferroni correction. It ran for {self.summary['rounds']:,} of at "
            f"most {self.options.max_rounds:,} rounds, and only confirmed variables were selected."
        )

    def facts(self) -> dict[str, str]:
        rounds = f"{self.summary['rounds']:,}, leaving {self.summary['tentative']:,} undecided"
        return {"Rounds": rounds} | super().facts()

    def support_columns(self) -> list[ReportColumn]:
        meaning = "Hits are the rounds in which the variable beat the best shadow."
        return [ReportColumn("Hits", whole_numbers(self.cells["hits"]), meaning=meaning)]

    def cut_off(self) -> tuple[str, float]:
        return "Best shadow's median", float(np.median(self.result.figures["shadow"][:, 2]))

    def importance_plots(self) -> dict[str, Plot]:
        boxes = Plot(
            "Importance over Boruta's rounds",
            "The variables that stayed in longest, beside the shadows (shuffled copies). A box holds "
            "the middle half of the rounds, and its whiskers all of them.",
            self._draw_boxes,
        )
        history = Plot(
            "Round by round",
            "A line is one of the variables that stayed in longest, and ends when it is rejected. "
            "Importances rise as rivals drop out.",
            self._draw_history,
        )
        return {"boxes": boxes, "history": history} | self.plot_by_rank()

    def _draw_boxes(self) -> "Chart":
        from matplotlib.patches import Patch

        from rfselect.report.plots import canvas
        from rfselect.report.plots.importance_plots import CUT_OFF, colours, decision_key

        history, rows = (
            self.result.figures["history"][:, :_MOST_BOXES],
            self.result.figures["history_rows"][:_MOST_BOXES],
        )
        rounds = np.column_stack([history, self.result.figures["shadow"][:, ::-1]])
        least, lower, median, upper, greatest = np.nanquantile(rounds, [0, 0.25, 0.5, 0.75, 1], axis=0)
        order = np.argsort(-median, kind="stable")
        names = [*self.result.table["name"][rows], "Best shadow", "Mean shadow", "Worst shadow"]
        shades = np.array([*colours(self.result, rows), *[canvas.PURPLE] * 3])
        chart, axes = canvas.named_rows([names[at] for at in order], self.importance_label())
        y = np.argsort(order)
        axes.hlines(y, least, greatest, shades.tolist(), linewidth=0.8)
        axes.hlines(y, lower, upper, shades.tolist(), linewidth=9)
        axes.plot(median, y, "|", color=canvas.INK, markersize=9, markeredgewidth=1.2)
        key = decision_key(self.result, rows) | {"Shadows": Patch(color=canvas.PURPLE)}
        key["Best shadow's median"] = axes.axvline(median[len(rows)], **CUT_OFF)
        chart.key(key)
        return chart

    def _draw_history(self) -> "Chart":
        from matplotlib.collections import LineCollection

        from rfselect.report.plots import canvas
        from rfselect.report.plots.importance_plots import colours, decision_key

        chart, axes = canvas.wide_panel("Round", self.importance_label())
        rows, shadow = self.result.figures["history_rows"], self.result.figures["shadow"]
        played = np.unique(np.linspace(0, len(shadow) - 1, 100).round().astype(np.int64))
        lines = [np.column_stack([played + 1, own]) for own in self.result.figures["history"][played].T]
        shades = colours(self.result, rows)
        axes.add_collection(LineCollection(lines[::-1], colors=shades[::-1], linewidths=0.7, alpha=0.7))
        key = decision_key(self.result, rows)
        (key["Best shadow"],) = axes.plot(
            played + 1, shadow[played, 2], color=canvas.INK, linewidth=1.8, marker="."
        )
        axes.locator_params("x", integer=True)
        chart.key(key)
        return chart


METHOD = Method(
    title="Boruta",
    options=Boruta,
    rule=Rule(("corrected_impurity", "permutation", "scaled_permutation", "impurity")),
    plan=BorutaSelection,
    summary=BorutaSummary,
    report=BorutaReport,
)
