"""A forest's settings as numbers, and what they cost. Planning uses this, so it needs no compiler."""

import math

import numpy as np

from rfselect.data.dataset import Ints
from rfselect.problem.problem import Problem
from rfselect.spec import Forest


def _share(proportion: float, count: int) -> float:
    """Rounded, so that 0.29 of 100 is 29 and not 28.999..."""
    return round(proportion * count, 6)


def mtry_for(forest: Forest, columns: int) -> int:
    if forest.mtry_prop is not None:
        return max(1, int(_share(forest.mtry_prop, columns)))
    return min(forest.mtry, columns) if isinstance(forest.mtry, int) else math.isqrt(columns)


def min_node_size_for(forest: Forest, samples: int) -> int:
    return forest.min_node_size or max(1, int(_share(forest.min_node_size_prop or 0, samples)))


def pools_for(forest: Forest, problem: Problem) -> Ints:
    """The pool that each subject is drawn from: its class if classes are balanced, or else the only one."""
    pools = np.zeros(problem.design.n_subjects, np.int64)
    if forest.balance:
        pools[problem.design.subjects] = problem.outcome.y
    return pools


def draws_for(forest: Forest, smallest_pool: int) -> int:
    """The subjects that a tree draws from each pool."""
    rounded = math.ceil if forest.kind == "cforest" else math.floor
    return max(1, rounded(_share(forest.sample_fraction or 1, smallest_pool)))


def bag_size(forest: Forest, problem: Problem) -> int:
    """About how many samples a tree draws, repeats counted."""
    sizes = np.bincount(pools_for(forest, problem))
    subjects = draws_for(forest, int(sizes.min())) * len(sizes)
    return subjects * problem.design.n_units // problem.design.n_subjects


def tree_seconds(forest: Forest, problem: Problem, mtry: int, predicts: bool) -> float:
    """A rough time for one tree. It cuts work into batches and parts, so it depends on nothing measured."""
    outcome, drawn = problem.outcome, bag_size(forest, problem)
    entries = max(2, drawn * 2 // 3 if forest.replace else drawn)
    bits = entries.bit_length()
    depth = min(forest.max_depth or bits, bits if outcome.task != "classification" else max(2, bits - 2))
    channels = {"classification": len(outcome.classes), "regression": 2, "survival": entries // 8}[
        outcome.task
    ]
    lanes = 32 if outcome.task == "classification" else 16
    per_entry = 4 + 0.25 * mtry + -(-mtry // lanes) * (0.1 * bits * bits + channels)
    if forest.kind == "cforest":
        per_entry = 10 + 2 * mtry + 0.1 * bits * bits
    return 1e-9 * (300 + 4 * problem.n + entries * depth * per_entry + 10 * predicts * problem.n * depth)
