"""From the folds' predictions and the final fit to a panel's result."""

import math
from dataclasses import replace
from typing import get_args

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.errors import Notice
from rfselect.panels import intervals
from rfselect.panels.agreement import agreement
from rfselect.panels.documents import (
    Baseline,
    Member,
    PanelDocument,
    PanelSummary,
    Performance,
    SizedPerformance,
    StandIn,
)
from rfselect.panels.metrics import CHANCE, Measured, measure
from rfselect.panels.model import read_model
from rfselect.panels.schedule import sizes_for
from rfselect.panels.source import Source
from rfselect.panels.specs import Panel
from rfselect.panels.tables import as_figure, observed_columns, predicted_columns, stored_predictions
from rfselect.parts import Control
from rfselect.problem.problem import Problem
from rfselect.provenance import describe_run
from rfselect.result import Result


class _HeldOut:
    """What the folds predicted, under the names that `run_fold` gives."""

    def __init__(self, source: Source, folds: Ints, by_fold: list[Arrays]) -> None:
        self._outcome, self._design, self._folds, self._by_fold = (
            source.outcome,
            source.design,
            folds,
            by_fold,
        )

    def predictions(self, name: str, *at: int) -> Floats:
        """By repeat, sample and class."""
        predicted = np.empty((*self._folds.shape, self._by_fold[0]["panel"].shape[1]))
        for number, found in enumerate(self._by_fold):
            repeat, fold = divmod(number, len(self._by_fold) // len(self._folds))
            predicted[repeat, self._folds[repeat] == fold] = found[name][at]
        return predicted

    def _measures(self, name: str, *at: int) -> list[Measured]:
        pairs, design = zip(self.predictions(name, *at), self._folds, strict=True), self._design
        return [measure(self._outcome, own, design.subjects, design.strata, folds) for own, folds in pairs]

    def performance(self, name: str, *at: int) -> Performance:
        found = intervals.performance(
            *intervals.over_repeats(self._measures(name, *at)), self._outcome, self._design
        )
        return {**found, "low": found["value"], "high": found["value"]} if name == "chance" else found

    def gain(self, name: str, over: str) -> Performance:
        gains = list(map(Measured.less, self._measures(name), self._measures(over)))
        return intervals.difference(*intervals.over_repeats(gains), self._outcome, self._design)


def assemble(
    source: Source, spec: Panel, folds: Ints, by_fold: list[Arrays], final: Arrays, control: Control
) -> Result:
    problem, outcome, held_out = source.problem, source.outcome, _HeldOut(source, folds, by_fold)
    performance, predicted = held_out.performance("panel"), held_out.predictions("panel")
    model = replace(read_model(final["model"].tobytes()), performance=performance)
    agreed, figures = agreement(outcome, predicted, model.link.usual)
    summary: PanelSummary = {
        "model": model.scorer.kind,
        "search": final["search"].item(),
        "forest_share": float(np.mean([found["is_forest"] for found in by_fold])),
        "beats_chance": performance["low"] > CHANCE[performance["metric"]],
    }
    summary.update(agreed)  # type: ignore[typeddict-item]
    if model.formula:
        summary["formula"] = model.formula
    if "covariates" in by_fold[0]:
        summary["gain_over_covariates"] = held_out.gain("covariates_and_panel", "covariates")
    chosen = np.concatenate([found["members"] for found in by_fold])
    frequency = np.bincount(chosen, minlength=problem.p) / len(by_fold)
    document = PanelDocument(
        kind="panel",
        selected=model.names,
        warnings=[*problem.warnings, *_doubts(summary)],
        summary=summary,
        run=describe_run(spec, control, problem),
        performance=performance,
        by_size=[
            SizedPerformance(size=size, **held_out.performance("by_size", at))
            for at, size in enumerate(sizes_for(spec.size, problem.p))
        ],
        baselines={name: held_out.performance(name) for name in get_args(Baseline) if name in by_fold[0]},
        members=_members(problem, final, frequency),
    )
    order = np.argsort(problem.rows)
    samples = np.array([problem.dataset.sample_labels[row] for row in problem.rows[order]], object)
    table = observed_columns(outcome.of(order)) | predicted_columns(
        predicted.mean(axis=0)[order], outcome.classes
    )
    figures |= stored_predictions({"sample": samples} | table) | {"model": as_figure(model.to_bytes())}
    figures |= {name: final[name] for name in ("effect_values", "effect_means")}
    if outcome.classes:
        figures |= {"classes": np.array(outcome.classes), "class_sizes": outcome.class_sizes}
    return Result(document, _variables_table(problem, final, frequency), figures)


def _doubts(summary: PanelSummary) -> list[Notice]:
    """So that a program which reads only `selected` is told."""
    if not summary["beats_chance"]:
        detail = "The panel's interval includes chance, so its variables may be noise."
        return [Notice(code="no_better_than_chance", detail=detail)]
    if "gain_over_covariates" in summary and summary["gain_over_covariates"]["low"] <= 0:
        detail = "The interval of what the panel adds to the covariates includes 0."
        return [Notice(code="no_gain_over_covariates", detail=detail)]
    return []


def _members(problem: Problem, final: Arrays, frequency: Floats) -> list[Member]:
    columns = (final[name].tolist() for name in ("members", "adds", "stand_ins", "correlations"))
    return [
        Member(
            name=problem.names[at],
            frequency=float(frequency[at]),
            adds=None if math.isnan(adds) else adds,
            stand_ins=[
                StandIn(name=problem.names[other], correlation=correlation)
                for other, correlation in zip(others, correlations, strict=True)
                if other >= 0
            ],
        )
        for at, adds, others, correlations in zip(*columns, strict=True)
    ]


def _variables_table(problem: Problem, final: Arrays, frequency: Floats) -> Arrays:
    names = np.array([problem.predictors.candidates.names[at] for at in problem.predictors.listed], object)
    rows, (rank, often, adds) = problem.table_rows, np.full((3, len(names)), np.nan)
    members, stands_in_for = rows[final["members"]], np.full(len(names), None, object)
    rank[members], often[rows], adds[members] = np.arange(1, len(members) + 1), frequency, final["adds"]
    # The closest are written last, so a variable that could stand in for two members names the nearer.
    for flat in np.argsort(np.abs(final["correlations"]), axis=None, kind="stable"):
        if (other := final["stand_ins"].flat[flat]) >= 0:
            stands_in_for[rows[other]] = names[members[flat // final["stand_ins"].shape[1]]]
    return {
        "name": names,
        "rank": rank,
        "selected": ~np.isnan(rank),
        "frequency": often,
        "adds": adds,
        "stands_in_for": stands_in_for,
    }
