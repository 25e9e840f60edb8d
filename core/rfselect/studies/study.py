"""A simulation study: methods and settings, scored on the replicates of a design."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from rfselect import registry
from rfselect.arrays import Arrays
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, LimitError, Notice, listing
from rfselect.jobs import JobKind
from rfselect.methods.planning import drawn_seed, plan_on
from rfselect.methods.rules import importances_for
from rfselect.parts import Control, Estimate, Stage
from rfselect.problem.problem import make_problem
from rfselect.provenance import describe_run
from rfselect.result import Result
from rfselect.spec import Analysis, Forest, Importance, MethodOptions
from rfselect.studies.catalogue import look_up
from rfselect.studies.designs import Simulation
from rfselect.studies.documents import StudyDocument, StudySummary
from rfselect.studies.grid import Arm, add_arm, changed, settings_of
from rfselect.studies.reports.study import StudyReport
from rfselect.studies.scoring import Scorer, optima
from rfselect.studies.specs import GridValues, Strobl, Study, Study2
from rfselect.studies.trials import Trial, Trials, concatenated

_MOST_ARMS = 500


class StudyPlan(Trials[Simulation]):
    spec: Study

    def __init__(self, base: Dataset | None, spec: Study) -> None:
        self.base, self.entry, self.seed = base, look_up(spec.design, base), drawn_seed(spec.seed)
        is_strobl = isinstance(spec.design, Strobl)
        published = spec.grid == "paper" or (spec.grid is None and is_strobl)
        self.grid: GridValues = self.entry.grid if published else {}
        if isinstance(spec.grid, dict):
            self.grid = spec.grid
        methods, importances = spec.methods or self.entry.methods, spec.importances
        if not is_strobl and not any(registry.method(method.name).rule.selects for method in methods):
            raise InputError(
                f"{methods[0].name} selects nothing, so {spec.design.name} has nothing to score. "
                "Use calibrated.",
                "invalid_combination",
            )
        if importances is None:
            names = self.entry.importances if methods == self.entry.methods else []
            importances = [Importance(name=name) for name in names]
        filled = {"design": self.entry.options, "methods": methods, "importances": importances}
        self.spec = spec.model_copy(update=filled | {"grid": self.grid, "seed": self.seed})
        self.example = example = self.replicate(0)[0]
        self.warnings = []
        self.arms = self._arms(methods, importances)
        self.arm_seconds = np.array([arm.seconds for arm in self.arms])
        self.scorer = Scorer(
            example.effects, example.dataset.names if is_strobl else (), not isinstance(spec.design, Study2)
        )
        self.estimate = Estimate(
            seconds=self.arm_seconds.sum() * spec.replicates,
            memory_bytes=max(arm.memory_bytes for arm in self.arms) + 5 * example.dataset.matrix.nbytes,
        )

    def _arms(self, methods: list[MethodOptions], importances: list[Importance]) -> list[Arm]:
        settings = settings_of(self.grid, self.spec.crossed)
        if (count := len(methods) * max(1, len(importances)) * len(settings)) > _MOST_ARMS:
            raise LimitError(
                f"Methods, importances and settings make {count:,} rows, and the limit is {_MOST_ARMS}.",
                "limit_exceeded",
            )
        if any(len({each.name for each in named}) < len(named) for named in (methods, importances)):
            raise InputError(
                "Give each method and importance once. Studies with one seed share their replicates.",
                "invalid_spec",
            )
        arms: list[Arm] = []
        skipped = set()
        problem = make_problem(self.example.dataset, Analysis(outcome=self.example.outcome, scaling="none"))
        for method in methods:
            asked = self._baseline(method)
            valid = [each for each in importances if each.name in importances_for(method.name, asked.kind)]
            # With none valid, planning the first one gives the refusal.
            chosen: list[Importance | None] = [*(valid or importances[:1])] or [None]
            for importance in chosen:
                baseline = len(arms)
                for setting in settings:
                    # Defaults depend on each other, so only another kind of forest gets its own afresh.
                    is_fresh = not setting or setting.get("kind", asked.kind) != asked.kind
                    forest = changed(asked if is_fresh else arms[baseline].analysis.forest, setting)
                    offered = importances_for(method.name, forest.kind)
                    if setting and (not offered or (importance and importance.name not in offered)):
                        skipped.add(f"{importance.name if importance else method.name} on {forest.kind}")
                        continue
                    analysis = Analysis(
                        outcome=self.example.outcome,
                        scaling="none",
                        method=method,
                        importance=importance,
                        forest=forest,
                        oob_error=False,
                        seed=self.seed,
                    )
                    add_arm(arms, baseline, plan_on(problem, analysis), setting)
        if skipped:
            detail = f"Left out combinations that do not exist: {listing(sorted(skipped))}."
            self.warnings.append(Notice(code="invalid_combination", detail=detail))
        return arms

    def _baseline(self, method: MethodOptions) -> Forest:
        is_published = method.name in [each.name for each in self.entry.methods]
        changes = self.spec.forest.model_dump(exclude_none=True)
        return changed(self.entry.baseline if is_published else Forest(), changes)

    def draw(self, rng: Generator, number: int) -> Simulation:
        return self.entry.draw(rng, number)

    def try_arm(self, arm: int, replicate: Simulation, seed: int, control: Control) -> Trial:
        return self.scorer.trial(replicate, self.arms[arm].analysis, seed, control)

    def first_stage(self) -> Stage:
        return self.stage(range(len(self.arms)), range(self.spec.replicates))

    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Result:
        scores = self.scorer.rows(self.arms, self.grid, concatenated(outputs))
        summary: StudySummary = {
            "design": self.spec.design.name,
            "samples": self.example.dataset.n_samples,
            "n_variables": self.example.dataset.n_variables,
            "true_variables": len(self.example.true_variables),
            "effects": self.scorer.size_labels,
            "variables": list(self.scorer.reported),
            "fields": list(self.grid),
            "optima": optima(scores, list(self.grid)),
            "baselines": [
                arm.analysis.model_dump(mode="json", include={"method", "importance", "forest"})
                for arm in self.arms
                if not arm.varied
            ],
        }
        run = describe_run(self.spec, control, None)
        if self.base:
            run.sha256, run.reading = self.base.sha256, self.base.reading
        run.samples, run.variables = self.entry.usage
        document = StudyDocument(
            kind="study", selected=[], warnings=self.warnings, summary=summary, run=run, scores=scores
        )
        return Result(document, {})


JOB_KIND = JobKind(
    title="Study",
    spec=Study,
    plan=StudyPlan,
    document=StudyDocument,
    report=StudyReport,
    needs_dataset=False,
    command="study",
)
