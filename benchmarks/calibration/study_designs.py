"""python -m benchmarks.calibration.study_designs RECORD.jsonl

The default analysis on counts and on donors. Needs RFSELECT_TEST_DATA, and R with limma and edgeR.
A stopped run goes on where it was. Exits with 1 if a target is missed.
"""

import os
import zlib
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.calibration.counts import COUNTS
from benchmarks.calibration.donors import DONORS, averaged
from benchmarks.calibration.peers import indicators, voom
from benchmarks.calibration.recording import main
from benchmarks.calibration.scoring import ALPHA, quietly, rates, score
from rfselect.data.reading import read_dataset
from rfselect.significance import q_values
from rfselect.studies.scoring import mean_and_error

SEED = 20270419
"""Not used while the method was developed."""
REPLICATES = 20
FKBP5, DUSP1 = "ENSG00000096060", "ENSG00000120129"


def voom_selects(counts, tested, nuisance=None):
    p_values = voom(counts, tested, nuisance)
    selected, kept = np.zeros(len(p_values), bool), ~np.isnan(p_values)
    selected[kept] = q_values(p_values[kept], "bh") <= ALPHA
    return selected


def drawn(design, name, replicate):
    return design(np.random.default_rng([SEED, zlib.crc32(name.encode()), replicate]))


def on_counts(name, replicate):
    case = drawn(COUNTS[name], name, replicate)
    return score(case, SEED + replicate) | rates(voom_selects(case.X, case.y), case.true, "peer ")


def on_donors(name, replicate):
    case = drawn(DONORS[name], name, replicate)
    first = score(averaged(case), SEED + replicate)
    return score(case, SEED + replicate) | {f"peer {each}": first[each] for each in ("fdr", "sensitivity")}


def airway():
    folder = Path(os.environ["RFSELECT_TEST_DATA"]) / "as-saved"
    data = read_dataset(folder / "airway_scaledcounts.csv.gz", folder / "airway_metadata.csv").dataset
    ours = set(quietly(data, outcome="dex", groups="celltype", seed=SEED).selected)
    pairs = indicators(data.column("celltype").values)
    theirs = set(np.array(data.names)[voom_selects(data.values, data.column("dex").values, pairs)])
    return {
        "ours": len(ours),
        "voom": len(theirs),
        "both": len(ours & theirs),
        "known": {FKBP5, DUSP1} <= ours,
    }


def runs():
    yield "airway", 0, airway
    for replicate in range(REPLICATES):
        yield from ((name, replicate, partial(on_counts, name, replicate)) for name in COUNTS)
        yield from ((name, replicate, partial(on_donors, name, replicate)) for name in DONORS)


def holds(rates):
    mean, error = mean_and_error(np.array(rates))
    return mean <= ALPHA + 2 * error


def report(rows):
    for names, peer, slack in ((COUNTS, "limma-voom", 0.07), (DONORS, "Averaged first", 0.05)):
        print(f"\n| Data | Sensitivity | FDR | {peer} |\n|---|---|---|---|")
        for name in names:
            row, means = rows[name], {measure: np.mean(values) for measure, values in rows[name].items()}
            fdr = "{:.3f} ± {:.3f}".format(*mean_and_error(np.array(row["fdr"])))
            theirs = f"{means['peer sensitivity']:.2f} / {means['peer fdr']:.2f}"
            print(f"| {name} | {means['sensitivity']:.2f} | {fdr} | {theirs} |")
            yield f"{name}: FDR", holds(row["fdr"])
            if holds(row["peer fdr"]):
                yield f"{name}: sensitivity", means["sensitivity"] >= means["peer sensitivity"] - slack
    found = {measure: values[0] for measure, values in rows["airway"].items()}
    print("\nairway:", found)
    yield "airway", found["known"] and found["ours"] >= 0.8 * found["voom"]


main(__doc__, runs(), report)
