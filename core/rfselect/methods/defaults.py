"""Filling in a forest's defaults, and refusing settings that cannot work on these data."""

import numpy as np

from rfselect.errors import InputError
from rfselect.forest.settings import bag_size, draws_for, min_node_size_for, pools_for
from rfselect.problem.problem import Problem
from rfselect.spec import Analysis, Forest, ImportanceName

SUBSAMPLE = 0.632

MIN_NODE_SIZE = {"classification": 1, "regression": 5, "survival": 3}
_CFOREST_MIN_NODE_SIZE, _CFOREST_MIN_LEAF_SIZE = 19, 7


def default_trees(samples: int) -> int:
    """10,000 up to 250 samples. Larger trees make more splits, so fewer are needed: down to 500."""
    return min(10_000, max(500, 2_500_000 // samples // 100 * 100))


def with_defaults(forest: Forest, **defaults: object) -> Forest:
    return forest.model_copy(
        update={name: value for name, value in defaults.items() if getattr(forest, name) is None}
    )


def filled_forest(forest: Forest, problem: Problem, importance: ImportanceName) -> Forest:
    task, conditional = problem.outcome.task, forest.kind == "cforest"
    forest = with_defaults(forest, replace=not conditional and importance != "holdout_permutation")
    node_size = _CFOREST_MIN_NODE_SIZE if conditional else MIN_NODE_SIZE[task]
    return with_defaults(
        forest,
        trees=default_trees(problem.n),
        mtry="sqrt" if forest.mtry_prop is None else None,
        sample_fraction=1.0 if forest.replace else SUBSAMPLE,
        min_node_size=node_size if forest.min_node_size_prop is None else None,
        min_leaf_size=_CFOREST_MIN_LEAF_SIZE if conditional else 3 if task == "survival" else 1,
        balance=False,
    )


def can_balance(problem: Problem) -> bool:
    return problem.outcome.task == "classification" and not problem.design.within_subjects


def check_forest(spec: Analysis, problem: Problem, importance: ImportanceName) -> None:
    forest, holds_out = spec.forest, importance == "holdout_permutation"
    if isinstance(forest.mtry, int) and forest.mtry > problem.p:
        raise InputError(
            f"mtry is {forest.mtry:,}, but there are only {problem.p:,} usable predictors.", "mtry_too_large"
        )
    if forest.balance and not can_balance(problem):
        raise InputError(
            "balance needs classes, and with groups one class per subject.", "contradictory_options"
        )
    pools = np.bincount(pools_for(forest, problem))
    if holds_out and pools.min() < 2:
        raise InputError(
            "holdout_permutation with balance needs two subjects in each class.", "too_few_samples"
        )
    draws_all = not forest.replace and draws_for(forest, int(pools.min())) >= pools.min()
    if draws_all and (spec.oob_error or (importance.endswith("permutation") and not holds_out)):
        raise InputError(
            f"{'oob_error' if spec.oob_error else importance} needs out-of-bag samples, but without "
            "replacement this sample_fraction leaves none. Lower it, or set replace to true.",
            "no_out_of_bag",
        )
    drawn = bag_size(forest, problem) // (2 if holds_out else 1)
    needed = max(min_node_size_for(forest, problem.n) + 1, 2 * (forest.min_leaf_size or 1))
    if drawn < needed:
        raise InputError(
            f"A tree draws {drawn} samples, but a split needs {needed}, so no tree could grow. Lower "
            "min_node_size or min_leaf_size, or raise sample_fraction.",
            "no_splits",
        )
