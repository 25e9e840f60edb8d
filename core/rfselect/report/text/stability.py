"""A stability job in words: its selection on all samples, and how well that repeats."""

import numpy as np

from rfselect.report.content import Overview
from rfselect.report.text import manuscript, selection
from rfselect.report.text.facts import advice
from rfselect.result import Result
from rfselect.wording import counted, number, percent, with_error

OFTEN = 0.5


def overview(result: Result) -> Overview:
    own, summary = selection.overview(result), result.summary
    often = int(np.sum(result.table["frequency"][result.table["selected"]] > OFTEN))
    subsamples = f"more than half of {summary['resamples']:,} subsamples"
    if result.selected:
        own.headline += f" {often:,} of them {'is' if often == 1 else 'are'} selected again in {subsamples}."
    own.meaning = f"{own.meaning} {advice(result)}".strip()
    if result.jaccard is not None:
        own.facts["Agreement of subsamples"] = (
            f"Jaccard index {with_error(result.jaccard, summary['jaccard_se'])}"
        )
    own.facts["Selected per subsample"] = number(summary["mean_selected"])
    if result.holdout_error is not None:
        own.facts["Error on unseen samples"] = (
            f"{with_error(result.holdout_error, summary['holdout_error_se'])} ({error_measure(result)}), "
            f"against {number(summary['chance_error'])} by chance"
        )
    return own


def error_measure(result: Result) -> str:
    measure: str = result.summary["holdout_error_measure"]
    return measure.replace("c_index", "C index").replace("_", " ")


def sentences(result: Result) -> list[str]:
    return [
        *manuscript.sentences(result),
        "To assess stability, the selection was repeated on "
        f"{counted(result.summary['resamples'], 'subsample')}, each with "
        f"{percent(result.run.spec['subsample'])} of the "
        f"{'subjects' if result.run.spec['groups'] else 'samples'}. We report each variable's selection "
        "frequency, the mean Jaccard index between the selected sets, and the prediction error of each "
        "set on the samples left out of its subsample.",
    ]
