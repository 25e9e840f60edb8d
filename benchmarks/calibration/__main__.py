"""python -m benchmarks.calibration RECORD.jsonl

Needs RFSELECT_TEST_DATA, and R with limma. Each finished data set is appended to RECORD, so a stopped run
goes on where it was. Exits with 1 if a target is missed.
"""

from functools import partial

import numpy as np

from benchmarks.calibration import public
from benchmarks.calibration.beyond import ADDITIVE, BEYOND_SHIFTS
from benchmarks.calibration.designs import DESIGNS, shifted
from benchmarks.calibration.grid import GRID, REAL
from benchmarks.calibration.recording import main
from benchmarks.calibration.scoring import ALPHA, LEVELS, SEED, cell, simulated, within
from rfselect.studies.scoring import mean_and_error

REPLICATES, WIDE_REPLICATES = 20, 5
FURTHER_REPLICATES = {"10 cases against 190": 200}
"""On this row's first 20, our FDR and limma's were both over two standard errors too high."""
STUDIES = [name for name in DESIGNS if name.startswith("study")]
PAPERS_VITA = {"method": "vita", "forest": {"mtry_prop": 0.014, "sample_fraction": 0.632}}
LONE_MARKERS = {10: 10, 1000: 10, 100_000: 2}
"""Variables, and how many data sets of that width."""
ROWS = DESIGNS | {str(row): row for row in GRID} | {name: own[0] for name, own in BEYOND_SHIFTS.items()}
ERRORS_FOR_ONE_OF_MANY = 4
"""The share of p-values under a level is checked some 500 times, so each check allows this many errors."""


def runs():
    for name in REAL:
        yield name, 0, partial(public.across_seeds, name, SEED)
    yield "madelon", 0, partial(public.madelon, SEED)
    for name, design in ROWS.items():
        usual = REPLICATES if getattr(design, "variables", 0) < 100_000 else WIDE_REPLICATES
        for replicate in range(usual + FURTHER_REPLICATES.get(name, 0)):
            yield name, replicate, partial(simulated, design, name, 1, replicate, with_peers=True)
            if replicate >= usual:
                continue
            if name not in BEYOND_SHIFTS:
                yield f"{name}, noise", replicate, partial(simulated, design, name, 0, replicate)
            if name in STUDIES:
                yield (
                    f"{name}, vita",
                    replicate,
                    partial(simulated, design, name, 1, replicate, **PAPERS_VITA),
                )
    for name, design in ADDITIVE.items():
        for replicate in range(2 * REPLICATES):
            yield name, replicate, partial(simulated, design, name, 1, replicate)
    for variables, replicates in LONE_MARKERS.items():
        design = partial(shifted, shift=2, variables=variables, markers=1)
        for alpha in (0.05, 0.01):
            name, method = f"lone marker in {variables:,} at {alpha}", {"name": "calibrated", "alpha": alpha}
            for replicate in range(replicates):
                yield name, replicate, partial(simulated, design, name, 1, replicate, method=method)


def simulations(rows):
    print(
        "| Design | Sensitivity | FDR | limma | Wilcoxon | Noise sets with a selection |\n" + "|---" * 6 + "|"
    )
    for name, design in ROWS.items():
        row, noise, alpha = rows[name], rows[f"{name}, noise"]["fdr"], getattr(design, "alpha", ALPHA)
        (fdr, error), sensitivity = mean_and_error(np.array(row["fdr"])), np.mean(row["sensitivity"])
        counted = f"{sum(noise):.0f} of {len(noise)}" if noise else ""
        peers = cell(row, "limma") or (cell(row, "univariate") and f"({cell(row, 'univariate')})")
        cells = name, f"{sensitivity:.2f}", f"{fdr:.3f} ± {error:.3f}", peers, cell(row, "Wilcoxon"), counted
        print("|", " | ".join(cells), "|")
        yield f"{name}: FDR", within(row["fdr"], alpha)
        if name in BEYOND_SHIFTS:
            yield f"{name}: sensitivity", sensitivity >= BEYOND_SHIFTS[name][1]
            continue
        yield f"{name}: FDR on noise", within(noise, alpha)
        others = [peer for peer in ("limma", "Wilcoxon") if f"{peer} fdr" in row] or ["univariate"]
        best = max(np.mean(row[f"{peer} sensitivity"]) for peer in others)
        yield f"{name}: sensitivity", sensitivity >= best - 0.05
    for name in STUDIES:
        vita = rows[f"{name}, vita"]
        behind = np.subtract(vita["sensitivity"], rows[name]["sensitivity"])
        print(f"{name}: Vita {np.mean(vita['sensitivity']):.2f} / {np.mean(vita['fdr']):.2f}")
        yield f"{name}: sensitivity against Vita", within(behind, 0, errors=1)


def on_noise(rows):
    noisy = {name: rows[f"{name}, noise"] for name in ROWS if name not in BEYOND_SHIFTS}
    usual = [
        value
        for name, row in noisy.items()
        if getattr(ROWS[name], "alpha", ALPHA) == ALPHA
        for value in row["fdr"]
    ]
    print(f"\nAt alpha {ALPHA}, something is selected in {sum(usual):.0f} of {len(usual)} noise sets.")
    yield "noise", within(usual, ALPHA)
    for level in LEVELS:
        shares = {name: row[f"p <= {level:g}"] for name, row in noisy.items()}
        every = np.concatenate(list(shares.values()))
        print(f"On noise, P(p <= {level:g}) is {every.mean():.3g}")
        yield f"p <= {level:g} on noise", within(every, level)
        for name, own in shares.items():
            yield f"{name}: p <= {level:g} on noise", within(own, level, ERRORS_FOR_ONE_OF_MANY)


def single_checks(rows):
    for name, watched, most in [
        ("mixed columns", "p <= 0.01", 0.015),
        ("mixed columns, noise", ": p <= 0.01", 0.015),
        ("batches", "selected", 0.05),
    ]:
        for measure, values in rows[name].items():
            if measure.endswith(watched):
                print(f"{name}, {measure}: {np.mean(values):.2%}")
                yield f"{name}, {measure}", np.mean(values) <= most
    for name in [name for name in rows if name.startswith("lone")]:
        print(f"{name}: found in {sum(rows[name]['sensitivity']):.0f} of {len(rows[name]['sensitivity'])}")
        yield name, min(rows[name]["sensitivity"]) == 1
    shifts = [value for name in ROWS if name not in BEYOND_SHIFTS for value in rows[name]["pairs"]]
    for name, reported in ({name: rows[name]["pairs"] for name in ADDITIVE} | {"shifts": shifts}).items():
        print(f"{name}: a pair is reported in {sum(reported):.0f} of {len(reported)}")
        yield f"{name}: pairs", within(reported, ALPHA)
    paired = rows["exclusive-or of 2 in 300 x 5,000"]["pairs"]
    print(f"exclusive-or: the pair is listed in {sum(paired):.0f} of {len(paired)}")
    yield "exclusive-or: listed", np.mean(paired) >= 0.9


def public_data(rows):
    for name in (*REAL, "madelon"):
        print(name, {measure: round(values[0], 3) for measure, values in rows[name].items()})
    yield "madelon", rows["madelon"]["found"][0] >= 19 and rows["madelon"]["others"][0] <= 2
    yield "golub against limma", rows["golub"]["fewest"][0] >= 0.9 * rows["golub"]["limma"][0]
    for name in ("golub", "khan_srbct", "riboflavin"):
        yield f"{name}: Jaccard", rows[name]["jaccard"][0] >= 0.95


def report(rows):
    for part in (simulations, on_noise, single_checks, public_data):
        yield from part(rows)


main(__doc__, runs(), report)
