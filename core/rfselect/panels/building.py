"""A panel job: the folds of a repeated cross-validation, and last the fit on all samples."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from rfselect.arrays import Arrays, Ints
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError
from rfselect.jobs import JobKind
from rfselect.methods.workload import check_duration
from rfselect.panels.documents import PanelDocument
from rfselect.panels.metrics import measure
from rfselect.panels.planning import filled_panel
from rfselect.panels.reports.panel import PanelReport
from rfselect.panels.schedule import fit_seconds, sizes_for
from rfselect.panels.source import Source
from rfselect.panels.specs import Panel
from rfselect.parts import PART_SECONDS, Control, Estimate, Plan, Stage
from rfselect.problem.problem import make_problem
from rfselect.problem.resampling import folds
from rfselect.result import Result
from rfselect.threads import ordered_map, without_blas_threads

_FOLDS, _FITS = range(2)
_BYTES_PER_CELL, _BASE_BYTES = 72, 400 << 20
_SECONDS_OF_A_QUICK_FOLD = 0.5
_MOST_CHECKED_WHEN_PLANNED = 5000


class PanelPlan(Plan):
    spec: Panel

    def __init__(self, dataset: Dataset, spec: Panel) -> None:
        problem = make_problem(dataset, spec)
        self.spec, self.warnings = filled_panel(problem, spec), problem.warnings
        self.source, self.sizes = Source(problem), sizes_for(spec.size, problem.p)
        self._count, self._repeats = self.spec.folds or 0, self.spec.cv_repeats or 0
        self._seconds = fit_seconds(self.spec, problem)
        self.estimate = Estimate(
            seconds=self._seconds * (self._count * self._repeats + 2),
            memory_bytes=_BASE_BYTES + dataset.matrix.nbytes + _BYTES_PER_CELL * problem.n * problem.p,
        )
        check_duration(self.estimate.seconds)
        if problem.n <= _MOST_CHECKED_WHEN_PLANNED:
            self._check_comparable()

    @cached_property
    def folds(self) -> Ints:
        """By repeat, each sample's fold."""
        outcome, design = self.source.outcome, self.source.design
        streams = (np.random.default_rng(self._seed(_FOLDS, at)) for at in range(self._repeats))
        return np.array([folds(outcome, design, self._count, rng) for rng in streams])

    def _check_comparable(self) -> None:
        outcome, design = self.source.outcome, self.source.design
        nothing = np.zeros((len(outcome.y), max(1, len(outcome.classes))))
        if math.isnan(measure(outcome, nothing, design.subjects, design.strata, self.folds[0]).value):
            raise InputError(
                "No fold holds two samples whose outcomes can be compared, within any strata. Ask "
                "for fewer folds.",
                "too_few_samples",
            )

    def _seed(self, *stream: int) -> int:
        return int(np.random.SeedSequence(self.spec.seed, spawn_key=stream).generate_state(1)[0])

    @cached_property
    def _parts(self) -> list[range]:
        total, size = self._count * self._repeats, max(1, int(PART_SECONDS / 2 / self._seconds))
        return [range(start, min(start + size, total)) for start in range(0, total, size)]

    def first_stage(self) -> Stage:
        self._check_comparable()
        return Stage(len(self._parts) + 1)

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        with without_blas_threads():
            return self._part(index, control)

    def _part(self, index: int, control: Control) -> Arrays:
        from rfselect.panels.final import fit_final
        from rfselect.panels.folds import run_fold

        if index == len(self._parts):
            return fit_final(self.source, self.spec, self.folds[0], self._seed(_FITS), control)
        numbers = self._parts[index]
        output: Arrays = {}
        # Quick folds run side by side. A slow one uses the threads itself, and can be stopped halfway.
        abreast = self._seconds < _SECONDS_OF_A_QUICK_FOLD

        def of_fold(number: int) -> Arrays:
            repeat, fold = divmod(number, self._count)
            own = Control() if abreast else control.step(number - numbers.start, len(numbers))
            split = self.source.split(self.folds[repeat] != fold)
            return run_fold(split, self.spec, self.sizes, self._seed(_FITS, number), own)

        for at, found in enumerate(ordered_map(of_fold, numbers, control.threads if abreast else 1)):
            output |= {f"{numbers[at]}.{name}": values for name, values in found.items()}
            control.on_progress((at + 1) / len(numbers))
        return output

    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Result:
        from rfselect.panels.assembly import assemble

        *parts, final = outputs
        by_fold: list[Arrays] = [{} for _ in range(self._count * self._repeats)]
        for key, values in (item for part in parts for item in part.items()):
            number, name = key.split(".")
            by_fold[int(number)][name] = values
        return assemble(self.source, self.spec, self.folds, by_fold, final, control)


JOB_KIND = JobKind(
    title="Panel", spec=Panel, plan=PanelPlan, document=PanelDocument, report=PanelReport, command="panel"
)
