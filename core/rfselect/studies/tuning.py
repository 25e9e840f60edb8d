"""Tuning: scoring forest settings on effects planted in the user's own matrix."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rfselect import registry
from rfselect.arrays import Arrays
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, Notice
from rfselect.forest.settings import mtry_for
from rfselect.jobs import JobKind
from rfselect.methods.defaults import SUBSAMPLE
from rfselect.methods.planning import plan_on
from rfselect.methods.selection_plan import AnySelection
from rfselect.parts import Control, Estimate, Stage
from rfselect.provenance import describe_run
from rfselect.result import Result
from rfselect.spec import Analysis
from rfselect.studies.designs import Simulation
from rfselect.studies.documents import Row, TuningDocument, TuningSummary
from rfselect.studies.grid import Arm, Setting, add_arm, changed, mtry_columns, settings_of
from rfselect.studies.planting import Planter
from rfselect.studies.recommending import holds_fdr, recommend, survivors
from rfselect.studies.reports.tuning import TuningReport
from rfselect.studies.scoring import Scorer
from rfselect.studies.specs import GridValues, Tuning
from rfselect.studies.trials import Trial, Trials, concatenated, selection_of

_USUAL_FDR = 0.05
_CELLS_TUNED = 4_000_000
"""Small data get more replicates: they cost less, and their false discoveries come in bursts."""


class TuningPlan(Trials[Simulation]):
    """Successive halving: all settings get a quarter of the replicates, half of them half, and a quarter all.

    The state of a later stage also holds the records so far.
    """

    spec: Tuning

    def __init__(self, dataset: Dataset, spec: Tuning) -> None:
        if spec.covariates or spec.hidden_factors:
            raise InputError(
                "A tuning permutes the outcome, which would cut its link to covariates and hidden factors. "
                "Tune without them, and add them to the recommended analysis.",
                "contradictory_options",
            )
        usual, self.seed = selection_of(dataset, spec)
        self.problem, self.analysis = usual.problem, usual.spec
        self.warnings, self._usual_seconds = usual.warnings, usual.estimate.seconds
        planted = spec.planted or max(1, min(max(10, self.problem.p // 50), 100, self.problem.p // 3))
        if planted >= self.problem.p:
            raise InputError(
                f"Effects in {planted:,} of {self.problem.p:,} usable predictors leave none as noise.",
                "invalid_spec",
            )
        self.grid = self._default_grid(usual) if spec.grid is None else spec.grid
        crossed = spec.grid is not None if spec.crossed is None else spec.crossed
        self.target = spec.fdr or _promised_fdr(self.analysis)
        replicates = spec.replicates or min(40, max(8, _CELLS_TUNED // (self.problem.n * self.problem.p)))
        filled = {"grid": self.grid, "crossed": crossed, "planted": planted, "fdr": self.target}
        filled |= {"kind": spec.kind, "replicates": replicates}
        self.spec = spec.model_copy(update=dict(self.analysis) | filled)
        self.arms: list[Arm] = []
        for setting in settings_of(self.grid, crossed):
            add_arm(self.arms, 0, self._plan_with(setting), setting)
        self.arm_seconds = np.array([arm.seconds for arm in self.arms])
        self.planter = Planter(self.problem, self.analysis, planted)
        self.scorer = Scorer(self.planter.effects)
        self._ends = sorted({max(2, math.ceil(replicates / share)) for share in (4, 2, 1)})
        self._dearest = np.cumsum([0, *map(self._most_seconds, range(len(self._ends)))])
        self.estimate = Estimate(
            seconds=self._dearest[-1],
            memory_bytes=max(arm.memory_bytes for arm in self.arms) + 40 * self.problem.n * self.problem.p,
        )

    def _plan_with(self, setting: Setting) -> AnySelection:
        forest = changed(self.analysis.forest, setting)
        return plan_on(self.problem, self.analysis.model_copy(update={"forest": forest}))

    def _default_grid(self, usual: AnySelection) -> GridValues:
        """The two settings that Fouodo et al. found to matter, each one step down and one step up."""
        forest, columns = self.analysis.forest, mtry_columns(usual)
        share, fraction = mtry_for(forest, columns) / columns, forest.sample_fraction or 1
        steps = {
            "mtry_prop": [float(f"{min(1, share * step):.2g}") for step in (0.5, 2.5)],
            "sample_fraction": [0.4, SUBSAMPLE]
            if fraction > 0.8
            else [round(fraction * SUBSAMPLE, 2), 1 if forest.replace else 0.8],
        }
        grid: GridValues = {}
        for name, values in steps.items():
            for value in values:
                try:
                    self._plan_with({name: value})
                except InputError:
                    continue  # On few samples, a smaller tree cannot split.
                grid.setdefault(name, []).append(value)
        return grid

    def _challengers(self, round_: int) -> int:
        """The most settings, beside the default, that take part in a round."""
        return math.ceil((len(self.arms) - 1) / (1 << round_))

    def _replicates(self, round_: int) -> range:
        return range(*[0, *self._ends][round_ : round_ + 2])

    def _most_seconds(self, round_: int) -> float:
        dearest = np.sort(self.arm_seconds[1:])[::-1][: self._challengers(round_)]
        return float(self.arm_seconds[0] + dearest.sum()) * len(self._replicates(round_))

    def _round(self, round_: int, arms: Iterable[int], records: Arrays) -> Stage:
        stage = self.stage(arms, self._replicates(round_))
        start, end = (self._dearest[round_ : round_ + 2] / self._dearest[-1]).tolist()
        return replace(stage, state=stage.state | records, progress=(start, end))

    def draw(self, rng: Generator, number: int) -> Simulation:
        return self.planter.draw(rng)

    def try_arm(self, arm: int, replicate: Simulation, seed: int, control: Control) -> Trial:
        return self.scorer.trial(replicate, self.planter.adapted(self.arms[arm].analysis), seed, control)

    def first_stage(self) -> Stage:
        return self._round(0, range(len(self.arms)), {})

    def advance(self, state: Arrays, outputs: Iterable[Arrays], control: Control) -> Stage | Result:
        records = concatenated([state, *outputs] if "measures" in state else outputs)
        scores, alive = self.scorer.rows(self.arms, self.grid, records), state["arms"].tolist()
        following = self._ends.index(state["replicates"][-1] + 1) + 1
        if following < len(self._ends):
            kept = survivors(scores, alive, self.target, self._challengers(following))
            return self._round(following, kept, records)
        return self._result(scores, alive, float(self.arm_seconds[records["arm"]].sum()), control)

    def _result(self, scores: list[Row], finalists: list[int], seconds: float, control: Control) -> Result:
        method = self.analysis.method
        rule = registry.method(method.name).rule
        is_built_to_hold = rule.holds_fdr and _promised_fdr(self.analysis) <= self.target
        for number, row in enumerate(scores):
            row["dropped"] = number not in finalists
            holds = holds_fdr(row, self.target, presumed=is_built_to_hold and number == 0)
            row["fdr_holds"] = None if row["dropped"] else holds
        chosen, reason, advice = recommend(scores, finalists, self.target)
        for number, row in enumerate(scores):
            row["recommended"] = number == chosen
        warnings = list(self.warnings)
        if reason == "no_setting_holds":
            warnings.append(Notice(code=reason, detail=advice))
        elif scores[chosen]["fdr"] > self.target:
            detail = (
                f"The FDR came out above {self.target:g}, but within noise. More replicates would settle it."
            )
            warnings.append(Notice(code="fdr_uncertain", detail=detail))
        elif not rule.holds_fdr:
            advice += (
                f" That FDR is for {self.spec.planted:,} true variables. With few or none, expect a "
                f"higher one from {method.name}, or use calibrated."
            )
        summary: TuningSummary = {
            "setting": scores[chosen]["setting"],
            "reason": reason,
            "advice": advice,
            "target_fdr": self.target,
            "fdr_holds": scores[chosen]["fdr_holds"],
            "planted": self.spec.planted or 0,
            "effects": self.scorer.size_labels,
            "fields": list(self.grid),
            "cost_in_selections": round(seconds / self._usual_seconds, 1),
        }
        document = TuningDocument(
            kind="tuning",
            selected=[],
            warnings=warnings,
            summary=summary,
            run=describe_run(self.spec, control, self.problem),
            scores=scores,
            recommended=self.arms[chosen].analysis.model_dump(mode="json"),
        )
        return Result(document, {})


def _promised_fdr(analysis: Analysis) -> float:
    method = analysis.method
    is_rate = registry.method(method.name).rule.holds_fdr or getattr(method, "adjust", "none") != "none"
    return getattr(method, "alpha", _USUAL_FDR) if is_rate else _USUAL_FDR


JOB_KIND = JobKind(
    title="Tuning", spec=Tuning, plan=TuningPlan, document=TuningDocument, report=TuningReport, command="tune"
)
