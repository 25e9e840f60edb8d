"""python -m benchmarks.calibration.adjusting RECORD.jsonl

Covariates and hidden factors, beside limma, Cox regression and sva. Needs RFSELECT_TEST_DATA, and R with
limma, survival and sva. Exits with 1 if a target is missed.
"""

from functools import partial

import numpy as np

from benchmarks.calibration.confounding import WITH_COVARIATES, WITH_FACTORS, WITH_FOLLOWING_FACTORS
from benchmarks.calibration.recording import main
from benchmarks.calibration.scoring import ALPHA, cell, simulated, within
from rfselect.studies.scoring import mean_and_error

REPLICATES, WITH_PEERS = 16, 8
"""Cox regression and sva are slow, so they are set against us on the first data sets only."""
ROWS = WITH_COVARIATES | WITH_FACTORS | WITH_FOLLOWING_FACTORS


def runs():
    for name, design in ROWS.items():
        for replicate in range(REPLICATES):
            yield (
                name,
                replicate,
                partial(simulated, design, name, 1, replicate, with_peers=replicate < WITH_PEERS),
            )
            if replicate < REPLICATES // 2:
                yield f"{name}, noise", replicate, partial(simulated, design, name, 0, replicate)


def report(rows):
    print("| Design | Sensitivity | FDR | limma or Cox | sva with limma | Noise sets with a selection |")
    print("|---" * 6 + "|")
    ours = {name: np.mean(rows[name]["sensitivity"][:WITH_PEERS]) for name in ROWS}
    for name in ROWS:
        row, noise = rows[name], rows[f"{name}, noise"]["fdr"]
        fdr = "{:.3f} ± {:.3f}".format(*mean_and_error(np.array(row["fdr"])))
        cells = (
            name,
            f"{ours[name]:.2f}",
            fdr,
            cell(row, "peer"),
            cell(row, "sva"),
            f"{sum(noise):.0f} of {len(noise)}",
        )
        print("|", " | ".join(cells), "|")
        yield f"{name}: FDR", within(row["fdr"], ALPHA)
        yield f"{name}: FDR on noise", within(noise, ALPHA)
        if name in WITH_COVARIATES:
            yield f"{name}: sensitivity", ours[name] >= np.mean(row["peer sensitivity"]) - 0.08
    for group in (WITH_COVARIATES, WITH_FACTORS | WITH_FOLLOWING_FACTORS):
        noise = [value for name in group for value in rows[f"{name}, noise"]["fdr"]]
        yield f"{sum(noise):.0f} of {len(noise)} noise sets", within(noise, ALPHA)
    own = np.mean([ours[name] for name in WITH_FACTORS])
    plain, sva = (
        np.mean([rows[name][f"{peer} sensitivity"] for name in WITH_FACTORS]) for peer in ("peer", "sva")
    )
    print(f"\nWith hidden factors we find {own:.2f}, limma {plain:.2f} and sva with limma {sva:.2f}.")
    yield "twice limma", own >= 2 * plain
    yield "no less than sva", own >= sva


if __name__ == "__main__":
    main(__doc__, runs(), report)
