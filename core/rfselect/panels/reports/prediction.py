"""Predictions in words, and how well they agree with an outcome that the data hold."""

from rfselect.arrays import Arrays
from rfselect.panels.documents import PredictionDocument
from rfselect.panels.metrics import CHANCE
from rfselect.panels.reports.shared import MODEL_NAMES, agreement_facts, agreement_plots, stated
from rfselect.panels.specs import Prediction
from rfselect.panels.tables import predictions_of
from rfselect.report.content import MOST_ROWS, Overview, Plot, Report, ReportColumn, ReportTable
from rfselect.wording import counted, joined, number, sentence_case, shortened

_MEANINGS = {
    "classification": "The prediction is the likeliest class. Probabilities hold where the classes are as "
    "common as they were in training.",
    "regression": "The prediction is in the outcome's units.",
    "survival": "The prediction is a risk score: the log hazard ratio to a usual training sample.",
}


class PredictionReport(Report[Prediction, PredictionDocument]):
    def overview(self) -> Overview:
        summary, found = self.result.document.summary, self.result.document.performance
        headline = f"The panel's model made predictions for {counted(summary['samples'], 'sample')}."
        if found:
            verdict = (
                "predicts with" if found["low"] > CHANCE[found["metric"]] else "does no better than chance:"
            )
            headline = f"In {summary['validated_on']:,} new samples, the panel {verdict} {stated(found)}."
        facts = {
            "Samples": f"{summary['samples']:,}",
            "Panel": joined([shortened(name, 40) for name in self.result.selected], 50),
            "Model": sentence_case(MODEL_NAMES[summary["model"]]),
        }
        if summary["cross_validated"]:
            facts["In cross-validation"] = stated(summary["cross_validated"])
        return Overview(
            headline, _MEANINGS[summary["task"]], facts | agreement_facts(summary), [self._rows()]
        )

    def _rows(self) -> ReportTable:
        columns, total = [], self.result.document.summary["samples"]
        for name, values in predictions_of(self.result).items():
            heading = sentence_case(shortened(name.replace("_", " ", 1), 40))
            columns.append(
                ReportColumn(
                    heading, list(map(_written, values[:MOST_ROWS].tolist())), values.dtype.kind == "f"
                )
            )
        note = f"The first {MOST_ROWS:,}. All are in predictions.csv." if total > MOST_ROWS else ""
        return ReportTable("Predictions", note, columns, total)

    def sentences(self) -> list[str]:
        summary, found = self.result.document.summary, self.result.document.performance
        sentences = [
            f"A {MODEL_NAMES[summary['model']]} on {counted(len(self.result.selected), 'variable')}, fixed "
            f"beforehand, was applied to {counted(summary['samples'], 'sample')} without refitting."
        ]
        if found:
            within = ", compared within strata," if self.spec.strata else ""
            sentences.append(
                f"The {summary['validated_on']:,} with a known outcome{within} gave {stated(found)}."
            )
        return sentences

    def plots(self) -> dict[str, Plot]:
        summary = self.result.document.summary
        return agreement_plots(self.result.figures, summary, summary["classes"], "From the new samples.")

    def csv_tables(self) -> dict[str, Arrays]:
        return {"predictions": predictions_of(self.result)}


def _written(cell: str | bool | float | None) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else ""
    return shortened(cell) if isinstance(cell, str) else number(cell)
