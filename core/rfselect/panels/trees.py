"""A forest as plain arrays, which can be stored and can predict new samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import with_config

from rfselect.arrays import Floats, Ints
from rfselect.panels.stored import STRICT, Numbers, Positions, require
from rfselect.spec import Task
from rfselect.threads import ordered_map

if TYPE_CHECKING:
    from rfselect.forest.predicting import Paths

GREATEST = float(np.finfo(np.float64).max)
_SAMPLES_AT_ONCE, _CELLS_AT_ONCE = 1024, 1 << 20
_LEAST_SHARE = 0.02
"""Added to shares of the votes, and to relative risks, so that their logarithms are finite."""


@with_config(STRICT)
@dataclass(frozen=True, eq=False)
class KeptForest:
    """The arrays from `variable` to `level_count` have an entry per node, parents before children."""

    kind: Literal["forest"]
    task: Task
    usual: Numbers
    """What the trees predict without looking: each class's share, or the mean value."""
    roots: Positions
    variable: Positions
    left: Positions
    """The right child comes next. 0 for a leaf."""
    number: Numbers
    """Values up to this go left. For a leaf, what it predicts: a class, a mean, or a cumulative hazard."""
    missing_right: Positions
    """1 if missing values go right, and with them the levels that are not listed."""
    level_count: Positions
    levels: Positions
    """Node after node, in rising order: 0 for missing, or a level's position plus 1."""

    def check(self, variables: int, classes: int) -> None:
        """The kernel checks no index, so nothing that fails here may reach it."""
        nodes, splits = len(self.left), self.left > 0
        per_node = (self.variable, self.number, self.missing_right, self.level_count)
        require(all(len(each) == nodes for each in per_node), "its trees' arrays differ in length")
        require(len(self.roots) and self.roots[0] == 0, "it has no first tree")
        sizes = np.diff(self.roots, append=nodes)
        require((sizes > 0).all(), "its trees are out of order")
        ends = np.repeat(self.roots + sizes, sizes)
        inside = (self.left > np.arange(nodes)) & (self.left + 1 < ends)
        require(inside[splits].all(), "a node's children lie outside its tree")
        require((self.variable < variables).all() and (self.missing_right < 2).all(), "a split is unknown")
        listed = self.level_count.sum() == len(self.levels) and not self.level_count[~splits].any()
        require(listed, "its levels do not match its splits")
        require(len(self.usual) == max(1, classes), "it has the wrong number of classes")
        require(not classes or np.isin(self.number[~splits], np.arange(classes)).all(), "a class is unknown")
        if self.task != "regression":
            require((self.usual > 0).all() and (self.number[~splits] >= 0).all(), "a risk is negative")

    def means(self, values: Floats, threads: int = 1) -> Floats:
        """Per sample, the classes' shares of the votes or the trees' mean. `values` is by variable."""
        from rfselect.forest.predicting import ABREAST, add_predictions

        paths, samples = self._paths, values.shape[1]
        step = ABREAST * max(1, min(_SAMPLES_AT_ONCE, _CELLS_AT_ONCE // len(values)) // ABREAST)

        def of_block(start: int) -> Floats:
            own = values[:, start : start + step].T
            cells = np.zeros((-(-len(own) // ABREAST) * ABREAST, 2 * len(values)))
            cells[: len(own), 0::2], cells[: len(own), 1::2] = np.fmax(own, -np.inf), np.fmin(own, np.inf)
            categories = self._categories
            cells[: len(own), categories] = np.nan_to_num(own[:, categories // 2] + 1)
            totals = np.zeros((len(cells), len(self.usual)))
            add_predictions(paths, cells, self.task == "classification", np.empty(ABREAST, np.uint32), totals)
            return totals[: len(own)]

        blocks = ordered_map(of_block, range(0, samples, step), threads)
        means: Floats = np.concatenate(list(blocks)) / len(self.roots)
        return means

    def scores(self, values: Floats, threads: int = 1) -> Floats:
        """On the scale of a linear score, with 0 for a usual sample."""
        means = self.means(values, threads)
        if self.task == "regression":
            return means - self.usual
        least = _LEAST_SHARE * self.usual.sum() * 2 / max(2, len(self.usual))
        scores: Floats = np.log((means + least) / (self.usual + least))
        return scores

    @cached_property
    def _categories(self) -> Ints:
        """The cells of the variables that are split by level."""
        return np.flatnonzero(np.repeat(np.bincount(self.variable[self.level_count > 0]), 2))

    @cached_property
    def _paths(self) -> "Paths":
        from rfselect.forest.predicting import STEP, Paths

        steps, splits = np.empty(len(self.left), STEP), self.left > 0
        steps["cell"] = 2 * self.variable + self.missing_right
        steps["left"] = np.where(splits, self.left, np.arange(len(steps)))
        steps["threshold"] = np.where(splits, self.number, np.inf)
        return Paths(steps, self.roots, self.number, np.append(0, np.cumsum(self.level_count)), self.levels)
