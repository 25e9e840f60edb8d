"""Checking a panel's request against its data, and filling in its defaults."""

import math

from rfselect.errors import InputError, LimitError
from rfselect.forest.settings import bag_size
from rfselect.methods.defaults import check_forest, filled_forest, with_defaults
from rfselect.methods.planning import drawn_seed
from rfselect.panels.model import MOST_NODES
from rfselect.panels.specs import MOST_CLASSES, Panel
from rfselect.problem.problem import Problem
from rfselect.problem.resampling import subjects_by_kind
from rfselect.spec import Forest

_TREES, _FOLDS = 500, 10
_FEWEST_OF_A_KIND, _FEWEST_SUBJECTS = 5, 10


def filled_panel(problem: Problem, spec: Panel) -> Panel:
    outcome, subjects = problem.outcome, problem.design.n_subjects
    if len(outcome.classes) > MOST_CLASSES:
        raise LimitError(
            f"A panel takes at most {MOST_CLASSES} classes, and the outcome has {len(outcome.classes):,}. "
            "Choose some with classes.",
            "too_many_classes",
        )
    most_folds = _check_subjects(problem)
    if spec.folds is not None and spec.folds > most_folds:
        raise InputError(f"folds: these samples can fill at most {most_folds}.", "too_few_samples")
    filled = {
        **{name: getattr(problem.spec, name) for name in ("task", "classes", "scaling")},
        **{name: getattr(problem.spec, name) or getattr(spec, name) for name in ("strata", "groups")},
        "forest": _filled_forest(problem, spec.forest),
        "folds": spec.folds or min(_FOLDS, most_folds),
        "cv_repeats": spec.cv_repeats or (3 if subjects < 200 else 2 if subjects < 500 else 1),
        "seed": drawn_seed(spec.seed),
    }
    spec = spec.model_copy(update=filled)
    check_forest(spec, problem, "impurity")
    return spec


def _check_subjects(problem: Problem) -> int:
    """Returns the most folds that each get something to compare."""
    subjects, kinds = problem.design.n_subjects, subjects_by_kind(problem.outcome, problem.design)
    needs = [(label, count, _FEWEST_OF_A_KIND) for label, count in kinds.items()]
    for label, count, needed in [*needs, ("in all", subjects, _FEWEST_SUBJECTS)]:
        if count < needed:
            raise InputError(
                f"To be validated, a panel needs at least {needed} subjects {label}, and there are {count}.",
                "too_few_samples",
            )
    return min([subjects // 2, *kinds.values()])


def _filled_forest(problem: Problem, asked: Forest) -> Forest:
    """On tall data the leaves are larger by default, so that the model fits in its file."""
    forest = filled_forest(with_defaults(asked, trees=_TREES), problem, "impurity")
    trees, drawn = forest.trees or 0, bag_size(forest, problem)
    if asked.min_leaf_size is None:
        needed = math.ceil(2 * drawn * min(trees, _TREES) / MOST_NODES)
        forest = forest.model_copy(update={"min_leaf_size": max(forest.min_leaf_size or 1, needed)})
    leaves = min(drawn // (forest.min_leaf_size or 1), 2 ** min(forest.max_depth or 40, 40))
    if 2 * leaves * trees > MOST_NODES:
        raise LimitError(
            f"This forest could have over {MOST_NODES:,} nodes, which is more than a model holds. "
            "Ask for fewer trees, or a larger min_leaf_size.",
            "model_too_large",
        )
    return forest
