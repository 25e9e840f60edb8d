"""From an analysis as the user wrote it to a checked plan with every default filled in."""

import secrets
from typing import Any

import numpy as np

from rfselect.data.dataset import Dataset
from rfselect.methods.altmann import AltmannSelection
from rfselect.methods.backward_elimination import BackwardEliminationSelection
from rfselect.methods.boruta import BorutaSelection
from rfselect.methods.breiman_cutler import BreimanCutlerSelection
from rfselect.methods.calibrated import CalibratedSelection
from rfselect.methods.defaults import check_forest, filled_forest
from rfselect.methods.ranking import RankingSelection
from rfselect.methods.rules import check_unadjusted_categories, choose_importance
from rfselect.methods.selection_plan import Selection
from rfselect.methods.vita import VitaSelection
from rfselect.problem.problem import Problem, make_problem
from rfselect.spec import MAX_SEED, Analysis, Importance, MethodName

SELECTIONS: dict[MethodName, type[Selection[Any]]] = {
    "calibrated": CalibratedSelection,
    "vita": VitaSelection,
    "boruta": BorutaSelection,
    "altmann": AltmannSelection,
    "backward_elimination": BackwardEliminationSelection,
    "breiman_cutler": BreimanCutlerSelection,
    "ranking": RankingSelection,
}
CONDITIONING_THRESHOLD = 0.95


def drawn_seed(seed: int | None) -> int:
    return secrets.randbelow(MAX_SEED + 1) if seed is None else seed


def plan_selection(dataset: Dataset, spec: Analysis) -> Selection[Any]:
    return plan_on(make_problem(dataset, spec), spec)


def plan_on(problem: Problem, spec: Analysis) -> Selection[Any]:
    """For a problem made from a spec that differs at most in method, importance, forest and seed."""
    selection = SELECTIONS[spec.method.name]
    task, asked = problem.outcome.task, spec.importance
    importance = choose_importance(spec.method.name, spec.forest.kind, task, asked.name if asked else None)
    if problem.design.adjusts:
        categories = np.flatnonzero(problem.predictors.many_levels[problem.columns])
        check_unadjusted_categories(spec.method.name, [problem.names[at] for at in categories])
    threshold = asked.threshold if asked else None
    if threshold is None and importance == "conditional_permutation":
        threshold = CONDITIONING_THRESHOLD
    spec = selection.with_own_defaults(problem, spec)
    forest = filled_forest(spec.forest, problem, importance)
    leaves_some_out = bool(forest.replace) or forest.sample_fraction != 1
    filled = {
        "task": task,
        "classes": spec.classes or problem.outcome.classes or None,
        "importance": Importance(name=importance, threshold=threshold),
        "forest": forest,
        "oob_error": selection.error_is_free(importance) and leaves_some_out
        if spec.oob_error is None
        else spec.oob_error,
        "seed": drawn_seed(spec.seed),
    }
    spec = spec.model_copy(update=filled)
    check_forest(spec, problem, importance)
    return selection(problem, spec)
