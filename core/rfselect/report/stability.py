"""A stability job in words: its selection on all samples, and how well that repeats."""

import numpy as np

from rfselect.report import manuscript, selection
from rfselect.report.content import Overview
from rfselect.report.wording import counted, number, percent, with_error
from rfselect.result import Result

OFTEN = 0.5


def overview(result: Result) -> Overview:
    own, summary = selection.overview(result), result.summary
    often = int(np.sum(result.table["frequency"][result.table["selected"]] > OFTEN))
    subsamples = f"more than half of {summary['resamples']:,} subsamples"
    if result.selected:
        own.headline += f" {often:,} of them {'is' if often == 1 else 'are'} selected again in {subsamples}."
    own.meaning = f"{own.meaning} {selection.advice(result)}".strip()
    facts = {
        "Agreement of subsamples": result.jaccard is not None
        and f"Jaccard index {with_error(result.jaccard, summary['jaccard_se'])}",
        "Selected per subsample": number(summary["mean_selected"]),
        "Error on unseen samples": result.holdout_error is not None
        and f"{with_error(result.holdout_error, summary['holdout_error_se'])} ({error_measure(result)}), "
        f"against {number(summary['chance_error'])} by chance",
    }
    own.facts |= {name: text for name, text in facts.items() if text}
    return own


def error_measure(result: Result) -> str:
    measure: str = result.summary["holdout_error_measure"]
    return measure.replace("c_index", "C index").replace("_", " ")


def sentences(result: Result) -> list[str]:
    return [
        *manuscript.selection_sentences(result),
        "To assess stability, the selection was repeated on "
        f"{counted(result.summary['resamples'], 'subsample')}, each with "
        f"{percent(result.run.spec['subsample'])} of the "
        f"{'subjects' if result.run.spec['groups'] else 'samples'}. We report each variable's selection "
        "frequency, the mean Jaccard index between the selected sets, and the prediction error of each "
        "set on the samples left out of its subsample.",
    ]
