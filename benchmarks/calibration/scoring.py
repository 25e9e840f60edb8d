"""Running the default method and its peers on one simulated data set, and scoring them against the truth."""

import warnings
import zlib

import numpy as np

import rfselect
from benchmarks.calibration.designs import two_group_peers
from rfselect.significance import q_values
from rfselect.studies.scoring import mean_and_error

SEED = 20270213
"""Not used while the method was developed."""
ALPHA = 0.05
LEVELS = (1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.9)


def quietly(*arguments, **options):
    with warnings.catch_warnings(action="ignore", category=rfselect.RfselectWarning):
        return rfselect.select(*arguments, threads=1, **options)


def rates(selected, true, name=""):
    found = {f"{name}fdr": (selected & ~true).sum() / max(1, selected.sum())}
    return found | ({f"{name}sensitivity": selected[true].mean()} if true.any() else {})


def score(case, seed, with_peers=False, **options):
    result = quietly(case.X, case.y, seed=seed, **case.options | options)
    table, alpha = result.table, result.run.spec["method"]["alpha"]
    selected = table["selected"]
    scores = rates(selected, case.true) | {"pairs": len(result.pairs) > 0}
    if not case.true.any():
        scores |= {f"p <= {level:g}": (table["p_value"] <= level).mean() for level in LEVELS}
    peers = {} if case.univariate_p is None else {"univariate": case.univariate_p}
    if with_peers:
        peers |= case.peers() if case.peers else two_group_peers(case.X, case.y)
    for name, p_values in peers.items():
        scores |= rates(q_values(np.nan_to_num(p_values, nan=1), "bh") <= alpha, case.true, f"{name} ")
    for name, columns in case.watched.items():
        scores[f"{name}: p <= 0.01"] = (table["p_value"][columns] <= 0.01).mean()
        scores[f"{name}: selected"] = selected[columns].mean()
    return {name: float(value) for name, value in scores.items()}


def simulated(design, name, strength, replicate, **options):
    rng = np.random.default_rng([SEED, zlib.crc32(name.encode()), strength, replicate])
    return score(design(rng, strength), SEED + replicate, **options)


def within(values, bound, errors=2):
    mean, error = mean_and_error(np.array(values))
    return mean <= bound + errors * error


def cell(row, name):
    if f"{name} fdr" not in row:
        return ""
    return f"{np.mean(row[f'{name} sensitivity']):.2f} / {np.mean(row[f'{name} fdr']):.2f}"
