"""Boruta (Kursa and Rudnicki 2010): rounds in which each variable tries to beat the best shadow."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.errors import Notice
from rfselect.forest.request import Request
from rfselect.methods.findings import Findings
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.parts import PART_SECONDS, Control, Stage
from rfselect.spec import Boruta

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_TENTATIVE, _CONFIRMED, _REJECTED = range(3)
_HISTORIES_KEPT = 100
_SIDE = "side."


class BorutaSelection(Selection[Boruta]):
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

    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings:
        state = next(forests)
        decision, rounds = state["decision"], len(state["shadow"])
        played = np.where(decision == _REJECTED, state["decided_in"], rounds)
        total = np.zeros(len(decision))
        for alive, importance in _rounds_of(state, played):
            total[alive] += importance
        tentative = decision == _TENTATIVE
        findings = Findings(total / played, decision == _CONFIRMED, tentative)
        rough_fix = decision == _CONFIRMED
        rough_fix[tentative] = np.median(
            _history(state, played, np.flatnonzero(tentative)), axis=0
        ) > np.median(state["shadow"][:, 2])
        findings.columns = {
            "hits": state["hits"].astype(np.float64),
            "decided_in_round": np.where(tentative, np.nan, state["decided_in"]),
            "rough_fix": rough_fix,
        }
        counts = np.bincount(decision, minlength=3).tolist()
        findings.summary = {
            "rounds": rounds,
            "stopped_because": "round_limit" if tentative.any() else "all_decided",
            "confirmed": counts[_CONFIRMED],
            "tentative": counts[_TENTATIVE],
            "rejected": counts[_REJECTED],
            "excluded": len(self.problem.predictors.listed) - len(decision),
            "mtry": None,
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
