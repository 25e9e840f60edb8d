"""What a selection was adjusted for, and what else differs between its groups."""

from rfselect.report.content import ReportColumn, ReportTable
from rfselect.result import Balance, Result, SelectionDocument
from rfselect.spec import Analysis, Survival
from rfselect.wording import counted, joined, number, percent, quoted, shortened

_DIFFERS = 0.05


def design_facts(result: Result[SelectionDocument], spec: Analysis) -> dict[str, str]:
    summary, facts = result.document.summary, {}
    if "events" in summary and isinstance(spec.outcome, Survival):
        value = quoted(summary["event_value"], 60)
        facts["Events"] = f"{summary['events']:,}, where {quoted(spec.outcome.event, 60)} is {value}"
    if spec.where:
        facts["Only"] = _conditions(spec)
    facts["Adjusted for"] = "; ".join(_adjustments(result, spec)) or "nothing"
    differing = [row for row in result.document.balance if row.p_value < _DIFFERS and not row.adjusted]
    if named := [quoted(row.name, 60) for row in differing if row.option]:
        facts["Not adjusted for"] = (
            f"{joined(named, 5)}, which {'follow' if named[1:] else 'follows'} the outcome"
        )
    return facts


def _conditions(spec: Analysis) -> str:
    values = {name: joined([quoted(value, 60) for value in own], 5, "or") for name, own in spec.where.items()}
    return joined([f"{quoted(name, 60)} is {own}" for name, own in values.items()])


def _adjustments(result: Result[SelectionDocument], spec: Analysis) -> list[str]:
    summary, codes, found = result.document.summary, {notice.code for notice in result.warnings}, []
    if scaling := summary.get("scaling"):
        what = "sequencing depth" if spec.scaling == "depth" else "each sample's overall level"
        how = f"size factors from {scaling['least_factor']:.2g} to {scaling['greatest_factor']:.2g}"
        if scaling["share_kept"] < 1:
            how += (
                f", and thinning to {scaling['share_kept']:.0%} of the counts, as depth followed the outcome"
            )
        found.append(f"{what} and composition, by {how}")
    if spec.groups:
        count = f"{summary['subjects']:,} " if "subjects" in summary else ""
        how = "comparing within each" if summary.get("within_subjects") else "counting each once"
        found.append(f"{count}subjects in {quoted(spec.groups, 60)}{_inferred('groups', codes)}, by {how}")
    if spec.strata:
        count = f"{summary['strata']:,} " if "strata" in summary else ""
        found.append(
            f"{count}strata of {_strata(spec)}{_inferred('strata', codes)}, by comparing within each"
        )
    if spec.covariates:
        found.append(f"{_covariates(spec)}, by regression")
    if isinstance(spec.hidden_factors, int) and spec.hidden_factors:
        found.append(f"{counted(spec.hidden_factors, 'hidden factor')}, by regression")
    return found


def _covariates(spec: Analysis) -> str:
    return joined([quoted(name, 60) for name in spec.covariates])


def _inferred(field: str, codes: set[str]) -> str:
    return " (inferred)" * (f"inferred_{field}" in codes)


def _strata(spec: Analysis) -> str:
    return " by ".join(quoted(name, 60) for name in spec.strata_columns)


def design_sentences(result: Result[SelectionDocument], spec: Analysis) -> list[str]:
    """For the methods paragraph."""
    summary, sentences = result.document.summary, []
    within_subjects = summary.get("within_subjects", False)
    if spec.where:
        sentences.append(f"Only the samples in which {_conditions(spec)} were analysed.")
    if "events" in summary:
        sentences.append(f"The samples had {counted(summary['events'], 'event')}.")
    if spec.min_prevalence:
        sentences.append(
            f"Variables seen in under {percent(spec.min_prevalence)} of the samples were left out."
        )
    if scaling := summary.get("scaling"):
        sentences.append(
            f"{'Counts' if spec.scaling == 'depth' else 'Amounts'} were divided by a size factor, a robust "
            "mean of the sample's ratios to a reference profile over variables unrelated to the outcome, and "
            "log2-transformed."
        )
        if scaling["share_kept"] < 1:
            sentences.append(
                "Since sequencing depth followed the outcome, counts were first thinned binomially until it "
                f"did not, which kept {scaling['share_kept']:.0%} of them."
            )
    if spec.groups:
        sentences.append(
            f"Samples with the same value of {quoted(spec.groups)} were treated as one subject, "
            "and each tree used one of a subject's samples per outcome."
        )
    if within_subjects:
        sentences.append("Variables were centred, and samples permuted, within subjects.")
    if spec.strata:
        sentences.append(
            "For the forests, variables were quantile-normalised across the strata given by "
            f"{_strata(spec)}, and samples were permuted only within them."
        )
    if spec.covariates:
        outcome = "the outcome's martingale residuals" if spec.task == "survival" else "the outcome"
        sentences.append(
            f"We adjusted for {_covariates(spec)}: each variable and {outcome} were regressed on them, with "
            "splines for numbers, and samples were permuted within strata of the fitted outcome."
        )
    if isinstance(spec.hidden_factors, int) and spec.hidden_factors:
        sentences.append(
            f"We also adjusted for {counted(spec.hidden_factors, 'hidden factor')}: principal components of "
            "the residuals, whose link to the outcome was estimated by robust regression across variables."
        )
    if spec.task == "regression" and (within_subjects or spec.strata):
        sentences.append(
            f"The outcome was centred on each {'subject' if within_subjects else 'stratum'}'s median."
        )
    return sentences


def balance_table(rows: list[Balance], spec: Analysis) -> ReportTable:
    classes = [label for label in spec.classes or [] if label in rows[0].by_class]
    columns = [
        ReportColumn("Column", [shortened(row.name, 60) for row in rows], numeric=False),
        *(
            ReportColumn(f"In {quoted(label, 30)}", [row.by_class[label] for row in rows], numeric=False)
            for label in classes
        ),
        ReportColumn("p", [number(max(row.p_value, 1e-300)) for row in rows]),
        ReportColumn("Adjustment", list(map(_advice, rows)), numeric=False),
    ]
    note = (
        "These columns are possible confounders: a variable that follows one can be selected for that reason "
        "alone. Do not adjust for a consequence of the outcome, such as a tumour's stage. p is from a "
        "chi-squared or rank test, in which a subject counts once."
    )
    if classes:
        note += " Numbers show their median and quartiles, and categories the level that differs most."
    muted = {at for at, row in enumerate(rows) if row.p_value >= _DIFFERS}
    return ReportTable("What else follows the outcome", note, columns, len(rows), muted)


def _advice(row: Balance) -> str:
    if row.adjusted:
        return f"done, in {row.option}"
    if row.p_value >= _DIFFERS:
        return ""
    return (
        f"if a confounder, name it in {row.option}"
        if row.option
        else "none is possible: it decides the outcome"
    )
