"""A kept forest against the engine's own trees, walked plainly."""

import numpy as np
import pytest

from rfselect.panels.cohort import Cohort
from rfselect.panels.growing import Nursery
from rfselect.parts import Control
from tests.forest.grown import grow, random_data


def walked(forest, sample):
    """Each tree's leaf, as docs/panels.md describes the file."""
    starts = np.cumsum(forest.level_count) - forest.level_count
    for node in forest.roots:
        while forest.left[node]:
            value, right = sample[forest.variable[node]], bool(forest.missing_right[node])
            if forest.level_count[node]:
                listed = forest.levels[starts[node] :][: forest.level_count[node]]
                right ^= (0 if np.isnan(value) else value + 1) in listed
            elif not np.isnan(value):
                right = value > forest.number[node]
            node = forest.left[node] + right
        yield forest.number[node]


def mean_of(leaves, classes):
    return (
        (leaves[..., None] == np.arange(classes)).mean(axis=1) if classes else leaves.mean(1, keepdims=True)
    )


@pytest.mark.parametrize("task", [2, 3, "regression", "survival"])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_a_kept_forest_predicts_as_the_oracles_trees_do(task, missing, monkeypatch):
    X, y = random_data(5, task, 60, 5, 9, missing)
    X[:, 4] = np.where(np.isnan(X[:, 4]), np.nan, np.unique(X[:, 4], return_inverse=True)[1])
    grown = grow(X, y, task, trees=12, categorical=["x4"])
    problem, classes = grown.plan.problem, task if isinstance(task, int) else 0
    cohort = Cohort(grown.X, np.arange(5) == 4, problem.outcome, problem.design)
    monkeypatch.setattr("rfselect.panels.growing._BATCH_SECONDS", 1e-5)
    forest = Nursery(cohort, Control()).kept(grown.plan.spec.forest, np.arange(5), grown.grower.seed)
    forest.check(5, classes)
    assert len(forest.left) == grown.trees.roots[-1] > 100
    assert forest.level_count.any()
    leaves = np.array([grown.predict(tree, np.arange(problem.n)) for tree in range(12)]).T
    np.testing.assert_allclose(forest.means(grown.X), mean_of(leaves, classes), rtol=1e-12)

    rng = np.random.default_rng(0)
    new = np.vstack([rng.uniform(-3, 20, (4, 37)), rng.integers(12, size=37)])
    new[rng.random(new.shape) < 0.2] = np.nan
    leaves = np.array([list(walked(forest, sample)) for sample in new.T])
    np.testing.assert_allclose(forest.means(new), mean_of(leaves, classes), rtol=1e-12)


def test_a_threshold_between_neighbouring_floats_separates_them():
    grown = grow(np.arange(40.0)[:, None], np.arange(40) >= 20, 2, trees=5)
    values = np.where(grown.X < 20, np.nextafter(1.0, 2), np.nextafter(np.nextafter(1.0, 2), 2))
    problem = grown.plan.problem
    nursery = Nursery(Cohort(values, np.zeros(1, bool), problem.outcome, problem.design), Control())
    assert (
        nursery.kept(grown.plan.spec.forest, np.arange(1), 0).means(values)[:, 1] == problem.outcome.y
    ).all()
