from itertools import permutations

import numpy as np
import pytest

import rfselect
from rfselect.forest.importance.losses import discordance
from rfselect.forest.runtime.records import LEAF
from rfselect.parts import Control
from tests.forest import oracle
from tests.forest.grown import grow, random_data

TASKS = [2, 3, "regression", "survival"]


def loss(outcome, rows, predicted):
    if outcome.task == "survival":
        return oracle.discordance(outcome.y[rows], outcome.event[rows], predicted)
    return np.mean(predicted != outcome.y[rows] if outcome.classes else (predicted - outcome.y[rows]) ** 2)


@pytest.mark.parametrize("task", TASKS)
def test_votes_are_the_predictions_of_the_trees_that_left_a_sample_out(task):
    X, y = random_data(0, task, 40, 5, 6, missing=0.1)
    grown = grow(X, y, task, trees=20, categorical=["x1"])
    votes = grown.engine.sums(grown.plan.main_forest, range(20), Control())["votes"]
    expected = np.zeros_like(votes)
    for tree, drawn in enumerate(grown.trees.drawn):
        rows = np.flatnonzero(drawn == 0)
        predicted = grown.predict(tree, rows)
        if isinstance(task, int):
            expected[rows, predicted.astype(int)] += 1
        else:
            expected[rows] += np.column_stack([predicted, np.ones(len(rows))])
    assert votes == pytest.approx(expected)


@pytest.mark.parametrize("task", TASKS)
def test_leaves_predict_the_majority_the_mean_or_the_summed_hazard(task):
    X, y = random_data(1, task, 40, 3, 1000)
    grown = grow(X, y, task, forest={"min_node_size": 9})
    outcome = grown.plan.problem.outcome
    for node, rows, weights in grown.in_bag_nodes():
        own = outcome.y[rows]
        if outcome.classes:
            counts = np.bincount(own.astype(int), weights)
            assert counts[int(node["value"])] == counts.max()
        elif task == "regression":
            assert node["value"] == pytest.approx(np.average(own, weights=weights), abs=1e-8)
        else:
            times = np.unique(outcome.y[outcome.event])[:, None]
            hazard = (
                ((own == times) & outcome.event[rows]) @ weights / np.maximum((own >= times) @ weights, 1)
            )
            assert node["value"] == pytest.approx(np.cumsum(hazard).sum())


def possible_rises(grown, tree, column, rows, cells):
    """The rise in loss under every permutation of the column that stays within the cells."""
    ranks, outcome = grown.grower.columns.ranks, grown.plan.problem.outcome
    original, base, rises = ranks[column, rows].copy(), loss(outcome, rows, grown.predict(tree, rows)), []
    for order in map(list, permutations(range(len(rows)))):
        if (cells[order] == cells).all():
            ranks[column, rows] = original[order]
            rises.append(np.nan_to_num(loss(outcome, rows, grown.predict(tree, rows)) - base))
    ranks[column, rows] = original
    return np.array(rises)


@pytest.mark.parametrize("importance", ["permutation", "conditional_permutation"])
@pytest.mark.parametrize("task", TASKS)
def test_each_rise_is_that_of_some_permutation_and_they_average_out(task, importance):
    X, y = random_data(2, task, 16, 3, 1000)
    X[:, 1] = X[:, 0] + np.random.default_rng(0).normal(0, 50, 16)
    forest = {"replace": False, "sample_fraction": 0.75, "min_node_size": 2, "min_leaf_size": 1}
    grown, errors = grow(X, y, task, 60, importance, forest), []
    for tree, drawn in enumerate(grown.trees.drawn):
        rows = np.flatnonzero(drawn == 0)
        rises = grown.engine.sums(grown.plan.main_forest, range(tree, tree + 1), Control())["importance"]
        splits = [node for node, _ in grown.walk(tree, rows) if node["column"] != LEAF]
        for column in range(3):
            associated = grown.engine.associated(column, np.arange(3)) if importance != "permutation" else []
            sides = [grown.left_of(node, rows) for node in splits if node["column"] in associated]
            possible = possible_rises(grown, tree, column, rows, np.array([np.ones(4), *sides]).T)
            assert np.abs(possible - rises[column]).min() < 1e-6
            errors.append((rises[column] - possible.mean(), possible.var()))
    deviation, variance = np.sum(errors, axis=0)
    assert abs(deviation) < 4 * np.sqrt(variance)


def test_the_c_index_handles_tied_times_and_tied_risks():
    rng = np.random.default_rng(0)
    time, event, risk = rng.integers(8, size=50) * 1.0, rng.random(50) < 0.6, rng.integers(5, size=50) * 1.0
    assert discordance(time, event.view(np.uint8), risk) == pytest.approx(
        oracle.discordance(time, event, risk)
    )


def test_with_balance_a_rare_class_counts_for_half_of_permutation_importance():
    """The column is the class. Permuting it makes the classes' errors sum to 1, so their mean is a half."""
    y = np.arange(400) < 20
    X = np.column_stack([np.random.default_rng(0).random(400), y])
    forest = {"balance": True, "mtry": 2, "trees": 500}
    options = {"method": "ranking", "importance": "permutation", "forest": forest, "include": ["x1"]}
    result = rfselect.select(X, y, seed=0, **options)
    assert result.table["importance"][1] == pytest.approx(0.5, abs=0.02)
