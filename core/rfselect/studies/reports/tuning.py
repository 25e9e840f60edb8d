"""A tuning in words."""

from rfselect.arrays import Arrays
from rfselect.report.content import Overview, Plot, Report, ReportColumn, ReportTable
from rfselect.report.text.facts import data_facts, samples_used, unless_warned, variables_used
from rfselect.result import Json
from rfselect.studies.documents import Reason, Row, TuningDocument
from rfselect.studies.reports.scores import as_columns, most_replicates, scores_table, series
from rfselect.studies.specs import Tuning
from rfselect.wording import counted, joined, percent

_HEADLINES: dict[Reason, str] = {
    "default_kept": "Keep the settings as they are: nothing that was tried does clearly better.",
    "more_sensitive": (
        "Use {setting}: it finds more of the planted effects, and its false discovery rate holds."
    ),
    "default_fails_fdr": "Use {setting}: its false discovery rate holds, and the default's does not.",
    "no_setting_holds": "No setting holds the false discovery rate; {setting} comes closest.",
}


class TuningReport(Report[Tuning, TuningDocument]):
    def overview(self) -> Overview:
        summary, scores = self.result.document.summary, self.result.document.scores
        facts = data_facts(self.result) | {
            "Method": joined(list(series(scores))),
            "Target false discovery rate": percent(summary["target_fdr"]),
            "Settings tried": f"{len(scores):,}",
            "Planted effects": f"{summary['planted']:,} in each replicate",
        }
        headline = _HEADLINES[summary["reason"]].format(setting=self._chosen())
        advice = unless_warned(self.result, summary["advice"])
        meaning = f"Known effects were planted in these data, under a new outcome. {advice}"
        return Overview(headline, meaning.strip(), facts, [self._table()])

    def sentences(self) -> list[str]:
        summary, scores = self.result.document.summary, self.result.document.scores
        caveat = "" if summary["fdr_holds"] else ", although no setting held that rate"
        return [
            "The forest's hyperparameters affect variable selection (Fouodo et al. 2023), so we tuned "
            f"{joined(summary['fields']) or 'them'} for {joined(list(series(scores)))} by simulation on the "
            f"study's own matrix of {samples_used(self.result):,} samples and "
            f"{counted(variables_used(self.result), 'variable')}.",
            f"In each of up to {counted(most_replicates(scores), 'replicate')}, a "
            f"new outcome was drawn and effects were planted in {counted(summary['planted'], 'variable')}, "
            "so the real outcome's association with the variables played no part.",
            f"Of {counted(len(scores), 'setting')} we sought the most sensitive whose false "
            f"discovery rate was within {summary['target_fdr']:g}, keeping the default unless the gain was "
            "beyond simulation noise.",
            f"We chose {self._chosen()}{caveat}.",
        ]

    def _chosen(self) -> str:
        document = self.result.document
        return "the default" if document.scores[0]["recommended"] else document.summary["setting"]

    def _table(self) -> ReportTable:
        rows = self.result.document.scores
        before = [
            ReportColumn("Setting", [row["setting"] for row in rows], numeric=False),
            ReportColumn("Replicates", [f"{row['replicates']:,}" for row in rows], brief=False),
        ]
        verdicts = ReportColumn("Verdict", list(map(_verdict, rows)), numeric=False)
        return scores_table(rows, before, [verdicts], {at for at, row in enumerate(rows) if row["dropped"]})

    def plots(self) -> dict[str, Plot]:
        from rfselect.studies.reports.score_plots import compared_settings, grid_plots

        summary, scores = self.result.document.summary, self.result.document.scores
        compared = compared_settings([(row["setting"], row) for row in scores], summary["target_fdr"])
        return compared | grid_plots(scores, summary["fields"], summary["effects"])

    def csv_tables(self) -> dict[str, Arrays]:
        return {"scores": as_columns(self.result.document.scores)}

    def recommended(self) -> Json:
        return self.result.document.recommended


def _verdict(row: Row) -> str:
    if row["recommended"]:
        return "recommended"
    return "dropped early" if row["dropped"] else "FDR holds" if row["fdr_holds"] else "FDR too high"
