"""Running the default method on one simulated data set, and scoring it against the truth."""

import numpy as np

import rfselect
from rfselect.methods.significance import q_values

ALPHA = 0.05


def score(case, seed, **options):
    table = rfselect.select(case.X, case.y, seed=seed, threads=1, **case.options, **options).table
    selected = table["selected"]
    scores = {"fdr": (selected & ~case.true).sum() / max(1, selected.sum())}
    if case.true.any():
        scores["sensitivity"] = selected[case.true].mean()
        if case.univariate_p is not None:
            found = q_values(np.nan_to_num(case.univariate_p, nan=1), "bh") <= ALPHA
            scores["univariate"] = found[case.true].mean()
    for name, columns in case.watched.items():
        scores[f"{name}: p <= 0.01"] = (table["p_value"][columns] <= 0.01).mean()
        scores[f"{name}: selected"] = selected[columns].mean()
    return {name: float(value) for name, value in scores.items()}
