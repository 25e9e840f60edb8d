"""Selection at a stated false discovery rate, against the shadows of many forests."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.errors import InputError
from rfselect.forest.request import Request
from rfselect.forest.runtime.records import CATEGORICAL, Columns
from rfselect.forest.settings import bag_size, mtry_for
from rfselect.methods.defaults import MIN_NODE_SIZE, filled_forest, with_defaults
from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.methods.significance import at_or_above, null_curve, q_values
from rfselect.methods.significance_report import DASHED_LINE, SignificanceReport
from rfselect.problem.problem import Problem
from rfselect.result import SelectionSummary
from rfselect.spec import NUMBER, Adjustment, Analysis, Forest, MethodOptions

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_FEWEST_FORESTS = 20
_FEWEST_NULL_VALUES = 1000
_BORROWED_SHADOWS = 100


class Calibrated(MethodOptions):
    """Selects at a stated false discovery rate, against a large null of shadow variables."""

    name: Literal["calibrated"] = "calibrated"
    alpha: Annotated[float, Field(ge=0.0001, lt=1), NUMBER] = 0.05
    """The false discovery rate."""
    forests: Annotated[int, Field(ge=2, le=100_000), NUMBER] | None = None
    """By default chosen from `alpha` and the data's shape."""


class CalibratedSummary(SelectionSummary):
    null_size: int
    """The shadow importances that the p-values come from."""
    column_kinds: int
    """The sets of like columns, each standardised by its own shadows."""


def _default_forests(alpha: float, variables: int) -> int:
    """The least q-value of a lone marker is about 1 / forests. Few variables need more, to fill the null."""
    return max(math.ceil(1 / alpha), _FEWEST_FORESTS, min(200, _FEWEST_NULL_VALUES // variables))


def _default_trees(samples: int, variables: int) -> int:
    """Enough to try each column at 40 roots. Larger trees try it in more nodes, so fewer of them do."""
    tries = 40 * min(1, max(0.25, math.sqrt(250 / samples)))
    return min(8000, max(200, round(tries * math.sqrt(2 * variables) / 100) * 100))


def _default_sizes(forest: Forest, problem: Problem) -> dict[str, int | None]:
    """Splits of small nodes add more noise than evidence, but the smallest data must still be split."""
    usual = filled_forest(forest, problem, "impurity")
    drawn = bag_size(usual, problem)
    node = max(MIN_NODE_SIZE[problem.outcome.task], min(drawn * 10 // 63, 10), drawn * 10 // 316)
    return {
        "min_node_size": None if forest.min_node_size_prop else min(node, max(1, drawn // 2)),
        "min_leaf_size": min(usual.min_leaf_size or 1, max(1, drawn // 4)),
    }


class CalibratedSelection(Selection[Calibrated, CalibratedSummary]):
    main_forest_predicts = False

    @classmethod
    def with_own_defaults(cls, problem: Problem, spec: Analysis) -> Analysis:
        options, forest = spec.method, spec.forest
        assert isinstance(options, Calibrated)
        forests = options.forests or _default_forests(options.alpha, problem.p)
        if forests < 1 / options.alpha:
            raise InputError(
                f"At alpha {options.alpha:g}, selecting a lone marker takes {math.ceil(1 / options.alpha):,} "
                "forests or more.",
                "too_few_forests",
            )
        trees = _default_trees(problem.n, problem.p)
        forest = with_defaults(forest, trees=trees, replace=forest.sample_fraction == 1)
        forest = with_defaults(forest, **_default_sizes(forest, problem))
        options = options.model_copy(update={"forests": forests})
        return spec.model_copy(update={"method": options, "forest": forest})

    def forests(self) -> list[Request]:
        numbers = range(self._forests)
        return [Request((MAIN, number), self.trees, self.importance, shadows=True) for number in numbers]

    def kept_bytes(self) -> int:
        return 8 * self._forests * self.problem.p

    @property
    def _forests(self) -> int:
        return self.options.forests or 0

    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings[CalibratedSummary]:
        p = self.problem.p
        mean, null = np.zeros(p), np.empty((self._forests, p))
        for shadows in null:
            own, shadows[:] = next(forests)["importance"].reshape(2, p) / self.trees
            mean += own / self._forests
        kinds = _kinds(engine.columns)
        centre, spread = _centres_and_spreads(null, kinds)
        score = (mean - centre) / spread
        if self.problem.design.adjusts:
            # What is left of a column's link to batch or subject is in its own shadows too.
            own_centre = null.mean(axis=0)
            score = np.minimum(score, (mean - own_centre) / spread)
            # A category cannot be adjusted at all, so it must also stand out by its own shadows' spread.
            own = np.flatnonzero(engine.columns.traits & CATEGORICAL)
            own_spread = np.maximum(null[:, own].std(axis=0), spread[own])
            score[own] = np.minimum(score[own], (mean - own_centre)[own] / own_spread)
        null -= centre
        null /= spread
        pooled = null.ravel()
        pooled.sort()
        p_value = (1 + at_or_above(pooled, score)) / (1 + len(pooled))
        q_value = q_values(p_value, "bh")
        summary = CalibratedSummary(
            null_size=len(pooled), column_kinds=int(kinds.max()) + 1, mtry=mtry_for(self.spec.forest, 2 * p)
        )
        selected = q_value <= self.options.alpha
        findings = Findings(score, selected, p_value=p_value, q_value=q_value, summary=summary)
        findings.columns = {"mean_impurity": mean}
        findings.figures = {"null": null_curve(pooled)}
        return findings


def _kinds(columns: Columns) -> Ints:
    """Columns of one kind have about the same chance importance: alike in entropy, type and missingness."""
    from rfselect.forest.ranks.midranks import entropies

    band = np.floor(2 * np.log2(np.maximum(entropies(columns.ranks), 1e-3)) + 1e-9).astype(np.int64)
    return np.unique(4 * band + columns.traits, return_inverse=True)[1]


def _centres_and_spreads(null: Floats, kinds: Ints) -> tuple[Floats, Floats]:
    """Per column, the mean and standard deviation of the shadows of its kind.

    A rare kind's few shadows can understate its spread, so that is raised towards the spread of all.
    """
    counts = np.bincount(kinds) * len(null)
    centres = np.bincount(kinds, null.sum(axis=0)) / counts
    squares = np.bincount(kinds, sum((shadows - centres[kinds]) ** 2 for shadows in null))
    pooled = squares.sum() / counts.sum() or 1.0
    variances = np.maximum(
        squares / counts, (squares + _BORROWED_SHADOWS * pooled) / (counts + _BORROWED_SHADOWS)
    )
    return centres[kinds], np.sqrt(variances)[kinds]


class CalibratedReport(SignificanceReport[Calibrated, CalibratedSummary]):
    chance_caption = (
        f"{DASHED_LINE} It comes from the shadows: copies of the variables with their samples shuffled."
    )

    def level(self) -> tuple[float, Adjustment]:
        return self.options.alpha, "bh"

    def finding(self, count: int) -> str:
        return f"{count:,} of {self.variables} {'is' if count == 1 else 'are'} related to {self.outcome}."

    def meaning_of_rate(self, rate: str) -> str:
        return (
            f"The false discovery rate is set to {rate}: on average, at most that share of such a list "
            "is there by chance. A relation need not be a cause."
        )

    def procedure(self, importance: str) -> str:
        return (
            f"We grew {self.options.forests:,} forests, each on the variables together with a copy of them "
            f"whose samples were permuted (their shadows). A variable's statistic was its mean {importance}, "
            "standardised by the shadows of variables of its kind, and its p-value came from the "
            f"{self.summary['null_size']:,} shadow importances. {self.test()} This procedure's control of "
            "the false discovery rate is shown by simulation, not proved."
        )

    def importance_label(self) -> str:
        return "Importance (SD above the shadows)"


METHOD = Method(
    title="Calibrated selection",
    options=Calibrated,
    rule=Rule(("smoothed_impurity", "impurity"), has_own_nulls=True, holds_fdr=True),
    plan=CalibratedSelection,
    summary=CalibratedSummary,
    report=CalibratedReport,
)
