"""Stability: a selection repeated on subsamples, each judged on the samples that it never saw."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from rfselect.arrays import Arrays, Flags
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, Notice
from rfselect.forest.request import Request
from rfselect.jobs import JobKind
from rfselect.methods.defaults import filled_forest
from rfselect.methods.planning import plan_on, plan_selection
from rfselect.parts import Control, Estimate, Stage, run_plan
from rfselect.problem.resampling import subjects_by_kind, subsample
from rfselect.provenance import describe_run
from rfselect.result import Result
from rfselect.spec import Analysis, Forest
from rfselect.studies.documents import StabilityDocument, StabilitySummary
from rfselect.studies.grid import trial_seconds
from rfselect.studies.reports.stability import StabilityReport
from rfselect.studies.scoring import jaccard, mean_and_error, selected_lists
from rfselect.studies.specs import Stability
from rfselect.studies.trials import Trial, Trials, concatenated, select_once, selection_of

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_PREDICTING_TREES = 1000


class StabilityPlan(Trials[Flags]):
    """A replicate flags the samples to train on. The last part is the selection on all samples."""

    spec: Stability

    def __init__(self, dataset: Dataset, spec: Stability) -> None:
        whole, self.seed = selection_of(dataset, spec)
        self.problem, self.analysis = whole.problem, whole.spec
        self.spec = spec.model_copy(update=dict(self.analysis) | {"kind": spec.kind})
        self.warnings = whole.warnings
        # Row numbers name the samples to leave out, since a data frame's index may repeat a label.
        self._numbered = replace(dataset, sample_ids=None)
        self._engine: Engine | None = None
        self._check_subjects()
        try:
            example = plan_selection(self._numbered, self._trained_on(self.replicate(0)[0]))
        except InputError as error:
            raise InputError(f"On a subsample of {spec.subsample:g}: {error.detail}", error.code) from None
        own, trees = self.analysis.forest, min(whole.trees, _PREDICTING_TREES)
        self._forest = filled_forest(Forest(trees=trees, balance=own.balance), self.problem, "permutation")
        self._predictor = Request((), trees, None, votes=True, kept=np.arange(min(50, self.problem.p)))
        self.arm_seconds = np.array(
            [trial_seconds(example) + self._predictor.seconds(self._forest, self.problem)]
        )
        self.estimate = Estimate(
            seconds=whole.estimate.seconds + self.arm_seconds[0] * spec.resamples,
            memory_bytes=whole.estimate.memory_bytes + 12 * self.problem.n * self.problem.p,
        )

    def _check_subjects(self) -> None:
        design, needed = self.problem.design, math.ceil(1 / self.spec.subsample)
        for label, count in subjects_by_kind(self.problem.outcome, design).items():
            if count < needed:
                raise InputError(
                    f"This subsample needs {needed} subjects {label}, but there are {count}.",
                    "too_few_samples",
                )
        if design.n_subjects * (1 - self.spec.subsample) < 1 - 1e-9:
            raise InputError(
                f"This subsample holds out none of the {design.n_subjects} subjects. Lower it.",
                "too_few_samples",
            )

    def draw(self, rng: Generator, number: int) -> Flags:
        return subsample(self.problem.outcome, self.problem.design, self.spec.subsample, rng)

    def _trained_on(self, training: Flags) -> Analysis:
        rows = np.setdiff1d(np.arange(self._numbered.n_samples), self.problem.rows[training])
        return self.analysis.settled().model_copy(
            update={"exclude_samples": [str(row + 1) for row in rows.tolist()]}
        )

    def try_arm(self, arm: int, replicate: Flags, seed: int, control: Control) -> Trial:
        from rfselect.forest.engine import Engine
        from rfselect.studies.holdout import auc_among, blind_votes, error_among, errors_by_class

        columns = select_once(self._numbered, self._trained_on(replicate), seed, control.span(0, 0.95))[0]
        assert columns is not None
        selected, outcome = np.flatnonzero(np.isin(self.problem.columns, columns)), self.problem.outcome
        votes = blind = blind_votes(outcome, replicate)
        if len(selected):
            if self._engine is None:
                self._engine = Engine(self.problem, self._forest, self.seed, None, True, control.span(1, 1))
            training = np.unique(self.problem.design.subjects[replicate])
            request = replace(self._predictor, stream=(seed,), kept=selected, subjects=training)
            votes = self._engine.sums(request, range(request.trees), control.span(0.95, 1))["votes"]
        errors = [
            error_among(outcome, *pair)
            for pair in ((votes, ~replicate), (blind, ~replicate), (votes, replicate))
        ]
        auc = auc_among(outcome, self.problem.design, votes, ~replicate)
        return Trial(np.array([*errors, auc, *errors_by_class(outcome, votes, ~replicate)]), selected)

    def first_stage(self) -> Stage:
        stage = self.stage([0], range(self.spec.resamples))
        return Stage(stage.parts + 1, stage.state)

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        if index < self.first_stage().parts - 1:
            return super().run_part(state, index, control)
        whole = run_plan(plan_on(self.problem, self.analysis), control)
        return {"result": np.frombuffer(whole.to_bytes(), np.uint8)}

    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Result:
        *parts, last = outputs
        records, whole = concatenated(parts), Result.from_bytes(last["result"].tobytes())
        frequency = np.full(len(whole.table["name"]), np.nan)
        counts = np.bincount(records["selected"], minlength=self.problem.p)
        frequency[self.problem.table_rows] = counts / self.spec.resamples
        index, index_error = jaccard(selected_lists(records))
        honest, own = self._summary(records, index_error, whole)
        warnings = [each for each in whole.warnings if each.code != "optimistic_error"]
        if len(warnings) < len(whole.warnings):
            warnings.append(Notice(code="optimistic_error", detail=own["advice"]))
        fields = dict(whole.document) | {
            "kind": "stability",
            "warnings": warnings,
            "summary": {**whole.summary, **own},
            "run": describe_run(self.spec, control, self.problem),
        }
        document = StabilityDocument(**fields, jaccard=index, holdout_error=honest)
        return Result(document, whole.table | {"frequency": frequency}, whole.figures)

    def _summary(
        self, records: Arrays, jaccard_se: float | None, whole: Result
    ) -> tuple[float | None, StabilitySummary]:
        """With the holdout error."""
        from rfselect.methods.out_of_bag import MEASURES

        outcome, measures = self.problem.outcome, records["measures"]
        (honest, spread), (chance, _), (refitted, _), (auc, auc_spread), *by_class = map(
            mean_and_error, measures.T
        )
        biased = whole.summary.get("biased_oob_error", refitted)
        # Nadeau and Bengio 2003: subsamples overlap, so more of them never make the error exact.
        overlap = math.sqrt(1 + len(measures) * (1 / self.spec.subsample - 1))
        advice = "Too few samples were held out to measure an error. Lower subsample."
        if honest is not None and chance is not None and biased is not None:
            advice = (
                f"Believe the holdout error, {honest:.3g}: the selection never saw those samples. "
                f"With no variable it is {chance:.3g}. The out-of-bag error of the selected variables, "
                f"{biased:.3g}, tends to be too low, since the same samples chose them."
            )
        summary: StabilitySummary = {
            "resamples": self.spec.resamples,
            "mean_selected": float(records["counts"].mean()),
            "jaccard_se": jaccard_se,
            "holdout_error_se": None if spread is None else spread * overlap,
            "holdout_error_measure": MEASURES[outcome.task],
            "chance_error": chance,
            "biased_oob_error": biased,
            "advice": advice,
        }
        if outcome.classes:
            summary["holdout_auc"] = auc
            summary["holdout_auc_se"] = None if auc_spread is None else auc_spread * overlap
            summary["holdout_error_by_class"] = dict(
                zip(outcome.classes, (mean for mean, _ in by_class), strict=True)
            )
        return honest, summary


JOB_KIND = JobKind(
    title="Stability",
    spec=Stability,
    plan=StabilityPlan,
    document=StabilityDocument,
    report=StabilityReport,
    command="stability",
)
