"""Altmann et al. 2010: each variable against its own importances under permuted outcomes."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from rfselect.arrays import Arrays
from rfselect.errors import InputError, Notice
from rfselect.forest.request import Request
from rfselect.methods.defaults import filled_forest, with_defaults
from rfselect.methods.findings import Findings
from rfselect.methods.method import Method
from rfselect.methods.ranking import with_conditioning
from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.methods.significance_report import SignificanceReport
from rfselect.parts import Control
from rfselect.problem.problem import Problem
from rfselect.report.content import Plot
from rfselect.report.text.facts import ranked_rows
from rfselect.result import SelectionSummary
from rfselect.schemas import described
from rfselect.significance import adjustment_factor, q_values
from rfselect.spec import NUMBER, Adjustment, Alpha, Analysis, MethodOptions

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine
    from rfselect.report.plots.canvas import Chart

_TREES = 500
_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 100, 20_000
_MOST_SECONDS = 1800
_SPECTRUM_LENGTH = 200


class Altmann(MethodOptions):
    """Altmann et al. 2010: each variable against its own importances under permuted outcomes."""

    name: Literal["altmann"] = "altmann"
    alpha: Alpha = 0.05
    """The level: a variable is selected if its p-value, adjusted by `adjust`, is no higher."""
    adjust: Adjustment = "bh"
    """The correction for multiple testing: Benjamini-Hochberg, Benjamini-Yekutieli or none."""
    permutations: Annotated[int, Field(ge=1, le=100_000), NUMBER] | None = None
    """By default at least 100, and enough for a lone marker to be selected."""


Spectrum = TypedDict(
    "Spectrum",
    {
        "observed": Annotated[list[float], described("The largest importances, in order.")],
        "null_5%": Annotated[list[float], described("Each rank's 5% quantile under permuted outcomes.")],
        "null_median": Annotated[list[float], described("Each rank's median under permuted outcomes.")],
        "null_95%": Annotated[list[float], described("Each rank's 95% quantile under permuted outcomes.")],
    },
)


class AltmannSummary(SelectionSummary):
    smallest_possible_p_value: float
    """With this many permutations."""
    spectrum: Spectrum
    """The largest importances in order, and quantiles of the same ranks under permuted outcomes."""


def _permutations_needed(variables: int, options: Altmann) -> int:
    """With fewer, even the smallest possible p-value does not select a lone marker."""
    return math.ceil(adjustment_factor(variables, options.adjust) / options.alpha)


class AltmannSelection(Selection[Altmann, AltmannSummary]):
    def __init__(self, problem: Problem, spec: Analysis) -> None:
        super().__init__(problem, spec)
        needed = _permutations_needed(problem.p, self.options)
        if self._permutations + 1 < needed:
            detail = f"Selecting a lone marker takes {needed:,} permutations, not {self._permutations:,}."
            self.warnings.append(Notice(code="too_few_permutations", detail=f"{detail} Use calibrated."))

    @classmethod
    def with_own_defaults(cls, problem: Problem, spec: Analysis) -> Analysis:
        options, forest = spec.method, with_defaults(spec.forest, trees=_TREES)
        assert isinstance(options, Altmann)
        if options.permutations is None:
            needed = max(_FEWEST_PERMUTATIONS, _permutations_needed(problem.p, options))
            filled = filled_forest(forest, problem, "permutation")
            seconds = needed * Request((), forest.trees or _TREES, "permutation").seconds(filled, problem)
            if needed > _FEWEST_PERMUTATIONS and (needed > _MOST_PERMUTATIONS or seconds > _MOST_SECONDS):
                raise InputError(
                    f"To select a lone marker among {problem.p:,} variables, altmann needs {needed:,} "
                    "permutations, which is too many. Use the method calibrated, or set permutations "
                    "yourself.",
                    "too_many_permutations",
                )
            options = options.model_copy(update={"permutations": needed})
        return spec.model_copy(update={"method": options, "forest": forest})

    @property
    def _permutations(self) -> int:
        return self.options.permutations or _FEWEST_PERMUTATIONS

    def forests(self) -> list[Request]:
        nulls = Request((MAIN,), self.trees, self.importance, null_outcome=True, copies=self._permutations)
        return [self.main_forest, nulls]

    def kept_bytes(self) -> int:
        return 16 * _SPECTRUM_LENGTH * self._permutations

    def conclude(
        self, forests: Iterator[Arrays], engine: "Engine", control: Control
    ) -> Findings[AltmannSummary]:
        sums = next(forests)
        importance = self.main_forest.importances(sums)
        reached = np.zeros(len(importance))
        spectra = np.empty((self._permutations, min(_SPECTRUM_LENGTH, len(importance))))
        for spectrum in spectra:
            null = self.main_forest.importances(next(forests))
            reached += null >= importance
            spectrum[:] = np.sort(null)[::-1][:_SPECTRUM_LENGTH]
        p_value = (1 + reached) / (1 + self._permutations)
        q_value = q_values(p_value, self.options.adjust)
        low, middle, high = np.quantile(spectra, [0.05, 0.5, 0.95], axis=0).tolist()
        observed = np.sort(importance)[::-1][:_SPECTRUM_LENGTH].tolist()
        summary: AltmannSummary = {
            "smallest_possible_p_value": 1 / (1 + self._permutations),
            "spectrum": {"observed": observed, "null_5%": low, "null_median": middle, "null_95%": high},
        }
        selected = q_value <= self.options.alpha
        findings = Findings(importance, selected, p_value=p_value, q_value=q_value, summary=summary)
        return with_conditioning(findings, sums, engine, self.importance)


class AltmannReport(SignificanceReport[Altmann, AltmannSummary]):
    def level(self) -> tuple[float, Adjustment]:
        return self.options.alpha, self.options.adjust

    def lacks(self) -> str | None:
        return "permutations" if self.has_warning("too_few_permutations") else None

    def procedure(self, importance: str) -> str:
        return (
            f"Each variable's {importance} was compared with its own values in {self.options.permutations:,} "
            f"forests grown on permuted outcomes (Altmann et al. 2010). {self.test()}"
        )

    def importance_plots(self) -> dict[str, Plot]:
        spectrum = Plot(
            "The importance spectrum",
            "The largest importances in order, against the same ranks in forests grown on permuted outcomes. "
            "Dots above the band show that there is a signal; each variable has its own test.",
            self._draw_spectrum,
        )
        return {"spectrum": spectrum} | self.plot_of_leaders()

    def _draw_spectrum(self) -> "Chart":
        from rfselect.report.plots import canvas
        from rfselect.report.plots.importance_plots import CHANCE, dots

        chart, axes = canvas.wide_panel("Rank", self.importance_label())
        curves = self.summary["spectrum"]
        ranks = np.arange(1, len(curves["observed"]) + 1)
        key = dots(axes, self.result, ranks, ranked_rows(self.result)[: len(ranks)])
        (key["Permuted outcomes: median"],) = axes.plot(ranks, curves["null_median"], **CHANCE)
        key["5% to 95%"] = axes.fill_between(
            ranks, curves["null_5%"], curves["null_95%"], color=canvas.VERMILION, alpha=0.15, linewidth=0
        )
        canvas.log_x(axes, len(ranks))
        if 0 < 10 * curves["null_95%"][0] < curves["observed"][0]:
            canvas.compress_y(axes, curves["null_95%"][0], curves["observed"][0])
        chart.key(key)
        return chart


METHOD = Method(
    title="Altmann's test",
    options=Altmann,
    rule=Rule(
        ("permutation", "conditional_permutation", "corrected_impurity", "impurity"), has_own_nulls=True
    ),
    plan=AltmannSelection,
    summary=AltmannSummary,
    report=AltmannReport,
)
