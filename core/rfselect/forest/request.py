"""What a method asks of one forest, and what its sums mean. Planning uses this, so it needs no compiler."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.forest.cost import permuting_seconds, tree_seconds
from rfselect.forest.settings import mtry_for
from rfselect.problem.problem import Problem
from rfselect.spec import Forest, ImportanceName

FEWEST_RIVALS = 5


@dataclass(frozen=True, eq=False)
class Request:
    stream: tuple[int, ...]
    """With the job's seed, this names the forest's random numbers."""
    trees: int
    importance: ImportanceName | None
    votes: bool = False
    """Collect out-of-bag predictions."""
    kept: Ints | None = None
    """Use only these predictors."""
    subjects: Ints | None = None
    """Draw only these, so that the others are out of bag in every tree."""
    null_outcome: bool = False
    rivals: bool = False
    """Add a shadow of each predictor under its own permutation, and at least `FEWEST_RIVALS` of them.

    Their importances follow the predictors'.
    """
    is_copy: bool = False
    """Its stream ends in its number among forests that differ in nothing else."""
    describes: bool = False
    """Give the `entropies` and `traits` of its predictors too. Of copies, only the first does."""
    copies: int | None = None
    """It stands for this many forests, whose streams end in their numbers."""

    def each(self) -> Iterator["Request"]:
        if self.copies is None:
            yield self
        for number in range(self.copies or 0):
            stream, describes = (*self.stream, number), self.describes and not number
            yield replace(self, stream=stream, describes=describes, is_copy=True, copies=None)

    @property
    def permutes(self) -> bool:
        return self.importance is not None and self.importance.endswith("permutation")

    @property
    def predicts(self) -> bool:
        """Its trees meet samples that they were not grown on."""
        return self.votes or self.permutes

    def width(self, problem: Problem) -> int:
        """The columns that get an importance, and that mtry is resolved from."""
        count = problem.p if self.kept is None else len(self.kept)
        return count * (1 + self.rivals * -(-FEWEST_RIVALS // count))

    def tree_seconds(self, forest: Forest, problem: Problem) -> float:
        width, conditional = self.width(problem), self.importance == "conditional_permutation"
        seconds = tree_seconds(forest, problem, mtry_for(forest, width), self.predicts, _categories(problem))
        return seconds + self.permutes * permuting_seconds(forest, problem, width, conditional, self.trees)

    def seconds(self, forest: Forest, problem: Problem) -> float:
        return 2e-4 + 1e-9 * problem.n * self.width(problem) + self.trees * self.tree_seconds(forest, problem)

    def importances(self, sums: Arrays) -> Floats:
        """From the sums over all of the forest's trees."""
        mean: Floats = sums["importance"] / self.trees
        if self.importance != "scaled_permutation":
            return mean
        error = np.sqrt(np.maximum(sums["squares"] / self.trees - mean**2, 0) / self.trees)
        return np.divide(
            mean, error, out=np.zeros_like(mean), where=error > 1e-7 * np.abs(mean) / self.trees**0.5
        )


def _categories(problem: Problem) -> float:
    """Their share of the predictors."""
    many_levels = problem.predictors.many_levels
    return float(many_levels[problem.columns].mean()) if many_levels.any() else 0.0


def add_sums(total: Arrays, more: Arrays) -> None:
    for name, values in more.items():
        if name in total:
            total[name] += values
        else:
            total[name] = values
