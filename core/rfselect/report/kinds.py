"""The words for a result of any kind. Nothing here needs matplotlib."""

from rfselect.report import manuscript, scores, selection, stability
from rfselect.report.content import Overview
from rfselect.result import Result

_KINDS = {
    "selection": (selection.overview, manuscript.selection_sentences),
    "stability": (stability.overview, stability.sentences),
    "tuning": (scores.tuning_overview, scores.tuning_sentences),
    "study": (scores.study_overview, scores.study_sentences),
}


def overview(result: Result) -> Overview:
    return _KINDS[result.kind][0](result)


def methods_paragraph(result: Result) -> str:
    return " ".join([*_KINDS[result.kind][1](result), manuscript.software(result)])
