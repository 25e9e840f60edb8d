"""A tree is the same whatever shares its blocks, whether it is kept, and wherever its shadows are stored."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfselect
from rfselect.forest import engine
from rfselect.forest.growing import grower
from rfselect.forest.growing.algorithms import Cart
from rfselect.forest.growing.counting import CountingCart
from rfselect.forest.request import Request
from rfselect.parts import Control
from tests.forest.grown import grow, random_data
from tests.forest.test_splits import assert_splits_are_best
from tests.methods.examples import planted

TASKS = [2, 4, "regression", "survival"]


def shape_of(trees, tree):
    nodes = trees.nodes[trees.roots[tree] : trees.roots[tree + 1]]
    return [
        (node["weight"], node["value"])
        if node["column"] < 0
        else (
            node[["column", "cut", "default_left", "gain"]].tolist(),
            trees.levels[node["levels_start"] : node["levels_stop"]].tolist(),
        )
        for node in nodes
    ]


@pytest.mark.parametrize(("task", "kind"), [*((task, "cart") for task in TASKS), (2, "cforest")])
@settings(max_examples=20)
@given(
    seed=st.integers(0, 2**32),
    samples=st.integers(35, 90),
    mtry=st.sampled_from([1, 3, 5, 13, 37]),
    distinct=st.sampled_from([3, 6, 1000]),
    missing=st.sampled_from([0, 0.2]),
    categories=st.sampled_from([0, 0, 9]),
    smoothed=st.booleans(),
)
def test_a_tree_grown_among_others_equals_one_grown_alone(
    task, kind, seed, samples, mtry, distinct, missing, categories, smoothed
):
    X, y = random_data(seed, task, samples, 40, distinct, missing)
    importance = "smoothed_impurity" if smoothed and kind == "cart" else "permutation"
    categorical = [f"x{column}" for column in range(categories)]
    grown = grow(X, y, task, 12, importance, {"mtry": mtry, "kind": kind}, categorical=categorical)
    for tree in range(12):
        alone, _ = grown.grower.grow(range(tree, tree + 1))
        assert shape_of(alone, 0) == shape_of(grown.trees, tree)


@pytest.mark.parametrize("task", TASKS)
def test_trees_that_are_not_kept_have_the_same_gains(task):
    grown = grow(*random_data(0, task, 80, 20, 1000), task, 300, "impurity")
    (grower,) = grown.engine.growers(replace(grown.plan.main_forest, votes=False), grown.engine.columns)
    assert not grower.limits.keeps_trees
    assert grower.grow(range(300))[1] == pytest.approx(grown.gains, rel=1e-12)


@pytest.mark.parametrize("task", [2, "regression"])
@pytest.mark.parametrize(("samples", "mtry", "missing"), [(40, 2, 0), (200, 11, 0.1), (300, 45, 0)])
def test_unstored_shadows_give_the_same_importances(monkeypatch, task, samples, mtry, missing):
    grown = grow(*random_data(0, task, samples, 50, 10**6, missing), task, forest={"mtry": mtry})
    request = Request((0,), 30, "corrected_impurity")

    def importances():
        return grown.engine.sums(request, range(30), Control())["importance"].tolist()

    stored = importances()
    monkeypatch.setattr(engine, "_MOST_BYTES_SHADOWED", 0)
    assert len(grown.engine._columns_for(request, Control()).ranks) == 50
    assert importances() == stored


@pytest.mark.parametrize("importance", ["corrected_impurity", "smoothed_impurity", "permutation"])
@pytest.mark.parametrize(
    ("samples", "values", "missing", "forest"),
    [
        (300, 2, 0, {"mtry": 1}),
        (1100, 3, 0.05, {"mtry": 37, "min_leaf_size": 4}),
        (513, 3, 0, {"mtry": 9, "replace": False}),
        (600, 3, 0.3, {"mtry": 5}),
    ],
)
def test_counting_bits_finds_the_splits_that_sorting_does(
    monkeypatch, importance, samples, values, missing, forest
):
    X, y = random_data(0, 2, samples, 50, values, missing)
    X[:2] = X[2:4]
    grown, request = grow(X, y, 2, forest=forest), Request((0,), 20, importance)
    monkeypatch.setattr(engine, "_MOST_BYTES_SHADOWED", 0)

    def importances(fewest_counted, kind):
        monkeypatch.setattr(grower, "_FEWEST_COUNTED", fewest_counted)
        assert isinstance(grown.engine.growers(request, grown.engine.columns)[0].kind, kind)
        return grown.engine.sums(request, range(20), Control())["importance"]

    assert importances(0, CountingCart) == pytest.approx(importances(10**9, Cart), rel=1e-12, abs=1e-12)


@pytest.mark.parametrize(
    ("module", "constant", "value"), [(grower, "_ENTRIES_AT_ONCE", 100), (engine, "_BATCH_SECONDS", 1e-5)]
)
def test_the_size_of_a_batch_changes_only_the_order_of_a_sum(module, constant, value, monkeypatch):
    X, y = planted()
    options = {"method": "ranking", "importance": "impurity", "forest": {"trees": 100}, "seed": 1}
    usual = rfselect.select(X, y, **options).table["importance"]
    monkeypatch.setattr(module, constant, value)
    assert rfselect.select(X, y, **options).table["importance"] == pytest.approx(usual, rel=1e-13, abs=0)


def test_a_sample_with_several_entries_is_counted_in_full():
    X, y = random_data(0, 2, 300, 4, 3)
    X[:2] = X[2:4]
    grown = grow(X, y, 2, forest={"mtry_prop": 1})
    usual = grown.grower
    few = usual.bagging._replace(members=usual.bagging.members[::15].copy(), pool_starts=np.array([0, 20]))
    heavy = grower.Grower(
        grown.plan.spec.forest, grown.plan.problem, usual.columns, few, 4, usual.seed, False, True
    )
    grown.trees, grown.gains = heavy.grow(range(3))
    assert isinstance(heavy.kind, CountingCart)
    assert grown.trees.drawn.max() > 14
    assert_splits_are_best(grown)
