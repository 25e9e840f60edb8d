"""Estimates against the truth, and cancelling: `python -m benchmarks.estimates [--fit]`.

Times are one thread's CPU time. `--fit` times forests of random shapes, and prints fitting `Rates`.
"""

import sys
import time
from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from rfselect.arguments import with_data
from rfselect.errors import Cancelled
from rfselect.forest import cost
from rfselect.jobs import plan_job
from rfselect.parts import Control, run_plan
from rfselect.spec import Analysis


def planned(samples, variables, outcome, levels=0, **fields):
    """`outcome` is a task or a number of classes. With `levels`, the last variable is a category."""
    rng = np.random.default_rng(samples)
    X = rng.normal(size=(samples, variables))
    y = X[:, :3].sum(axis=1) + 1.5 * rng.normal(size=samples)
    if outcome == "survival":
        y = np.exp(y), rng.random(samples) < 0.7
    elif outcome != "regression":
        y = np.argsort(np.argsort(y)) * outcome // samples
        fields["task"] = "classification"
    if levels:
        X[:, -1] = rng.integers(levels, size=samples)
        fields["categorical"] = [f"x{variables - 1}"]
    dataset, fields = with_data(X, y, fields | {"seed": 1})
    return plan_job(dataset, Analysis(**fields))


def ranking(importance, **forest):
    return {"method": "ranking", "importance": importance, "forest": forest}


HELD_OUT = {
    "calibrated, 120 x 20,000": (120, 20_000, 2, {}),
    "calibrated, 1,500 x 600, regression": (1500, 600, "regression", {}),
    "vita, 70 x 40,000, 4 classes": (70, 40_000, 4, {"method": "vita", "forest": {"trees": 5000}}),
    "boruta, 230 x 1,200": (230, 1200, 2, {"method": "boruta", "forest": {"trees": 1000}}),
    "altmann, 90 x 40": (90, 40, 2, {"method": {"name": "altmann", "permutations": 300}}),
    "backward elimination, 160 x 900": (160, 900, 3, {"method": "backward_elimination"}),
    "survival, 2,500 x 80": (2500, 80, "survival", ranking("permutation", trees=30)),
    "regression, 30,000 x 25": (30_000, 25, "regression", ranking("impurity", trees=60)),
    "conditional, 350 x 45": (350, 45, 2, ranking("conditional_permutation", trees=2000, kind="cforest")),
    "250 classes, 700 levels": (1500, 12, 250, ranking("impurity", trees=3) | {"levels": 700}),
}
SLOW_TREES = {
    "1,000 classes, 3,000 levels": (6000, 3, 1000, ranking("impurity", trees=4) | {"levels": 3000}),
    "survival, 30,000 x 30": (30_000, 30, "survival", ranking("permutation", trees=4)),
    "every candidate, 20,000 x 2,000": (
        20_000,
        2000,
        "regression",
        ranking("impurity", trees=8, mtry_prop=1),
    ),
    "conditional, 20,000 x 1,000": (20_000, 1000, 2, ranking("conditional_permutation", trees=4)),
}


def cpu_seconds(action):
    started = time.process_time()
    action()
    return time.process_time() - started


def compare():
    for name, (*shape, fields) in HELD_OUT.items():
        run_plan(planned(*shape, **fields | {"forest": fields.get("forest", {}) | {"trees": 2}}), Control())
        plan = planned(*shape, **fields)
        truth, estimate = cpu_seconds(lambda plan=plan: run_plan(plan, Control())), plan.estimate.seconds
        print(
            f"{name}: estimated {estimate:.2f} s, took {truth:.2f} s, ratio {estimate / truth:.2f}",
            flush=True,
        )


def cancel():
    for name, (*shape, fields) in SLOW_TREES.items():
        run_plan(planned(*shape, **fields | {"forest": {"trees": 1, "max_depth": 1, "mtry": 1}}), Control())
        plan = planned(*shape, **fields)
        plan.engine(Control())
        cancelled_at = time.process_time() + 0.5

        def on_progress(_, cancelled_at=cancelled_at):
            if time.process_time() > cancelled_at:
                raise Cancelled

        try:
            run_plan(plan, Control(on_progress=on_progress))
        except Cancelled:
            print(
                f"{name}: stopped {time.process_time() - cancelled_at:.2f} s after its cancellation",
                flush=True,
            )


def random_plan(rng):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    samples, outcome = (
        pick(40, 100, 200, 500, 1000, 4000, 10_000),
        pick(2, 2, 5, 20, "regression", "survival"),
    )
    samples = min(samples, 4000) if outcome == "survival" else samples
    outcome = pick(samples // 8, outcome) if outcome == 20 and samples <= 1000 else outcome
    variables = min(pick(5, 30, 300, 3000, 15_000), 1_500_000 // samples)
    forest = pick(
        {}, {}, {}, {"mtry_prop": 0.3}, {"min_node_size": 10}, {"max_depth": 3}, {"kind": "cforest"}
    )
    importance = pick(
        "impurity", "corrected_impurity", "permutation", "permutation", "conditional_permutation"
    )
    importance = "permutation" if "kind" in forest and "impurity" in importance else importance
    levels = pick(0, 0, 5, samples // 5) if variables <= 30 else 0
    return planned(samples, variables, outcome, levels, oob_error=False, **ranking(importance, **forest))


def time_trees(plan):
    """How many were grown, and the seconds of each."""
    engine, request, trees = plan.engine(Control()), plan.main_forest, 1
    engine.sums(request, range(1), Control())
    fixed = cpu_seconds(lambda: engine.sums(request, range(1), Control()))
    seconds = fixed
    while seconds < max(0.02, 5 * fixed) and fixed < 0.05:
        trees *= 4
        if trees == 4:  # several trees take another kernel than one
            engine.sums(request, range(trees), Control())
        seconds = cpu_seconds(lambda trees=trees: engine.sums(request, range(trees), Control()))
    plan._engine = None
    return trees, seconds / trees


def fit(timed):
    """Least squares on the logarithms, held lightly to the present rates where the timings say little."""
    start = np.log(cost.RATES)

    def errors(logs):
        cost.RATES = cost.Rates(*np.exp(logs))
        estimates = [
            replace(plan.main_forest, trees=trees).tree_seconds(plan.spec.forest, plan.problem)
            for plan, trees, _ in timed
        ]
        return np.append(np.log(estimates) - np.log([seconds for *_, seconds in timed]), 0.3 * (logs - start))

    ratios = np.exp(errors(least_squares(errors, start).x)[: len(timed)])
    print({name: float(f"{rate:.2g}") for name, rate in cost.RATES._asdict().items()})
    print(
        f"{len(timed)} shapes. Estimate over truth: {np.quantile(ratios, [0, 0.05, 0.5, 0.95, 1]).round(2)}"
    )
    return ratios


if __name__ == "__main__":
    if "--fit" in sys.argv:
        plans = (random_plan(np.random.default_rng(seed)) for seed in range(150))
        fit([(plan, *time_trees(plan)) for plan in plans])
    else:
        compare()
        cancel()
