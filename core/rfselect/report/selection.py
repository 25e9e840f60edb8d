"""The report of a selection: what every method shares, and the steps that each one varies."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, TypeVar, cast

from rfselect import registry
from rfselect.arrays import Floats
from rfselect.report.content import Overview, Plot, Report, ReportColumn, ReportTable
from rfselect.report.text import manuscript
from rfselect.report.text.design import balance_table, design_facts
from rfselect.report.text.facts import data_facts, importance_of, outcome_name, samples_used, variables_used
from rfselect.report.text.variables import Cells, conditioning_table, shown_cells, variables_table
from rfselect.result import Result, SelectionDocument, SelectionSummary
from rfselect.spec import Analysis, MethodOptions
from rfselect.wording import counted, importance_name, joined, number, percent, quoted, sentence_case

Options = TypeVar("Options", bound=MethodOptions)
Summary = TypeVar("Summary", bound=SelectionSummary)


class SelectionReport(Report[Analysis, SelectionDocument], Generic[Options, Summary]):
    """A method gives `procedure` and `meaning`, and overrides the other steps where it differs."""

    runners_up: ClassVar[int] = 10
    """How many variables that are not selected the table shows."""
    chance_caption: ClassVar[str] = ""
    """What the plot of importance by rank sets the variables against."""

    def __init__(self, result: Result[SelectionDocument], spec: Analysis) -> None:
        super().__init__(result, spec)
        self.options, self.summary = cast(Options, spec.method), cast(Summary, result.document.summary)
        self.method = registry.method(spec.method.name)
        self.variables, self.outcome = counted(variables_used(result), "variable"), outcome_name(spec)

    @abstractmethod
    def procedure(self, importance: str) -> str:
        """The method's sentences in the methods paragraph. `importance` is its name, with its source."""

    @abstractmethod
    def meaning(self) -> str:
        """How far to trust the selection."""

    def sentences(self) -> list[str]:
        procedure = self.procedure(manuscript.cited_importance(importance_of(self.spec)))
        return manuscript.sentences(self.result, self.spec, procedure)

    def overview(self) -> Overview:
        tables = [self.variables_table(self.support_columns() + self._holding_up())]
        if "conditioned_on" in self.summary:
            tables.append(conditioning_table(self.summary["conditioned_on"]))
        if balance := self.result.document.balance:
            tables.append(balance_table(balance, self.spec))
        method = f"{self.method.title}, {importance_name(importance_of(self.spec).name)}"
        facts = (
            data_facts(self.result) | design_facts(self.result, self.spec) | {"Method": method} | self.facts()
        )
        return Overview(self.headline(), self._leaders() + self.meaning(), facts, tables)

    def headline(self) -> str:
        if self.result.selected:
            return self.finding(len(self.result.selected))
        if self.lacks():
            title = self.method.title
            return f"{title} could not settle whether any of {self.variables} is related to {self.outcome}."
        return f"Among {self.variables}, none shows a relation to {self.outcome} beyond chance."

    def finding(self, count: int) -> str:
        """The headline where something is selected."""
        selects = f"{self.method.title} selects {count:,} of {self.variables} as related to {self.outcome}"
        holding = self.result.document.summary.get("holding_up")
        if holding is None:
            return f"{selects}."
        if count == 1:
            return f"{selects}, {'and it holds' if holding else 'but it does not hold'} up in direct tests."
        how_many = "but none" if holding == 0 else "and all" if holding == count else f"and {holding:,}"
        return f"{selects}, {how_many} of them {'holds' if holding < 2 else 'hold'} up in direct tests."

    def lacks(self) -> str | None:
        """What the method ran out of, if it stopped too early for an empty selection to say anything."""
        return None

    def has_warning(self, code: str) -> bool:
        return any(notice.code == code for notice in self.result.warnings)

    def meaning_of_none(self, alpha: float) -> str:
        if lacking := self.lacks():
            return f"Nothing is selected, but that is no finding: more {lacking} could change it."
        return (
            f"In these {samples_used(self.result):,} samples, no importance is high enough to pass at the "
            f"{percent(alpha)} level. That does not prove that none is related: an effect can take more "
            "samples to show."
        )

    def facts(self) -> dict[str, str]:
        summary, facts = self.result.document.summary, {}
        if "signal_p_value" in summary:
            facts["Any signal at all"] = f"p = {summary['signal_p_value']:g} (0.05 is the least possible)"
        if (r_squared := summary.get("oob_r_squared")) is not None:
            facts["Out-of-bag R²"] = f"{number(r_squared)}, with all variables"
        elif (c_index := summary.get("oob_c_index")) is not None:
            facts["Out-of-bag C index"] = f"{number(c_index)}, with all variables"
        elif (error := summary.get("oob_error")) is not None:
            facts["Out-of-bag error"] = f"{percent(error)}, with all variables"
        return facts

    def _leaders(self) -> str:
        selected = self.result.selected
        names = joined([quoted(name, 60) for name in selected[:3]])
        if len(selected) > 3:
            return f"{names} lead. "
        return {0: "", 1: f"It is {names}. "}.get(len(selected), f"They are {names}. ")

    @cached_property
    def cells(self) -> Cells:
        return shown_cells(self.result, self.runners_up)

    def support_columns(self) -> list[ReportColumn]:
        """The method's own columns of the table, made from `cells`."""
        return []

    def _holding_up(self) -> list[ReportColumn]:
        if "holds_up" not in self.cells:
            return []
        marks = zip(self.cells["selected"], self.cells["holds_up"], strict=True)
        meaning = (
            "A variable holds up if permutation tests of shift and shape select it too, at a false discovery "
            "rate of 5%. One that matters only with others can be real and still not hold up."
        )
        cells = [("yes" if holds else "no") if selected else "" for selected, holds in marks]
        return [ReportColumn("Holds up", cells, numeric=False, meaning=meaning)]

    def table_title(self) -> str:
        return "Selected variables" if self.result.selected else "The variables that came closest"

    def variables_table(self, support: list[ReportColumn]) -> ReportTable:
        return variables_table(self.result, self.spec, self.table_title(), self.cells, support)

    def plots(self) -> dict[str, Plot]:
        from rfselect.report.plots.overview_plots import overview_plots
        from rfselect.report.plots.sample_plots import sample_plots

        plots = self.importance_plots() | sample_plots(self.result, self.spec, self.caution())
        return plots | overview_plots(self.result, self.spec)

    def importance_plots(self) -> dict[str, Plot]:
        return self.plot_by_rank() | self.plot_of_leaders()

    def plot_by_rank(self) -> dict[str, Plot]:
        """Left out where it would show no more than the plot of the leaders."""
        from rfselect.report.plots.importance_plots import MOST_NAMED, by_rank

        if variables_used(self.result) <= MOST_NAMED and "null" not in self.result.figures:
            return {}
        plot = Plot(
            "Importance against chance" if self.chance_caption else "Importance by rank",
            f"The variables from most to least important. {self.chance_caption}".strip(),
            partial(by_rank, self.result, self.importance_label(), self.cut_off(), self.null_quantiles()),
        )
        return {"importance": plot}

    def plot_of_leaders(self) -> dict[str, Plot]:
        from rfselect.report.plots.importance_plots import leading

        plot = Plot(
            "The most important variables",
            self.meaning_of_importance(),
            partial(leading, self.result, self.importance_label(), self.cut_off()),
        )
        return {"leading": plot}

    def meaning_of_importance(self) -> str:
        return (
            "Importance is how much the forest gains from a variable. Correlated variables can share "
            "that gain."
        )

    def importance_label(self) -> str:
        return sentence_case(importance_name(importance_of(self.spec).name))

    def cut_off(self) -> tuple[str, float] | None:
        """The label and the importance of the line that parts the selected variables from the others."""
        return None

    def null_quantiles(self) -> Callable[[Floats], Floats] | None:
        """From shares of the unrelated variables to the importance that each share reaches."""
        return None

    def caution(self) -> str:
        """For the plot of the leading variables against the outcome."""
        if self.result.selected or not self.method.rule.selects:
            return "These variables were picked for standing out, so new samples will show less."
        return "None is selected: the best of many variables can look like this by chance alone."


def selection_report(result: Result[SelectionDocument], spec: Analysis) -> SelectionReport[Any, Any]:
    return registry.method(spec.method.name).report(result, spec)
