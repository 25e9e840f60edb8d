"""python -m benchmarks.calibration RECORD.jsonl

Takes about 16 minutes of one core, and needs RFSELECT_TEST_DATA. Each finished data set is appended to
RECORD, so a stopped run goes on where it was. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import sys
import time
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import rfselect
from benchmarks.calibration.designs import DESIGNS, shifted
from benchmarks.calibration.scoring import ALPHA, score
from rfselect.studies.scoring import mean_and_error

SEED = 20270102
"""Not used while the method was developed."""
REPLICATES = 40
STUDIES = [name for name in DESIGNS if name.startswith("study")]
PAPERS_VITA = {"method": "vita", "forest": {"mtry_prop": 0.014, "sample_fraction": 0.632}}
LONE_MARKERS = {10: 20, 1000: 20, 100_000: 3}
"""Variables, and how many data sets of that width."""
MADELON = [29, 49, 65, 106, 129, 154, 242, 282, 319, 337, 339, 379, 434, 443, 452, 454, 456, 473, 476, 494]


def simulated(design, name, strength, replicate, **options):
    rng = np.random.default_rng([SEED, zlib.crc32(name.encode()), strength, replicate])
    return score(design(rng, strength), SEED + replicate, **options)


def madelon():
    table = pd.read_csv(Path(os.environ["RFSELECT_TEST_DATA"]) / "madelon.csv.gz", index_col=0)
    selected = set(rfselect.select(table, outcome="class", seed=SEED, threads=1).selected)
    relevant = {f"V{number}" for number in MADELON}
    return {"found": len(selected & relevant), "others": len(selected - relevant)}


def runs():
    """Each run's row, replicate and function."""
    yield "madelon", 0, madelon
    for name, design in DESIGNS.items():
        for replicate in range(REPLICATES):
            yield name, replicate, partial(simulated, design, name, 1, replicate)
            yield f"{name}, noise", replicate, partial(simulated, design, name, 0, replicate)
            if name in STUDIES:
                yield (
                    f"{name}, vita",
                    replicate,
                    partial(simulated, design, name, 1, replicate, **PAPERS_VITA),
                )
    for variables, replicates in LONE_MARKERS.items():
        design = partial(shifted, shift=2, variables=variables, markers=1)
        for alpha in (0.05, 0.01):
            name, method = f"lone marker in {variables:,} at {alpha}", {"name": "calibrated", "alpha": alpha}
            for replicate in range(replicates):
                yield name, replicate, partial(simulated, design, name, 1, replicate, method=method)


def report(rows):
    """Prints the figures, and yields each target with whether it is met."""
    print(
        "| Design | FDR | Sensitivity | Compared with | Noise sets with a selection |\n|---|---|---|---|---|"
    )
    for name in DESIGNS:
        (fdr, error), sensitivity = (
            mean_and_error(np.array(rows[name]["fdr"])),
            np.mean(rows[name]["sensitivity"]),
        )
        noise, noise_error = mean_and_error(np.array(rows[f"{name}, noise"]["fdr"]))
        if name in STUDIES:
            vita = {measure: np.mean(values) for measure, values in rows[f"{name}, vita"].items()}
            other, least = (
                f"Vita {vita['sensitivity']:.2f}, FDR {vita['fdr']:.3f}",
                vita["sensitivity"] - 0.04,
            )
        else:
            other, least = f"univariate {np.mean(rows[name]['univariate']):.2f}", 0.7
        counted = f"{noise * REPLICATES:.0f} of {REPLICATES}"
        print(f"| {name} | {fdr:.3f} ± {error:.3f} | {sensitivity:.2f} | {other} | {counted} |")
        yield f"{name}: FDR", fdr <= ALPHA + 2 * error
        yield f"{name}: sensitivity", sensitivity >= least
        if name in ("study 1, k = 10", "study 2, real correlation"):
            yield f"{name}: FDR with a random outcome", noise <= ALPHA + 2 * noise_error
    noise = [value for name in DESIGNS for value in rows[f"{name}, noise"]["fdr"]]
    print(f"\nSomething is selected in {sum(noise):.0f} of {len(noise)} noise sets ({np.mean(noise):.1%}).")
    yield "noise", np.mean(noise) <= 0.065
    for name, watched, most in [
        ("mixed columns", "p <= 0.01", 0.015),
        ("mixed columns, noise", "p <= 0.01", 0.015),
        ("batches", "selected", 0.05),
    ]:
        for measure, values in rows[name].items():
            if measure.endswith(watched):
                print(f"{name}, {measure}: {np.mean(values):.2%}")
                yield f"{name}, {measure}", np.mean(values) <= most
    for name in [name for name in rows if name.startswith("lone")]:
        print(f"{name}: found in {sum(rows[name]['sensitivity']):.0f} of {len(rows[name]['sensitivity'])}")
        yield name, min(rows[name]["sensitivity"]) == 1
    (found,), (others,) = rows["madelon"]["found"], rows["madelon"]["others"]
    print(f"madelon: {found} of 20, and {others} others")
    yield "madelon", found >= 18 and others <= 2


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("record", type=Path)
    parser.add_argument("--seconds", type=float, default=np.inf, help="stop after this long, with status 3")
    arguments = parser.parse_args()
    arguments.record.touch()
    saved = map(json.loads, arguments.record.read_text().splitlines())
    done, started = {(name, replicate): scores for name, replicate, scores in saved}, time.monotonic()
    rows = defaultdict(lambda: defaultdict(list))
    for name, replicate, run in runs():
        if (name, replicate) not in done:
            if time.monotonic() - started > arguments.seconds:
                sys.exit(3)
            done[name, replicate] = run()
            with arguments.record.open("a") as record:
                print(json.dumps([name, replicate, done[name, replicate]]), file=record)
        for measure, value in done[name, replicate].items():
            rows[name][measure].append(value)
    missed = [target for target, met in report(rows) if not met]
    print("\nMissed:", "; ".join(missed) or "none")
    sys.exit(bool(missed))


main()
