"""A prediction job: a model applied to new samples, and validated on those that have an outcome."""

import math
from collections.abc import Iterable

import numpy as np

from rfselect.arrays import Arrays, Floats
from rfselect.data.dataset import Dataset
from rfselect.errors import Notice
from rfselect.jobs import JobKind
from rfselect.panels.documents import Agreement, Performance, PredictionDocument, PredictionSummary
from rfselect.panels.metrics import measure
from rfselect.panels.model import read_model
from rfselect.panels.reports.prediction import PredictionReport
from rfselect.panels.specs import Prediction
from rfselect.panels.tables import observed_columns, stored_predictions
from rfselect.panels.validation import filled_prediction, new_design, new_outcome, trained_on
from rfselect.panels.variables import read_variables
from rfselect.parts import Control, Estimate, Plan, Stage
from rfselect.provenance import describe_run
from rfselect.result import Result, Usage

_BASE_BYTES, _BYTES_PER_SAMPLE, _BYTES_PER_NODE = 300 << 20, 3000, 300
_FEWEST_VALIDATED = 4


class PredictionPlan(Plan):
    """It is quick, so its one part does nothing and `advance` does the work."""

    spec: Prediction

    def __init__(self, dataset: Dataset, spec: Prediction, model: bytes) -> None:
        self._dataset, self._model = dataset, read_model(model)
        self.spec, self.warnings = filled_prediction(dataset, spec, self._model), []
        read_variables(dataset, self._model.variables, [])
        if self._model.scaling:
            self._model.scaling.present(dataset, [])
        self._outcome, self._rows = None, np.empty(0, np.int64)
        if self.spec.outcome is not None:
            self._outcome = new_outcome(dataset, self.spec.outcome, self._model, self.warnings)
            unseen = ~trained_on(dataset, self._model, self.warnings)
            self._rows = np.flatnonzero(~np.isnan(self._outcome.y) & unseen)
            self._design = new_design(dataset, self.spec, self._rows)
        scorer, samples = self._model.scorer, dataset.n_samples
        trees, nodes = (len(scorer.roots), len(scorer.left)) if scorer.kind == "forest" else (0, 0)
        pairs = len(self._rows) ** 2 * (self._model.task == "survival")
        self.estimate = Estimate(
            seconds=0.01 + samples * (5e-6 + 4e-8 * trees) + 1e-8 * pairs,
            memory_bytes=_BASE_BYTES
            + dataset.matrix.nbytes
            + _BYTES_PER_SAMPLE * samples
            + _BYTES_PER_NODE * nodes,
        )

    def first_stage(self) -> Stage:
        return Stage(1)

    def run_part(self, state: Arrays, index: int, control: Control) -> Arrays:
        return {}

    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Result:
        dataset, model = self._dataset, self._model
        predicted = model.applied(dataset, control.threads)
        warnings = [*self.warnings, *predicted.warnings]
        performance, agreed, figures = self._validated(predicted.numbers[self._rows], warnings)
        summary: PredictionSummary = {
            **agreed,
            "task": model.task,
            "model": model.scorer.kind,
            "classes": model.classes,
            "samples": dataset.n_samples,
            "outside_range": int(predicted.table["outside_range"].sum()),
            "incomplete": int(predicted.table["incomplete"].sum()),
            "validated_on": len(self._rows) if performance else 0,
            "cross_validated": model.performance,
        }
        used = {"samples": Usage(used=dataset.n_samples), "variables": Usage(used=len(model.names))}
        run = describe_run(self.spec, control, None)
        run = run.model_copy(update=used | {"sha256": dataset.sha256, "reading": dataset.reading})
        document = PredictionDocument(
            kind="prediction",
            selected=model.names,
            warnings=warnings,
            summary=summary,
            run=run,
            performance=performance,
        )
        table: Arrays = {"sample": np.array(dataset.sample_labels, object)}
        table |= (observed_columns(self._outcome) if self._outcome else {}) | predicted.table
        return Result(document, {}, figures | stored_predictions(table))

    def _validated(
        self, predicted: Floats, warnings: list[Notice]
    ) -> tuple[Performance | None, Agreement, Arrays]:
        from rfselect.panels import intervals
        from rfselect.panels.agreement import agreement

        if self._outcome is None or len(self._rows) == 0:
            return None, {}, {}
        outcome, design = self._outcome.of(self._rows), self._design
        found = measure(outcome, predicted, design.subjects, design.strata, np.zeros_like(design.strata))
        if math.isnan(found.value) or design.n_subjects < _FEWEST_VALIDATED:
            detail = "Too few samples differ in their outcome to measure the model's performance."
            warnings.append(Notice(code="not_validated", detail=detail))
            return None, {}, {}
        performance = intervals.performance(found.value, found.variance, outcome, design)
        return performance, *agreement(outcome, predicted[None], self._model.link.usual)


JOB_KIND = JobKind(
    title="Prediction",
    spec=Prediction,
    plan=PredictionPlan,
    document=PredictionDocument,
    report=PredictionReport,
    takes_model=True,
)
