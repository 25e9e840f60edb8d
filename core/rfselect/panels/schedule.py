"""The sizes and forests that fitting a panel goes through. Planning uses this, so it needs no compiler."""

from functools import cache
from typing import Literal

from rfselect.forest.cost import tree_seconds
from rfselect.forest.settings import mtry_for
from rfselect.methods.defaults import MIN_NODE_SIZE
from rfselect.panels.specs import Panel
from rfselect.problem.problem import Problem
from rfselect.spec import Forest, Task

_LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40)
_MOST_WHEN_AUTO = 20
_TRIAL_TREES = 100


def sizes_for(size: int | Literal["auto"], variables: int) -> list[int]:
    """The sizes whose performance is measured."""
    most = min(variables, _MOST_WHEN_AUTO if size == "auto" else size)
    return [*(each for each in _LADDER if each < most), most]


def inner_folds(subjects: int) -> int:
    return 5 if subjects < 400 else 3


def trial_forest(forest: Forest) -> Forest:
    """A smaller one, for where it is only compared with others."""
    return forest.model_copy(update={"trees": min(forest.trees or 1, _TRIAL_TREES)})


def following_count(count: int, size: int) -> int:
    """How many of `count` variables survive a round of elimination that must pass through `size`."""
    survivors = count // 8 if count > 500 else count // 3 if count > 60 else count * 2 // 3
    return max(survivors, size) if count > size else max(1, survivors)


@cache
def ranking_forest(task: Task, samples: int, variables: int) -> Forest:
    """Small samples need many trees for a steady ranking, and theirs are cheap."""
    trees = min(100, max(40, 15_000 // samples)) * (5 if variables > 500 else 2 if variables > 60 else 1)
    leaf = max(3 if task == "survival" else 1, samples // 200)
    return Forest(
        trees=trees, mtry=max(2, round(1.5 * variables**0.5)), replace=True, sample_fraction=1.0,
        min_node_size=MIN_NODE_SIZE[task], min_leaf_size=leaf,
    )  # fmt: skip


def fit_seconds(spec: Panel, problem: Problem) -> float:
    """A rough time for one fold, which cuts the folds into parts."""
    task, n, p = problem.outcome.task, problem.n, problem.p
    sizes, inner = sizes_for(spec.size, p), inner_folds(problem.design.n_subjects)

    def seconds(forest: Forest, variables: int) -> float:
        return 2e-3 + (forest.trees or 0) * tree_seconds(forest, problem, mtry_for(forest, variables), True)

    search, count = 1e-8 * n * p, p
    while spec.model != "linear" and count > 1:
        search += seconds(ranking_forest(task, n, count), count)
        count = following_count(count, sizes[-1])
    trials = inner * (len(sizes) if spec.size == "auto" else 1) + len(sizes)
    forests = (
        seconds(spec.forest, p)
        + seconds(spec.forest, sizes[-1])
        + trials * seconds(trial_forest(spec.forest), sizes[-1])
    )
    return (inner + 1) * search + forests + 1e-7 * n * p * (1 + 3 * problem.design.adjusts)
