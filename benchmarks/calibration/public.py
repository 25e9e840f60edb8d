"""The default method on public data with their real outcomes."""

from itertools import combinations

import numpy as np

from benchmarks.calibration.grid import public_table
from benchmarks.calibration.peers import indicators, limma
from benchmarks.calibration.scoring import ALPHA, quietly
from rfselect.significance import q_values

MADELON = [29, 49, 65, 106, 129, 154, 242, 282, 319, 337, 339, 379, 434, 443, 452, 454, 456, 473, 476, 494]
SEEDS = 4


def madelon(seed):
    selected = set(quietly(public_table("madelon"), outcome="class", seed=seed).selected)
    relevant = {f"V{number}" for number in MADELON}
    return {"found": len(selected & relevant), "others": len(selected - relevant)}


def across_seeds(name, seed):
    table = public_table(name)
    X, y = table.iloc[:, 1:], table.iloc[:, 0]
    results = [quietly(X, y, seed=seed + number) for number in range(SEEDS)]
    lists = [set(result.selected) for result in results]
    unsettled = set.union(*lists) - set.intersection(*lists)
    marked = {name for result in results for name in result.table["name"][result.table["borderline"]]}
    by_limma = limma(X.to_numpy(), y if name == "riboflavin" else indicators(y))
    return {
        "fewest": min(map(len, lists)),
        "most": max(map(len, lists)),
        "limma": int((q_values(by_limma, "bh") <= ALPHA).sum()),
        "jaccard": min(len(a & b) / max(1, len(a | b)) for a, b in combinations(lists, 2)),
        "unsettled": len(unsettled),
        "marked": len(unsettled & marked),
        "borderline": float(np.mean([result.summary["borderline"] for result in results])),
    }
