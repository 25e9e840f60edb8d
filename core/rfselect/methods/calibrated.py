"""Selection at a stated false discovery rate, from several looks at each variable."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from statistics import NormalDist
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.errors import Notice
from rfselect.forest.blocks import blocks_of, on_block
from rfselect.forest.request import Request
from rfselect.forest.settings import bag_size, mtry_for
from rfselect.looks import power
from rfselect.looks.power import EVIDENCE, DetectableEffect, Evidence
from rfselect.looks.units import Units, units_of
from rfselect.methods.defaults import MIN_NODE_SIZE, filled_forest, with_defaults
from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.methods.significance_report import DASHED_LINE, SignificanceReport
from rfselect.parts import Control
from rfselect.problem.problem import Problem
from rfselect.report.content import Overview, Plot, ReportColumn
from rfselect.report.text.facts import samples_used
from rfselect.report.text.variables import pairs_table
from rfselect.result import SelectionSummary
from rfselect.spec import NUMBER, Adjustment, Analysis, Forest, MethodOptions
from rfselect.wording import counted, joined, number, percent

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_FORESTS, _MOST_FORESTS, _FEWEST_SHADOWS = 20, 100, 1000
_MOST_ROOT_TRIES = 100_000
_SHOWS_NOTHING = "design_shows_nothing"
_EFFECTS = {
    "standard_deviations": "A shift of about {} standard deviations",
    "correlation": "A correlation of about {}",
    "hazard_ratio": "A hazard ratio of about {} per standard deviation",
}


class Calibrated(MethodOptions):
    """Selects at a stated false discovery rate, from looks at shifts, shapes, forests and pairs."""

    name: Literal["calibrated"] = "calibrated"
    alpha: Annotated[float, Field(ge=0.0001, lt=1), NUMBER] = 0.05
    """The false discovery rate."""
    forests: Annotated[int, Field(ge=2, le=100_000), NUMBER] | None = None
    """By default 20, and more for fewer than 50 variables."""


class CalibratedSummary(SelectionSummary):
    null_size: int
    """The shadow importances that the forest's p-values come from."""
    column_kinds: int
    """The sets of like columns, each standardised by its own shadows."""
    evidence: NotRequired[dict[Evidence, int]]
    """For each look that was taken, how many variables it added to the looks before it."""
    permutations: NotRequired[int]
    """Of single variables, for the looks at shift and shape."""
    borderline: NotRequired[int]
    """How many variables another seed could select otherwise. The table marks them."""
    variable_blocks: NotRequired[int]
    """For very large data, the random blocks of variables that the forests were grown on."""
    pairs_searched: NotRequired[int]
    """How many pairs of variables were tested for an interaction."""
    pair_leads: NotRequired[int | None]
    """Where pairs were too many, how many variables were paired with all others. The table marks them."""
    detectable_effect: NotRequired[DetectableEffect | None]
    """Null where no lone marker could show."""


def _default_trees(problem: Problem, forests: int) -> int:
    """Enough to try each column at 5 roots, within a budget. Larger trees try it in more nodes."""
    mtry = math.sqrt(2 * problem.p)
    trees = min(500, max(50, min(5 * mtry * min(1, 100 / problem.n), _MOST_ROOT_TRIES / mtry)))
    return max(20, round(trees * min(1, _FORESTS / forests) / 10) * 10)


def _default_sizes(forest: Forest, problem: Problem) -> dict[str, int | None]:
    """Splits of small nodes add more noise than evidence, but the smallest data must still be split."""
    usual = filled_forest(forest, problem, "impurity")
    drawn = bag_size(usual, problem)
    node = max(MIN_NODE_SIZE[problem.outcome.task], min(drawn * 10 // 63, 10), drawn * 10 // 316)
    return {
        "min_node_size": None if forest.min_node_size_prop else min(node, max(1, drawn // 2)),
        "min_leaf_size": min(usual.min_leaf_size or 1, max(1, drawn // 4)),
    }


_known_units: WeakKeyDictionary[Problem, dict[int, Units]] = WeakKeyDictionary()


def _units(problem: Problem, seed: int) -> Units:
    """A study or tuning plans hundreds of settings on one problem."""
    by_seed = _known_units.setdefault(problem, {})
    if seed not in by_seed:
        by_seed[seed] = units_of(problem, seed)
    return by_seed[seed]


class CalibratedSelection(Selection[Calibrated, CalibratedSummary]):
    main_forest_predicts = False

    def __init__(self, problem: Problem, spec: Analysis) -> None:
        self.units = _units(problem, spec.seed or 0)
        super().__init__(problem, spec)
        if self.shows_nothing:
            detail = (
                f"This design cannot show a relation, however strong: the outcome fits the samples by chance "
                f"1 time in {1 / self.units.least_p_value:.0f}, and no variable is a measurement whose noise "
                "can be estimated. It needs more samples."
            )
            self.warnings.append(Notice(code=_SHOWS_NOTHING, detail=detail))

    @classmethod
    def with_own_defaults(cls, problem: Problem, spec: Analysis) -> Analysis:
        options, forest = spec.method, spec.forest
        assert isinstance(options, Calibrated)
        usual = min(max(_FORESTS, _FEWEST_SHADOWS // problem.p), _MOST_FORESTS)
        forest = with_defaults(
            forest, trees=_default_trees(problem, usual), replace=forest.sample_fraction == 1
        )
        forest = with_defaults(forest, **_default_sizes(forest, problem))
        options = options.model_copy(update={"forests": options.forests or usual})
        return spec.model_copy(update={"method": options, "forest": forest})

    @cached_property
    def shows_nothing(self) -> bool:
        return power.shows_nothing(self.problem, self.units, self.options.alpha)

    @cached_property
    def pair_search(self) -> power.PairSearch:
        return power.plan_pair_search(self.units, self.problem.p)

    @cached_property
    def blocks(self) -> list[Ints]:
        return blocks_of(self.problem, self.spec.seed or 0)

    def forests(self) -> list[Request]:
        whole = Request((MAIN,), self.trees, self.importance, rivals=True, copies=self._forests)
        forest, problem = self.spec.forest, self.problem
        return [on_block(whole, *each, forest, problem) for each in enumerate(self.blocks)] or [whole]

    def seconds(self) -> float:
        direct = power.direct_seconds(self.problem, self.units, self.options.alpha)
        return super().seconds() + direct + self.pair_search.seconds

    def kept_bytes(self) -> int:
        joined = (16 * self._forests + self.units.n * 5 // 8) * bool(self.blocks)
        return (24 * self._forests + joined) * self.problem.p + 100_000_000

    @property
    def _forests(self) -> int:
        return self.options.forests or 0

    def conclude(
        self, forests: Iterator[Arrays], engine: "Engine", control: Control
    ) -> Findings[CalibratedSummary]:
        from rfselect.forest.ranks.midranks import entropies
        from rfselect.looks.shadows import look_at_forests
        from rfselect.looks.survey import View
        from rfselect.looks.verdict import take_looks

        p, alpha = self.problem.p, self.options.alpha
        if self.blocks:
            forest = look_at_forests(*self._joined(forests), self._forests)
        else:
            importances = (next(forests)["importance"][: 2 * p] / self.trees for _ in range(self._forests))
            ranked = engine.columns
            forest = look_at_forests(importances, entropies(ranked.ranks), ranked.traits, self._forests)
        view = View(self.problem, engine.held, self.units)
        verdict = take_looks(view, forest, self.pair_search, alpha, self.shows_nothing, engine.seed, control)
        summary = CalibratedSummary(
            null_size=self._forests * p,
            column_kinds=forest.kinds,
            mtry=mtry_for(self.spec.forest, self.forests()[0].width(self.problem)),
            evidence={look: int((verdict.evidence == look).sum()) for look in verdict.looks},
            permutations=verdict.permutations,
            borderline=int(verdict.borderline.sum()),
            pairs_searched=self.pair_search.pairs,
            pair_leads=int(verdict.leads.sum()) or None,
            detectable_effect=verdict.detectable,
        )
        if self.blocks:
            summary["variable_blocks"] = len(self.blocks)
        columns: Arrays = {
            "evidence": verdict.evidence,
            "borderline": verdict.borderline,
            "mean_impurity": forest.mean,
        }
        if verdict.leads.any():
            columns["paired_with_all"] = verdict.leads
        return Findings(
            verdict.score, verdict.selected, None, verdict.p_value, verdict.q_value, verdict.pairs, columns,
            summary=summary, figures={"null": _normal_curve(p)},
        )  # fmt: skip

    def _joined(self, forests: Iterator[Arrays]) -> tuple[Floats, Floats, Ints]:
        """The blocks' forests side by side: their importances, and the variables' entropies and traits."""
        p = self.problem.p
        importances, entropies, traits = np.empty((self._forests, 2, p)), np.empty(p), np.empty(p, np.int64)
        for request in self.forests():
            for own in importances:
                sums = next(forests)
                own[:, request.kept] = sums["importance"].reshape(2, -1) / request.trees
                if "entropies" in sums:
                    entropies[request.kept], traits[request.kept] = sums["entropies"], sums["traits"]
        return importances, entropies, traits


def _normal_curve(variables: int) -> Floats:
    """For plots: two-sided z scores, and the share of unrelated variables that reaches each."""
    shares = np.geomspace(1, 1e-5 / variables, 300)
    return np.array([[-NormalDist().inv_cdf(share / 2) for share in shares], shares])


class CalibratedReport(SignificanceReport[Calibrated, CalibratedSummary]):
    chance_caption = DASHED_LINE

    @property
    def looks(self) -> dict[Evidence, int]:
        """Empty for a result of version 0.1, which took the forest's look alone."""
        return self.summary.get("evidence", {})

    def level(self) -> tuple[float, Adjustment]:
        return self.options.alpha, "bh"

    def headline(self) -> str:
        if self.has_warning(_SHOWS_NOTHING):
            return (
                f"These {samples_used(self.result):,} samples cannot show what is related to {self.outcome}."
            )
        return super().headline()

    def finding(self, count: int) -> str:
        return f"{count:,} of {self.variables} {'is' if count == 1 else 'are'} related to {self.outcome}."

    def meaning(self) -> str:
        if not self.looks:
            return (
                "This result is from rfselect 0.1.0, which could select too much or too little where samples "
                "were few or variables many. Run it again."
            )
        if self.has_warning(_SHOWS_NOTHING):
            return "Nothing is selected, and that says nothing about the variables."
        return super().meaning()

    def meaning_of_none(self, alpha: float) -> str:
        effect = self.summary.get("detectable_effect")
        nothing = f"Nothing passes at a false discovery rate of {percent(alpha)} in these "
        nothing += f"{samples_used(self.result):,} samples."
        if effect is None:
            return f"{nothing} That says little: with so few, a lone marker could not show, however strong."
        size = _EFFECTS[effect["measure"]].format(number(float(f"{effect['size']:.2g}")))
        return (
            f"{nothing} {size} in one variable would have shown four times in five. Smaller effects may well "
            "be there."
        )

    def meaning_of_rate(self, rate: str) -> str:
        return (
            f"The false discovery rate is set to {rate}: on average, at most that share of such a list "
            f"is there by chance. A relation need not be a cause. {self._added()}"
        )

    def _added(self) -> str:
        plain = f"A plain test of higher or lower levels finds {self.looks['shift']:,}"
        sources = {
            "shape": "differences in spread or shape",
            "forest": "the forest",
            "pair": "interacting pairs",
        }
        added = [
            f"{self.looks[look] or 'none'} by {sources[look]}" for look in EVIDENCE[1:] if look in self.looks
        ]
        return (
            f"{plain}; beyond those, we find {joined(added)}."
            if added
            else f"{plain}; there are too few samples to look further."
        )

    def overview(self) -> Overview:
        overview = super().overview()
        if pairs := self.result.document.pairs:
            overview.tables.append(pairs_table(pairs))
        return overview

    def facts(self) -> dict[str, str]:
        facts = {"Pairs searched for interactions": self._searched()} if self.looks else {}
        if count := self.summary.get("borderline"):
            facts["Borderline"] = f"{counted(count, 'variable')} could go the other way with another seed"
        return facts | super().facts()

    def _searched(self) -> str:
        if leads := self.summary.get("pair_leads"):
            return (
                f"too many for all: the {leads:,} variables most related to the outcome, each with every "
                "other (paired_with_all in variables.csv)"
            )
        return "all" if self.summary.get("pairs_searched") else "none, since none could show in this design"

    def support_columns(self) -> list[ReportColumn]:
        if not self.looks:
            return super().support_columns()
        marked = zip(self.cells["evidence"], self.cells["borderline"], strict=True)
        cells = [", ".join(filter(None, [look, "borderline" * unsettled])) for look, unsettled in marked]
        meaning = (
            "Evidence is the simplest test that finds the variable: of a shift in level, of spread or shape, "
            "of an interacting pair, or the forest."
        )
        return [*super().support_columns(), ReportColumn("Evidence", cells, numeric=False, meaning=meaning)]

    def procedure(self, importance: str) -> str:
        shadows = (
            f"its mean {importance} in {self.options.forests:,} forests against that of permuted copies of "
            f"the variables ({self.summary['null_size']:,} values)"
        )
        if not self.looks:
            return f"Each variable's p-value compared {shadows}. {self.test()}"
        shape = ", and for a difference in shape" * ("shape" in self.looks)
        sentences = [
            f"Each variable was tested for a shift, by moderated statistics (Smyth 2004) and ranks{shape}. "
            f"The best of these tests was calibrated by {self.summary['permutations']:,} permutations, "
            "pooled over like variables."
        ]
        if "forest" in self.looks:
            sentences.append(f"A further test compared {shadows}.")
            if blocks := self.summary.get("variable_blocks"):
                sentences.append(
                    f"Each forest was grown on {blocks:,} random blocks of the variables in turn, with as "
                    "many trees as tried each variable equally often."
                )
        if "pair" in self.looks:
            sentences.append(
                f"We searched {self.summary['pairs_searched']:,} pairs, split at their medians, for "
                "interactions, which had to pass an exact conditional test and one against an additive model."
            )
        if len(sentences) > 1:
            sentences.append("A variable's p-values were combined by weighted Bonferroni correction.")
        return " ".join([*sentences, self.test()])

    def importance_plots(self) -> dict[str, Plot]:
        from rfselect.report.plots.pair_plots import leading_pairs

        plots = super().importance_plots()
        if self.result.document.pairs:
            caption = (
                "A dot is a sample. What one variable of a pair says about the outcome depends on the other."
            )
            plots["pairs"] = Plot(
                "The leading pairs", caption, partial(leading_pairs, self.result, str(self.spec.task))
            )
        return plots

    def meaning_of_importance(self) -> str:
        if not self.looks:
            return super().meaning_of_importance()
        return "Importance is the strength of the evidence for a variable, not the size of its effect."

    def importance_label(self) -> str:
        return "Importance (SD above chance)"


METHOD = Method(
    title="Calibrated selection",
    options=Calibrated,
    rule=Rule(("smoothed_impurity", "impurity"), has_own_nulls=True, holds_fdr=True),
    plan=CalibratedSelection,
    summary=CalibratedSummary,
    report=CalibratedReport,
)
