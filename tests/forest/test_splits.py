from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from rfselect.forest.request import Request
from rfselect.forest.runtime.records import CATEGORICAL, LEAF
from rfselect.parts import Control
from tests.forest import oracle
from tests.forest.grown import grow, random_data

TASKS = [2, 3, "regression", "survival"]
CLOSE = {"rel": 1e-4, "abs": 1e-5}


def assert_splits_are_best(grown, tolerance=CLOSE):
    """With every column a candidate, each node has the best split, or a reason to have none."""
    outcome, limits = grown.plan.problem.outcome, grown.grower.limits
    categorical = grown.engine.columns.traits & CATEGORICAL
    summed = np.zeros(len(grown.X))
    for node, rows, weights in grown.in_bag_nodes():
        assert node["weight"] == weights.sum()
        may_split = weights.sum() > limits.min_node_size and node["depth"] < limits.max_depth
        possible = [
            value
            for x, is_category in zip(grown.X, categorical, strict=True)
            if may_split and np.ptp(outcome.labels[rows])
            for value in oracle.gains(outcome, x, is_category, rows, weights, limits.min_leaf_size)
        ]
        if node["column"] == LEAF:
            # Levels that all tie are not split, which loses nothing.
            assert not possible or (categorical.any() and max(possible) < 1e-9)
            continue
        left = grown.left_of(node, rows)
        assert min(weights[left].sum(), weights[~left].sum()) >= limits.min_leaf_size
        assert oracle.gain(outcome, rows, weights, left) == pytest.approx(max(possible), **tolerance)
        assert node["gain"] == pytest.approx(max(possible), **tolerance)
        summed[node["column"]] += node["gain"]
    assert grown.gains == pytest.approx(summed)


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32),
    samples=st.integers(12, 30),
    variables=st.sampled_from([1, 2, 5, 9, 17, 35]),
    distinct=st.sampled_from([2, 3, 8, 1000]),
    missing=st.sampled_from([0, 0, 0.3]),
    forest=st.fixed_dictionaries(
        {"replace": st.booleans(), "min_node_size": st.integers(1, 5), "min_leaf_size": st.integers(1, 3)},
        optional={"max_depth": st.integers(1, 3)},
    ),
)
def test_cuts_of_numbers_match_the_oracle(task, seed, samples, variables, distinct, missing, forest):
    X, y = random_data(seed, task, samples, variables, distinct, missing)
    assert_splits_are_best(grow(X, y, task, trees=2, forest=forest | {"mtry_prop": 1}))


@pytest.mark.parametrize("task", [2, "regression"])
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32), levels=st.integers(2, 6), missing=st.sampled_from([0, 0.2]))
def test_subsets_of_levels_match_the_oracle(task, seed, levels, missing):
    X, y = random_data(seed, task, 30, 4, levels, missing)
    assert_splits_are_best(grow(X, y, task, trees=1, forest={"mtry_prop": 1}, categorical=["x0", "x1", "x3"]))


@pytest.mark.parametrize("task", [3, "survival"])
def test_a_level_that_stands_out_is_split_off_for_any_outcome(task):
    level = np.arange(120) % 6
    late = np.random.default_rng(0).random(120) + 5 * np.isin(level, [1, 4])
    y = (late, np.ones(120)) if task == "survival" else np.where(late > 5, 2, np.arange(120) // 60)
    grown = grow(level[:, None], y, task, forest={"max_depth": 1}, categorical=["x0"])
    left = grown.left_of(grown.trees.nodes[0], np.arange(120))
    assert {1, 4} in (set(grown.X[0, left]), set(grown.X[0, ~left]))


@pytest.mark.parametrize(
    ("task", "samples", "distinct", "key_bits"),
    [
        (2, 300, 10**6, 16),
        (2, 40_000, 60, 32),
        (40, 600, 10**6, 32),
        ("regression", 700, 10**6, 64),
        ("survival", 300, 10**6, 32),
    ],
)
def test_wider_keys_and_longer_networks_match_the_oracle(task, samples, distinct, key_bits):
    X, y = random_data(1, task, samples, 1 if task == "survival" else 3, distinct, missing=0.05)
    grown = grow(X, y, task, trees=1, forest={"mtry_prop": 1, "max_depth": 2})
    assert grown.grower.key_type.itemsize * 8 == key_bits
    assert_splits_are_best(grown, {"rel": 1e-3})


def test_a_sample_drawn_more_often_than_a_key_holds_keeps_its_weight():
    X, y = random_data(0, 2, 12, 3, 1000)
    grown = grow(X, y, 2, forest={"mtry_prop": 1})
    grown.grower = type(grown.grower)(
        grown.plan.spec.forest, grown.plan.problem, grown.engine.columns,
        grown.grower.bagging._replace(draws=np.array([200])), 3, np.uint64(0), False, True,
    )  # fmt: skip
    grown.trees, grown.gains = grown.grower.grow(range(2))
    assert grown.trees.drawn.max() > 14
    assert_splits_are_best(grown)


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=10)
@given(seed=st.integers(0, 2**32), distinct=st.sampled_from([3, 1000]))
def test_smoothed_impurity_takes_the_column_with_the_best_mean_cut(task, seed, distinct):
    X, y = random_data(seed, task, 25, 6, distinct)
    grown = grow(X, y, task, 1, "smoothed_impurity", {"mtry_prop": 1, "min_leaf_size": 1})
    outcome, power = grown.plan.problem.outcome, 2 if task == "survival" else 1
    if task == "regression":
        outcome = replace(outcome, y=stats.norm.ppf((stats.rankdata(outcome.y) - 0.5) / 25))
    for node, rows, weights in grown.in_bag_nodes():
        if node["column"] != LEAF:
            cuts = [np.array(oracle.gains(outcome, x, False, rows, weights, 1)) for x in grown.X]
            means = [np.mean(own**power) if len(own) else -1 for own in cuts]
            assert [node["gain"], means[node["column"]]] == pytest.approx([max(means)] * 2, **CLOSE)
            chosen = oracle.gain(outcome, rows, weights, grown.left_of(node, rows))
            assert chosen == pytest.approx(cuts[node["column"]].max(), **CLOSE)


def test_thresholds_lie_midway_between_in_bag_values():
    X, y = random_data(3, 2, 60, 2, 10**6)
    grown, everyone = grow(X, y, 2, trees=5), np.arange(60)
    for node, rows, _ in grown.in_bag_nodes():
        if node["column"] != LEAF:
            x, left = grown.X[node["column"]], grown.left_of(node, rows)
            threshold = (x[rows[left]].max() + x[rows[~left]].min()) / 2
            assert (grown.left_of(node, everyone) == (x <= threshold)).all()


def test_candidates_are_drawn_evenly_and_without_replacement():
    """One column separates the classes, so the root takes it exactly when it is among the 40 of 100."""
    X, y = random_data(0, 2, 60, 100, 1000)
    X[:, 77] = y
    grown = grow(X, y, 2, trees=4000, forest={"mtry": 40}, include=["x77"])
    roots = grown.trees.nodes["column"][grown.trees.roots[:-1]]
    assert np.mean(roots == grown.plan.problem.names.index("x77")) == pytest.approx(0.4, abs=0.025)


@pytest.mark.parametrize(
    ("fraction", "replaces", "size"), [(1, True, 50), (0.632, False, 31), (0.58, False, 29)]
)
def test_each_tree_draws_its_share(fraction, replaces, size):
    X, y = random_data(0, 2, 50, 2, 1000)
    drawn = grow(X, y, 2, trees=2000, forest={"sample_fraction": fraction, "replace": replaces}).trees.drawn
    assert set(drawn.sum(axis=1)) == {size}
    assert (drawn.max() > 1) == replaces
    assert drawn.mean(axis=0) == pytest.approx(size / 50, abs=0.1)


def test_few_valued_columns_can_be_split_after_one_with_very_many_values_is_dropped():
    rng, y = np.random.default_rng(0), np.arange(70_000) < 200
    X = np.column_stack(
        [rng.normal(size=len(y)), y & (rng.random(len(y)) < 0.9), rng.integers(3, size=len(y))]
    )
    grown = grow(X, y * 1, 2, forest={"balance": True, "mtry": 2})
    request = Request((0,), 5, "permutation", kept=np.array([1, 2]))
    marker, noise = request.importances(grown.engine.sums(request, range(5), Control()))
    assert marker > 0.3 > 10 * abs(noise)


def test_the_last_place_of_a_category_is_not_taken_for_padding():
    """62 levels and missing would fill 6 bits, which is all that 128 classes leave of a 16-bit key."""
    level = np.arange(640) % 63.0
    level[level == 0] = np.nan
    grower = grow(
        level[:, None], np.arange(640) % 128, 128, forest={"max_depth": 1}, categorical=["x0"]
    ).grower
    assert (1 << (8 * grower.key_type.itemsize - grower.limits.rank_shift)) - 1 > 63
