"""From an analysis as the user wrote it to a checked plan with every default filled in."""

import secrets

import numpy as np

from rfselect import registry
from rfselect.data.dataset import Dataset
from rfselect.jobs import JobKind
from rfselect.methods.defaults import check_forest, filled_forest
from rfselect.methods.rules import check_unadjusted_categories, choose_importance
from rfselect.methods.selection_plan import AnySelection
from rfselect.problem.problem import Problem, make_problem
from rfselect.report.selection import selection_report
from rfselect.result import SelectionDocument
from rfselect.spec import MAX_SEED, Analysis, Importance

CONDITIONING_THRESHOLD = 0.95


def drawn_seed(seed: int | None) -> int:
    return secrets.randbelow(MAX_SEED + 1) if seed is None else seed


def plan_selection(dataset: Dataset, spec: Analysis) -> AnySelection:
    return plan_on(make_problem(dataset, spec), spec)


def plan_on(problem: Problem, spec: Analysis) -> AnySelection:
    """For a problem made from a spec that differs at most in method, importance, forest and seed."""
    selection = registry.method(spec.method.name).plan
    task, asked = problem.outcome.task, spec.importance
    importance = choose_importance(spec.method.name, spec.forest.kind, task, asked.name if asked else None)
    if problem.design.adjusts and problem.dataset.matrix.is_loaded:  # Else they may yet be left out.
        categories = np.flatnonzero(problem.predictors.many_levels[problem.columns])
        check_unadjusted_categories(spec.method.name, [problem.names[at] for at in categories])
    threshold = asked.threshold if asked else None
    if threshold is None and importance == "conditional_permutation":
        threshold = CONDITIONING_THRESHOLD
    spec = selection.with_own_defaults(problem, spec)
    forest = filled_forest(spec.forest, problem, importance)
    leaves_some_out = bool(forest.replace) or forest.sample_fraction != 1
    filled = {
        **{name: getattr(problem.spec, name) for name in ("task", "classes", "scaling", "hidden_factors")},
        **{name: getattr(problem.spec, name) or getattr(spec, name) for name in ("strata", "groups")},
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


JOB_KIND = JobKind(
    title="Variable selection",
    spec=Analysis,
    plan=plan_selection,
    document=SelectionDocument,
    report=selection_report,
    command="select",
)
