"""Does tuning pay, and is stability's error honest? `python -m benchmarks.tuning [CHECK ...]`

- golub, veer1, riboflavin (from RFSELECT_TEST_DATA): a default tuning, and then the tuned setting and the
  default on three times as many fresh replicates. The tuned one must hold the FDR, and be no less
  sensitive.
- cost: a default tuning of 100 x 5,000 may take the processor time of 40 default selections.
- honest: on 40 x 2,000 noise, backward elimination's holdout error must be within 0.1 of 0.5, and its own
  out-of-bag error under half of that.
"""

import os
import sys
import time
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

import rfselect
from rfselect.jobs import plan_job
from rfselect.parts import Control
from rfselect.studies.scoring import mean_and_error
from rfselect.studies.specs import Tuning
from rfselect.studies.trials import concatenated
from rfselect.wording import with_error

OUTCOMES = {"golub": "class", "veer1": "class", "riboflavin": "y"}
SEED, FRESH_SEED = 1, 2
FRESH_PER_TUNED = 3
MOST_SELECTIONS = 40
NOISE_SETS, RESAMPLES = 10, 20


def on_fresh_replicates(name, method, trees):
    dataset = rfselect.read_dataset(Path(os.environ.get("RFSELECT_TEST_DATA", "")) / f"{name}.csv.gz").dataset
    tuned = rfselect.tune(
        dataset, outcome=OUTCOMES[name], method=method, forest={"trees": trees}, seed=SEED, threads=1
    )
    print(f"{name}, {method}: {tuned.summary['advice']}")
    chosen = [row["recommended"] for row in tuned.scores].index(True)
    plan = plan_job(dataset, Tuning(**tuned.run.spec | {"seed": FRESH_SEED}))
    arms = sorted({0, chosen})
    stage = plan.stage(arms, range(FRESH_PER_TUNED * plan.spec.replicates))
    records = concatenated(plan.run_part(stage.state, index, Control()) for index in range(stage.parts))
    records["arm"] = np.searchsorted(arms, records["arm"])
    rows = plan.scorer.rows([plan.arms[arm] for arm in arms], plan.grid, records)
    for row in rows:
        names = "sensitivity", "fdr", "sensitivity_gain"
        measures = (f"{each} {with_error(row[each], row[f'{each}_se'])}" for each in names)
        print(f"  {row['replicates']} fresh replicates, {row['setting']}: {', '.join(measures)}")
    return rows[-1]["fdr"] <= plan.target and rows[-1]["sensitivity_gain"] >= 0


def cost(method):
    dataset = rfselect.simulate(SEED).dataset

    def seconds(job):
        start = time.process_time()
        job(dataset, outcome="class", method=method, seed=SEED, threads=1)
        return time.process_time() - start

    selection = np.median([seconds(rfselect.select) for _ in range(4)][1:])
    tuning = seconds(rfselect.tune)
    print(f"cost, {method}: {tuning:.1f} s, or {tuning / selection:.1f} selections of {selection:.2f} s")
    return tuning <= MOST_SELECTIONS * selection


def honest():
    errors = []
    for seed in range(NOISE_SETS):
        X, y = np.random.default_rng(seed).normal(size=(40, 2000)), np.arange(40) % 2
        result = rfselect.stability(
            X, y, method="backward_elimination", resamples=RESAMPLES, seed=seed, threads=1
        )
        errors.append([result.holdout_error, result.summary["biased_oob_error"]])
    for name, values in zip(("holdout", "out-of-bag"), np.transpose(errors), strict=True):
        mean, error = mean_and_error(values)
        print(f"{name} error: {with_error(mean, error)}, from {values.min():.3f} to {values.max():.3f}")
    holdout, own = np.mean(errors, axis=0)
    return abs(holdout - 0.5) <= 0.1 and own < holdout / 2


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=[*OUTCOMES, "cost", "honest"])
    parser.add_argument("--method", default="calibrated")
    parser.add_argument("--trees", type=int, help="per forest, on the real matrices")
    options = parser.parse_args()
    checks = {
        name: lambda name=name: on_fresh_replicates(name, options.method, options.trees) for name in OUTCOMES
    }
    checks |= {"cost": lambda: cost(options.method), "honest": honest}
    failed = [name for name in options.checks if not checks[name]()]
    sys.exit(f"Not met: {', '.join(failed)}" if failed else None)


if __name__ == "__main__":
    main()
