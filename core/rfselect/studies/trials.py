"""Settings by replicates as the parts of a job: what a study, a tuning and a stability job share."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from rfselect import registry
from rfselect.arrays import Arrays, Floats, Ints
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError
from rfselect.methods.planning import drawn_seed, plan_selection
from rfselect.methods.selection_plan import AnySelection
from rfselect.parts import PART_SECONDS, Control, Plan, Stage
from rfselect.spec import MAX_SEED, Analysis

Replicate = TypeVar("Replicate")


class Trial(NamedTuple):
    """What one arm did on one replicate."""

    measures: Floats
    selected: Ints


class Trials(Plan, Generic[Replicate]):
    """A stage runs some `arms` on some `replicates`, as its state says. All arms see the same replicates.

    A part answers with records: each trial's `arm`, `replicate` and `measures`, and the variables `selected`
    by one trial after the other, with their `counts`.
    """

    seed: int
    arm_seconds: Floats

    @abstractmethod
    def draw(self, rng: Generator, number: int) -> Replicate: ...

    @abstractmethod
    def try_arm(self, arm: int, replicate: Replicate, seed: int, control: Control) -> Trial: ...

    def replicate(self, number: int) -> tuple[Replicate, int]:
        """With the seed of its forests."""
        rng = np.random.default_rng([self.seed, number])
        seed = int(rng.integers(MAX_SEED))
        return self.draw(rng, number), seed

    def stage(self, arms: Iterable[int], replicates: range) -> Stage:
        state = {"arms": np.array(list(arms)), "replicates": np.array(replicates)}
        return Stage(len(self._part_starts(state)) - 1, state)

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        rows, columns = np.divmod(np.arange(*self._part_starts(state)[index : index + 2]), len(state["arms"]))
        numbers, arms = state["replicates"][rows], state["arms"][columns]
        done = np.append(0, np.cumsum(self.arm_seconds[arms]))
        done /= done[-1]
        trials = []
        for number in np.unique(numbers).tolist():
            replicate, seed = self.replicate(number)
            for at in np.flatnonzero(numbers == number):
                try:
                    trials.append(
                        self.try_arm(arms[at], replicate, seed, control.span(done[at], done[at + 1]))
                    )
                except InputError as error:
                    raise InputError(f"In repetition {number + 1}: {error.detail}", error.code) from None
        return {
            "arm": arms,
            "replicate": numbers,
            "measures": np.array([trial.measures for trial in trials]),
            "counts": np.array([len(trial.selected) for trial in trials]),
            "selected": np.concatenate([trial.selected for trial in trials]).astype(np.int32),
        }

    def _part_starts(self, state: Arrays) -> Ints:
        """Among the trials, replicate after replicate, followed by their number."""
        seconds = np.tile(self.arm_seconds[state["arms"]], len(state["replicates"]))
        slots = (np.cumsum(seconds) - seconds / 2) // PART_SECONDS
        return np.flatnonzero(np.diff(slots, prepend=-1, append=-1))


def concatenated(records: Iterable[Arrays]) -> Arrays:
    parts = list(records)
    return {
        name: np.concatenate([part[name] for part in parts])
        for name in ("arm", "replicate", "measures", "counts", "selected")
    }


def selection_of(dataset: Dataset, spec: Analysis) -> tuple[AnySelection, int]:
    """The selection that a tuning or stability job is about, and its seed."""
    if not registry.method(spec.method.name).rule.selects:
        raise InputError(
            f"{spec.method.name} selects nothing, so a {spec.kind} job has nothing to score. Use calibrated.",
            "invalid_combination",
        )
    fields = {name: getattr(spec, name) for name in Analysis.model_fields if name != "kind"}
    seed = drawn_seed(spec.seed)
    return plan_selection(dataset, Analysis(**fields | {"seed": seed})), seed


def select_once(
    dataset: Dataset, analysis: Analysis, seed: int, control: Control
) -> tuple[Ints | None, Floats]:
    """The selected columns, if the method selects, and each column's importance."""
    plan = plan_selection(dataset, analysis.settled().model_copy(update={"seed": seed, "oob_error": False}))
    found, columns = plan.without_side_forests().findings(control), plan.problem.columns
    importance = np.zeros(len(plan.problem.predictors.candidates.names))
    importance[columns] = found.importance
    return None if found.selected is None else columns[found.selected], importance
