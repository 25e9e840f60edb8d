"""A panel in words: whether it predicts, how well, and what is in it."""

from functools import cached_property, partial

from rfselect.arrays import Arrays
from rfselect.panels.documents import PanelDocument
from rfselect.panels.linear import LinearScore
from rfselect.panels.model import FILE_NAME, PanelModel, read_model
from rfselect.panels.reports.shared import (
    METRIC_MEANINGS,
    METRIC_NAMES,
    MODEL_NAMES,
    agreement_facts,
    agreement_plots,
    interval,
    stated,
)
from rfselect.panels.specs import Panel
from rfselect.panels.tables import predictions_of
from rfselect.report.content import Overview, Plot, Report, ReportColumn, ReportTable
from rfselect.report.text.facts import class_sizes, data_facts, outcome_name, samples_used, variables_used
from rfselect.wording import counted, joined, number, quoted, shortened

BASELINE_NAMES = {
    "chance": "Chance",
    "all_variables": "A forest on all variables",
    "covariates": "The covariates alone",
    "covariates_and_panel": "The covariates with the panel",
}
_LINEAR_MODELS = {"classification": "logistic", "regression": "linear", "survival": "Cox"}


class PanelReport(Report[Panel, PanelDocument]):
    @cached_property
    def _model(self) -> PanelModel:
        return read_model(self.result.figures["model"].tobytes())

    @property
    def _metric(self) -> str:
        return METRIC_NAMES[self.result.document.performance["metric"]]

    def overview(self) -> Overview:
        document, summary = self.result.document, self.result.document.summary
        facts = data_facts(self.result) | {
            "Model": MODEL_NAMES[summary["model"]].capitalize(),
            "Cross-validation": f"{self.spec.folds} folds, {counted(self.spec.cv_repeats or 0, 'repeat')}",
            **agreement_facts(summary),
        }
        if "gain_over_covariates" in summary:
            facts["Covariates"] = joined(list(map(shortened, self.spec.covariates)))
            facts["Gain over the covariates"] = stated(summary["gain_over_covariates"])
        if scaling := self._model.scaling:
            facts["Scaling"] = (
                f"scaled(x) is log2(x / size factor + {scaling.offset:.6g}). A new sample's size "
                "factor comes "
                f"from {len(scaling.references):,} reference variables, which must be measured too."
            )
        if self.spec.groups:
            facts["Subjects, kept whole in folds"] = shortened(self.spec.groups)
        if self._model.strata:
            facts["Strata"] = joined(list(map(shortened, self._model.strata)))
        if "formula" in summary:
            facts["Formula"] = "; ".join(summary["formula"])
        meaning = METRIC_MEANINGS[document.performance["metric"]] + (
            " Every step, the choice of variables included, was repeated inside the "
            "cross-validation, so this is what to expect of new samples from the same population."
        )
        if self._model.strata:
            meaning += " Samples were compared only within strata."
        if len(self._model.classes) > 2:
            meaning += " The AUC is averaged over the classes."
        if not summary["beats_chance"]:
            meaning += " The variables below fit these samples best, but nothing shows that they predict."
        tables = [self._members(), self._comparison()]
        if self._model.scorer.kind == "linear":
            tables.append(self._terms(self._model.scorer))
        return Overview(self._headline(document), meaning, facts, tables)

    def _headline(self, document: PanelDocument) -> str:
        panel, outcome = f"panel of {counted(len(document.selected), 'variable')}", outcome_name(self.spec)
        if not document.summary["beats_chance"]:
            return (
                f"The {panel} does no better than chance at predicting {outcome}: "
                f"{stated(document.performance)}."
            )
        gain = document.summary.get("gain_over_covariates")
        if gain is None:
            return f"A {panel} predicts {outcome} with {stated(document.performance)}."
        alone, both = (document.baselines[name]["value"] for name in ("covariates", "covariates_and_panel"))
        change = f"{self._metric} {alone:z.2f} without it and {both:z.2f} with it"
        if gain["low"] <= 0:
            return (
                f"The {panel} adds nothing that can be shown to the covariates in predicting {outcome}: "
                f"{change}."
            )
        return (
            f"A {panel} predicts {outcome} with {stated(document.performance)}, and adds to the "
            f"covariates: {change}."
        )

    def _members(self) -> ReportTable:
        members = self.result.document.members
        stand_ins = [
            ", ".join(
                f"{shortened(other['name'], 40)} ({other['correlation']:.2f})" for other in each["stand_ins"]
            )
            for each in members
        ]
        note = (
            "Chosen in is the share of the folds whose own panel held it. Adds is what the "
            f"{self._metric} loses when the model is refitted without it; these samples chose the "
            "members, so use it only to compare them."
        )
        if any(stand_ins):
            note += " A stand-in correlates with the member at 0.7 or more (Spearman)."
        columns = [
            ReportColumn("Variable", [shortened(each["name"]) for each in members], numeric=False),
            ReportColumn("Chosen in", [f"{each['frequency']:.0%}" for each in members]),
            ReportColumn(
                "Adds", ["" if each["adds"] is None else f"{each['adds']:z.3f}" for each in members]
            ),
            ReportColumn("Stand-ins", stand_ins, numeric=False),
        ]
        return ReportTable("The panel", note, columns, len(members))

    def _comparison(self) -> ReportTable:
        document = self.result.document
        rows = {"The panel": document.performance}
        rows |= {BASELINE_NAMES[name]: found for name, found in document.baselines.items()}
        columns = [
            ReportColumn("Predicting from", list(rows), numeric=False),
            ReportColumn(self._metric, [f"{found['value']:z.2f}" for found in rows.values()]),
            ReportColumn(
                "95% interval", [interval(each) * (each["low"] < each["high"]) for each in rows.values()]
            ),
        ]
        return ReportTable(
            "Against the baselines", "All were measured on the same folds.", columns, len(rows)
        )

    def _terms(self, score: LinearScore) -> ReportTable:
        terms = score.terms
        ranges = zip(terms.level.tolist(), terms.low.tolist(), terms.high.tolist(), strict=True)
        columns = [
            ReportColumn("Term", self._model.term_names, numeric=False),
            ReportColumn(
                "Variable limited to",
                ["" if level else f"{low:.6g} to {high:.6g}" for level, low, high in ranges],
            ),
            ReportColumn("Term if missing", list(map(number, terms.mean.tolist()))),
        ]
        note = "To work the formula by hand, first limit each variable to the range that it had in training."
        return ReportTable("The formula's terms", note, columns, len(terms.mean))

    def sentences(self) -> list[str]:
        spec, result, summary = self.spec, self.result, self.result.document.summary
        classes = joined(class_sizes(result))
        linear = f"ridge-penalised {_LINEAR_MODELS[self._model.task]} regression"
        forest = f"a random forest of {counted(spec.forest.trees or 0, 'tree')} (Breiman 2001)"
        forward, eliminating = (
            "forward selection under a ridge penalty",
            "recursive elimination by random-forest importance",
        )
        candidates = {
            "auto": f"{forward} with {linear}, and {eliminating} with {forest}",
            "linear": f"three strengths of {forward}, each with {linear}",
            "forest": f"{forward} and {eliminating}, each with {forest}",
        }
        sized = ", took the smallest panel within one standard error of the best," * (spec.size == "auto")
        sentences = [
            f"We built a panel to predict {outcome_name(spec)} from "
            f"{counted(variables_used(result), 'variable')} "
            f"in {samples_used(result):,} samples{f' ({classes})' if classes else ''}.",
            f"An inner cross-validation compared {candidates[spec.model]}{sized or ','} and "
            "calibrated the predictions.",
            f"On all samples it chose {counted(len(result.selected), 'variable')} by "
            f"{forward if summary['search'] == 'forward' else eliminating}, and a "
            f"{MODEL_NAMES[summary['model']]}.",
            "The whole procedure was repeated in each training set of "
            f"{counted(spec.cv_repeats or 0, 'run')} of "
            f"{spec.folds}-fold cross-validation, which gave {stated(result.document.performance)}.",
            "The interval comes from each subject's influence on the estimate, with the variance "
            "doubled because folds share training samples.",
        ]
        if spec.scaling != "none":
            sentences.append(
                "Values were divided by a size factor and logged, with the reference profile fitted on the "
                "training samples alone."
            )
        if gain := summary.get("gain_over_covariates"):
            sentences.append(
                f"Variables were chosen for what they add to {joined(list(map(quoted, spec.covariates)))}. "
                f"Adding the panel's held-out score to a regression on those changed the {self._metric} by "
                f"{gain['value']:z.2f} (95% interval {interval(gain)})."
            )
        if self._model.groups:
            sentences.append(f"Samples with the same {quoted(self._model.groups)} were kept in one fold.")
        if self._model.strata:
            strata = joined(list(map(quoted, self._model.strata)))
            sentences.append(
                f"Variables were chosen, and held-out samples compared, within the strata given by {strata}."
            )
        return sentences

    def plots(self) -> dict[str, Plot]:
        from rfselect.panels.reports import plots

        figures, document, model = self.result.figures, self.result.document, self._model
        pooled = "From the held-out predictions of all folds" + (
            " and strata together, so differences between strata show here." if model.strata else " together."
        )
        return agreement_plots(figures, document.summary, model.classes, pooled) | {
            "size": Plot(
                "Performance against size",
                "Each size was chosen and fitted inside the same folds. The band is the 95% "
                "interval. Picking the "
                "highest point flatters it; size auto makes that choice inside the folds.",
                partial(plots.by_size, document, self._metric, BASELINE_NAMES),
            ),
            "effects": Plot(
                "Each member's effect",
                "The model's mean prediction when one member is set to each value, and the others "
                "are left as they are (partial dependence). It describes the model, not a cause.",
                partial(plots.effects, model, figures["effect_values"], figures["effect_means"]),
            ),
        }

    def csv_tables(self) -> dict[str, Arrays]:
        return {"variables": self.result.table, "predictions": predictions_of(self.result)}

    def files(self) -> dict[str, bytes]:
        return {FILE_NAME: self.result.figures["model"].tobytes()}
