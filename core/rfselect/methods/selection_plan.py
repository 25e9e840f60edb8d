"""What every method shares: its forests as parts, the side forests, and the step to a result."""

import copy
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

from rfselect.arrays import Arrays, Ints
from rfselect.forest.request import Request
from rfselect.forest.settings import mtry_for
from rfselect.methods import signal
from rfselect.methods.findings import Findings, Summary
from rfselect.methods.workload import Workload, check_duration
from rfselect.parts import Control, Estimate, Plan, Stage, run_stages
from rfselect.problem.problem import Problem
from rfselect.result import Result, SelectionSummary
from rfselect.spec import Analysis, ImportanceName, MethodOptions
from rfselect.threads import without_blas_threads

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

Options = TypeVar("Options", bound=MethodOptions)

MAIN, PREDICTOR, SIGNAL = range(3)
"""The first number of each forest's random stream."""

_PROCESS_BYTES = 300_000_000
_SECONDS_PER_CELL = 2e-8


class Selection(Plan, Generic[Options, Summary]):
    """A method that grows some forests and then concludes. Methods with more steps override the stages."""

    spec: Analysis
    tests_signal: ClassVar[bool] = False
    """Whether to test if the data hold any signal at all."""
    main_forest_predicts: ClassVar[bool] = True
    """Whether, with a fitting importance, the first forest is ordinary and gives the out-of-bag error."""

    def __init__(self, problem: Problem, spec: Analysis) -> None:
        assert spec.importance is not None
        assert spec.forest.trees is not None
        self.problem, self.spec, self.warnings = problem, spec, list(problem.warnings)
        self.options = cast(Options, spec.method)
        self.importance: ImportanceName = spec.importance.name
        self.trees = spec.forest.trees
        self._engine: Engine | None = None
        cells = problem.n * problem.p
        ranked = problem.n * len(self.blocks[0]) if self.blocks and not spec.oob_error else cells
        self.estimate = Estimate(
            seconds=self.seconds() + _SECONDS_PER_CELL * cells,
            memory_bytes=_PROCESS_BYTES
            + problem.dataset.matrix.nbytes
            + (18 if self._predicts or spec.forest.kind == "cforest" else 10) * ranked
            + 600 * problem.p
            + 1000 * problem.n
            + self.kept_bytes(),
        )
        check_duration(self.estimate.seconds)

    @classmethod
    def with_own_defaults(cls, problem: Problem, spec: Analysis) -> Analysis:
        """The spec with those defaults filled in that are particular to the method."""
        return spec

    @classmethod
    def error_is_free(cls, importance: ImportanceName) -> bool:
        return cls.main_forest_predicts and importance not in (
            "corrected_impurity",
            "smoothed_impurity",
            "holdout_permutation",
        )

    @cached_property
    def blocks(self) -> list[Ints]:
        """If each of `forests()` keeps one block of the predictors, so that only that need be ranked."""
        return []

    def forests(self) -> list[Request]:
        return [self.main_forest]

    @abstractmethod
    def conclude(self, forests: Iterator[Arrays], engine: "Engine", control: Control) -> Findings[Summary]:
        """From the sums of each of `forests()`, all of which must be read."""

    def seconds(self) -> float:
        return self.workload.seconds

    def kept_bytes(self) -> int:
        """The memory that concluding takes beyond a few numbers per variable."""
        return 0

    @cached_property
    def main_forest(self) -> Request:
        votes = bool(self.spec.oob_error) and self.error_is_free(self.importance)
        return Request((MAIN,), self.trees, self.importance, votes=votes)

    @cached_property
    def side_forests(self) -> list[Request]:
        """For the out-of-bag error where it needs its own forest, and then for the test of signal."""
        needs_predictor = self.spec.oob_error and not self.error_is_free(self.importance)
        predictor = [Request((PREDICTOR,), self.trees, None, votes=True)] if needs_predictor else []
        return predictor + (signal.forests(SIGNAL, self.trees) if self.tests_signal else [])

    @cached_property
    def workload(self) -> Workload:
        return Workload(self.forests() + self.side_forests, self.spec.forest, self.problem)

    def without_side_forests(self) -> Self:
        """For jobs that repeat a selection, and need only its `findings`."""
        lean = copy.copy(self)
        lean.workload = Workload(self.forests(), self.spec.forest, self.problem)
        return lean

    def engine(self, control: Control) -> "Engine":
        from rfselect.forest.engine import Engine

        if self._engine is None:
            assert self.spec.seed is not None
            assert self.spec.importance is not None
            threshold = self.spec.importance.threshold
            self._engine = Engine(
                self.problem,
                self.spec.forest,
                self.spec.seed,
                threshold,
                self._predicts,
                control.span(0, 0),
                bool(self.blocks),
            )
        return self._engine

    def first_stage(self) -> Stage:
        return Stage(len(self.workload.parts))

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        with without_blas_threads():
            return self.workload.run(index, self.engine(control), control)

    def gather(self, state: Arrays, outputs: Iterable[Arrays]) -> Stage | Iterator[Arrays]:
        """The next stage or, after the last, the sums of `forests()` and then of the side forests."""
        return self.workload.collect(outputs)

    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Stage | Result:
        with without_blas_threads():
            step = self.gather(state, outputs)
            return step if isinstance(step, Stage) else self._result(step, control)

    def findings(self, control: Control) -> Findings[Summary]:
        """Run every stage here, but make no result of what the method concludes."""

        def advance(state: Arrays, outputs: Iterable[Arrays], control: Control) -> Stage | Findings[Summary]:
            step = self.gather(state, outputs)
            return step if isinstance(step, Stage) else self.conclude(step, self.engine(control), control)

        with without_blas_threads():
            return run_stages(self, advance, control)

    def _result(self, forests: Iterator[Arrays], control: Control) -> Result:
        from rfselect.methods.assembly import assemble
        from rfselect.methods.out_of_bag import error_summary

        votes = []

        def noting_votes() -> Iterator[Arrays]:
            for sums in forests:
                if "votes" in sums:
                    votes.append(sums["votes"])
                yield sums

        remaining = noting_votes()
        findings = self.conclude(remaining, self.engine(control), control)
        peaks = [float(sums["importance"].max()) for sums in remaining if "importance" in sums]
        if self.tests_signal:
            signal.report(peaks, findings)
            signal.mark_those_holding_up(findings, self.engine(control), control)
        summary: SelectionSummary = findings.summary
        if self.spec.oob_error:
            summary.update(error_summary(self.problem.outcome, votes[0]))
        summary.setdefault("mtry", mtry_for(self.spec.forest, self.problem.p))
        findings.warnings[:0] = self.warnings
        return assemble(findings, self.spec, self.engine(control), control)

    @property
    def _predicts(self) -> bool:
        return bool(self.spec.oob_error) or self.main_forest.permutes


AnySelection = Selection[Any, Any]
