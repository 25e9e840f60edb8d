"""Growing the engine's forests on a cohort: to rank its variables, or to keep."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.forest.cost import tree_seconds
from rfselect.forest.growing.grower import Grower, bagging_for
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.forest.ranks.shadows import subset
from rfselect.forest.runtime.records import CATEGORICAL, HAS_MISSING, LEAF, Array, Columns, Trees
from rfselect.forest.settings import mtry_for
from rfselect.panels.cohort import Cohort, class_shares
from rfselect.panels.trees import GREATEST, KeptForest
from rfselect.parts import Control
from rfselect.spec import Forest
from rfselect.threads import ordered_map

_BATCH_SECONDS = 0.02


class Nursery:
    """A cohort as the engine wants it: ranked, and in order of outcome."""

    def __init__(self, cohort: Cohort, control: Control) -> None:
        self._order, self._control = np.argsort(cohort.outcome.labels, kind="stable"), control
        self._cohort = cohort = cohort.of(self._order) if (np.diff(self._order) < 0).any() else cohort
        ranks = dense_ranks(cohort.values)
        traits = HAS_MISSING * (ranks.min(axis=1) == 0) + CATEGORICAL * cohort.categorical
        source, nothing = np.arange(cohort.p, dtype=np.uint32), np.empty(0, np.uint32)
        self._columns = Columns(ranks, traits.astype(np.uint8), source, np.empty((0, 1)), nothing)

    def importances(self, forest: Forest, variables: Ints, training: Flags, seed: int) -> Floats:
        """The smoothed impurity importance of `variables`, on the samples flagged."""
        subjects = np.unique(self._cohort.design.subjects[training[self._order]])
        columns = subset(self._columns, variables)
        batches = self._batches(forest, columns, subjects, seed, False)
        return sum((gains for _, gains in batches), np.zeros(len(variables)))

    def kept(self, forest: Forest, variables: Ints, seed: int) -> KeptForest:
        """A forest on all samples, whose variables are numbered by their place in `variables`."""
        cohort, columns = self._cohort, subset(self._columns, variables)
        values = np.full((len(variables), cohort.n + 2), np.inf)
        np.put_along_axis(values, columns.ranks, cohort.values[variables], axis=1)
        columns = columns._replace(values=values, source=np.arange(len(variables), dtype=np.uint32))
        if forest.balance and not cohort.outcome.class_sizes.all():
            forest = forest.model_copy(update={"balance": False})
        nodes, roots, levels = _joined(
            [trees for trees, _ in self._batches(forest, columns, None, seed, True)]
        )
        splits = nodes["column"] != LEAF
        variable = np.where(splits, nodes["column"], 0).astype(np.int64)
        counts = np.where(nodes["levels_stop"] > 0, nodes["levels_stop"] - nodes["levels_start"], 0)
        owners = np.repeat(variable, counts)
        kept = KeptForest(
            kind="forest",
            task=cohort.outcome.task,
            usual=class_shares(cohort.outcome) if cohort.outcome.classes else np.zeros(1),
            roots=roots,
            variable=variable,
            left=np.where(splits, nodes["left"], 0).astype(np.int64),
            number=np.where(splits, _thresholds(values, variable, nodes["cut"]), nodes["value"]),
            missing_right=(splits & ~nodes["default_left"]).astype(np.int64),
            level_count=counts.astype(np.int64),
            levels=np.nan_to_num(values[owners, levels] + 1).astype(np.int64),
        )
        if cohort.outcome.classes:
            return (
                replace(kept, usual=np.full_like(kept.usual, 1 / len(kept.usual))) if forest.balance else kept
            )
        at_roots = nodes["value"][roots].mean(keepdims=True)
        return replace(kept, usual=at_roots if kept.task == "regression" else np.maximum(at_roots, 1e-9))

    def _batches(
        self, forest: Forest, columns: Columns, subjects: Ints | None, seed: int, keeps: bool
    ) -> Iterator[tuple[Trees, Array]]:
        cohort, trees, mtry = self._cohort, forest.trees or 1, mtry_for(forest, len(columns.ranks))
        bagging = bagging_for(forest, cohort, subjects)
        grower = Grower(forest, cohort, columns, bagging, mtry, np.uint64(seed), not keeps, keeps)
        size = math.ceil(_BATCH_SECONDS / tree_seconds(forest, cohort, mtry, keeps))
        batches = [range(start, min(start + size, trees)) for start in range(0, trees, size)]
        for grown, gains in ordered_map(grower.grow, batches, self._control.threads):
            yield grown._replace(nodes=grown.nodes[: grown.roots[-1]]), gains
            self._control.on_progress(0.0)


def _joined(batches: list[Trees]) -> tuple[Array, Ints, Ints]:
    """The nodes, the roots, and the listed ranks node after node."""
    roots, levels, first = [], [], 0
    for trees in batches:
        trees.nodes["left"] += first
        roots.append(trees.roots[:-1] + first)
        first += len(trees.nodes)
        listing = trees.nodes[trees.nodes["levels_stop"] > 0]
        counts = (listing["levels_stop"] - listing["levels_start"]).astype(np.int64)
        offsets = np.repeat(listing["levels_stop"] - np.cumsum(counts), counts)
        levels.append(trees.levels[offsets + np.arange(len(offsets))])
    nodes = batches[0].nodes if len(batches) == 1 else np.concatenate([trees.nodes for trees in batches])
    return nodes, np.concatenate(roots), np.concatenate(levels)


def _thresholds(values: Floats, variable: Ints, cut: Array) -> Floats:
    """Halfway from the last rank that goes left to the next. Rank 0 is missing."""
    cut = np.minimum(cut, values.shape[1] - 2)
    low, high = values[variable, cut], values[variable, cut + 1]
    middle = low / 2 + high / 2
    middle = np.where(np.isinf(high), GREATEST, np.where(middle < high, middle, low))
    return np.where(cut == 0, -GREATEST, middle)
