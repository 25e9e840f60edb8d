"""A tuning in words."""

from rfselect.report.content import Overview
from rfselect.report.text.facts import advice, data_facts
from rfselect.report.text.scores import most_replicates, scores_table, series
from rfselect.result import Result
from rfselect.wording import counted, joined, percent

_HEADLINES = {
    "default_kept": "Keep the settings as they are: nothing that was tried does clearly better.",
    "more_sensitive": (
        "Use {setting}: it finds more of the planted effects, and its false discovery rate holds."
    ),
    "default_fails_fdr": "Use {setting}: its false discovery rate holds, and the default's does not.",
    "no_setting_holds": "No setting holds the false discovery rate; {setting} comes closest.",
}


def overview(result: Result) -> Overview:
    summary = result.summary
    facts = data_facts(result) | {
        "Method": joined(list(series(result))),
        "Target false discovery rate": percent(summary["target_fdr"]),
        "Settings tried": f"{len(result.scores):,}",
        "Planted effects": f"{summary['planted']:,} in each replicate",
    }
    headline = _HEADLINES[summary["reason"]].format(setting=_chosen(result))
    meaning = f"Known effects were planted in these data, under a new outcome. {advice(result)}"
    return Overview(headline, meaning.strip(), facts, [scores_table(result)])


def sentences(result: Result) -> list[str]:
    summary = result.summary
    caveat = "" if summary["fdr_holds"] else ", although no setting held that rate"
    return [
        "The forest's hyperparameters affect variable selection (Fouodo et al. 2023), so we tuned "
        f"{joined(summary['fields']) or 'them'} for {joined(list(series(result)))} by simulation on the "
        f"study's own matrix of {result.run.samples.used:,} samples and "
        f"{counted(result.run.variables.used, 'variable')}.",
        f"In each of up to {counted(most_replicates(result), 'replicate')}, a "
        f"new outcome was drawn and effects were planted in {counted(summary['planted'], 'variable')}, "
        "so the real outcome's association with the variables played no part.",
        f"Of {counted(len(result.scores), 'setting')} we sought the most sensitive whose false "
        f"discovery rate was within {summary['target_fdr']:g}, keeping the default unless the gain was "
        "beyond simulation noise.",
        f"We chose {_chosen(result)}{caveat}.",
    ]


def _chosen(result: Result) -> str:
    return "the default" if result.scores[0]["recommended"] else str(result.summary["setting"])
