"""A stability job in words: its selection on all samples, and how well that repeats."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from rfselect.report.content import Overview, Plot, Report, ReportColumn, ReportTable
from rfselect.report.selection import SelectionReport, selection_report
from rfselect.report.text.facts import unless_warned
from rfselect.studies.documents import StabilityDocument
from rfselect.studies.specs import Stability
from rfselect.wording import counted, number, percent, with_error

OFTEN = 0.5


class StabilityReport(Report[Stability, StabilityDocument]):
    @cached_property
    def _selection(self) -> SelectionReport[Any, Any]:
        return selection_report(self.result, self.spec)

    def overview(self) -> Overview:
        result, document, summary = self.result, self.result.document, self.result.document.summary
        own = self._selection.overview()
        often = int(np.sum(result.table["frequency"][result.table["selected"]] > OFTEN))
        subsamples = f"more than half of {summary['resamples']:,} subsamples"
        if result.selected:
            verb = "is" if often == 1 else "are"
            own.headline += f" {often:,} of them {verb} selected again in {subsamples}."
        own.meaning = f"{own.meaning} {unless_warned(result, summary['advice'])}".strip()
        if document.jaccard is not None:
            index = with_error(document.jaccard, summary["jaccard_se"])
            own.facts["Agreement of subsamples"] = f"Jaccard index {index}"
        own.facts["Selected per subsample"] = number(summary["mean_selected"])
        if document.holdout_error is not None:
            error = with_error(document.holdout_error, summary["holdout_error_se"])
            own.facts["Error on unseen samples"] = (
                f"{error} ({self._error_measure()}), against {number(summary['chance_error'])} by chance"
            )
        if (auc := summary.get("holdout_auc")) is not None:
            own.facts["AUC on unseen samples"] = with_error(auc, summary.get("holdout_auc_se"))
        own.tables[0] = self._variables_table()
        return own

    def _variables_table(self) -> ReportTable:
        """The method's lesser columns make room for the frequency."""
        frequency = ReportColumn(
            "Frequency",
            [f"{share:.0%}" for share in self._selection.cells["frequency"]],
            meaning="Frequency is the share of the subsamples in which it was selected.",
        )
        support = [column for column in self._selection.support_columns() if column.brief]
        return self._selection.variables_table([*support, frequency])

    def _error_measure(self) -> str:
        measure = self.result.document.summary["holdout_error_measure"]
        return measure.replace("c_index", "C index").replace("_", " ")

    def sentences(self) -> list[str]:
        return [
            *self._selection.sentences(),
            "To assess stability, the selection was repeated on "
            f"{counted(self.spec.resamples, 'subsample')}, each with {percent(self.spec.subsample)} of the "
            f"{'subjects' if self.spec.groups else 'samples'}. We report each variable's selection "
            "frequency, the mean Jaccard index between the selected sets, and the prediction error of each "
            "set on the samples left out of its subsample.",
        ]

    def plots(self) -> dict[str, Plot]:
        from rfselect.studies.reports import stability_plots

        result, plots = self.result, {}
        if result.selected or (result.table["frequency"] > 0).any():
            plots["frequency"] = Plot(
                "How often each variable is selected",
                "A variable that is selected in most subsamples does not hang on a few samples. Subsamples "
                "are smaller, so they select less.",
                partial(stability_plots.frequency, result, OFTEN),
            )
        if result.document.holdout_error is not None:
            plots["errors"] = Plot(
                "How well the selected variables predict",
                "Believe the first bar: its samples played no part in choosing the variables. The line is "
                "one standard error each way.",
                partial(stability_plots.errors, result.document, self._error_measure()),
            )
        return plots | self._selection.plots()
