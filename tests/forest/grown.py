"""Random problems, and grown trees in a form that tests can walk."""

from dataclasses import dataclass, replace

import numpy as np

from rfselect.arguments import with_data
from rfselect.forest.runtime.records import LEAF
from rfselect.jobs import plan_job
from rfselect.parts import Control
from rfselect.spec import Analysis


def random_data(seed, task, samples, variables, distinct, missing=0.0):
    rng = np.random.default_rng(seed)
    X = rng.integers(distinct, size=(samples, variables)) * rng.uniform(0.5, 2, variables)
    X[:2] = [[0], [1]]
    X[2:][rng.random(X[2:].shape) < missing] = np.nan
    if task == "survival":
        return X, (
            rng.permutation(samples) // 2 + 1.0,
            (rng.random(samples) < 0.7) | (np.arange(samples) < 2),
        )
    if task == "regression":
        return X, 1e6 + rng.normal(size=samples)
    return X, rng.permutation(samples) % task


@dataclass
class Grown:
    plan: object
    engine: object
    grower: object
    trees: object
    gains: np.ndarray
    X: np.ndarray
    """A row per column, in the engine's order."""

    def left_of(self, node, rows):
        ranks = self.grower.columns.ranks[node["column"], rows]
        if node["levels_stop"]:
            return (
                np.isin(ranks, self.trees.levels[node["levels_start"] : node["levels_stop"]])
                != node["default_left"]
            )
        return np.where(ranks == 0, node["default_left"], ranks <= node["cut"])

    def walk(self, tree, rows):
        """Each node, with those of `rows` that reach it."""
        waiting = [(self.trees.roots[tree], rows)]
        while waiting:
            index, rows = waiting.pop()
            node = self.trees.nodes[index]
            yield node, rows
            if node["column"] != LEAF:
                left = self.left_of(node, rows)
                waiting += [(node["left"], rows[left]), (node["left"] + 1, rows[~left])]

    def in_bag_nodes(self):
        for tree, drawn in enumerate(self.trees.drawn):
            for node, rows in self.walk(tree, np.flatnonzero(drawn)):
                yield node, rows, drawn[rows].astype(float)

    def predict(self, tree, rows):
        predicted = np.full(self.X.shape[1], np.nan)
        for node, reached in self.walk(tree, rows):
            predicted[reached] = node["value"]
        return predicted[rows]


def grow(X, y, task, trees=2, importance="permutation", forest=(), **options):
    task = task if isinstance(task, str) else "classification"
    fields = {"method": "ranking", "importance": importance, "task": task, "seed": 0, **options}
    dataset, fields = with_data(X, y, fields | {"forest": {"trees": trees, **dict(forest)}})
    plan = plan_job(dataset, Analysis(**fields))
    engine = plan.engine(Control())
    (grower,) = engine.growers(replace(plan.main_forest, votes=True), engine.columns)
    return Grown(
        plan, engine, grower, *grower.grow(range(trees)), plan.problem.read(np.arange(plan.problem.p))
    )
