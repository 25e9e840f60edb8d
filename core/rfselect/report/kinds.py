"""The words for a result of any kind. Nothing here needs matplotlib."""

from rfselect.report.content import Overview
from rfselect.report.text import manuscript, selection, stability, study, tuning
from rfselect.result import Result

_KINDS = {
    "selection": (selection.overview, manuscript.sentences),
    "stability": (stability.overview, stability.sentences),
    "tuning": (tuning.overview, tuning.sentences),
    "study": (study.overview, study.sentences),
}


def overview(result: Result) -> Overview:
    return _KINDS[result.kind][0](result)


def methods_paragraph(result: Result) -> str:
    run = result.run
    software = f"The analysis used rfselect {run.versions['rfselect']} with seed {run.spec['seed']}."
    return " ".join([*_KINDS[result.kind][1](result), software])
