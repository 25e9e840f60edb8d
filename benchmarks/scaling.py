"""What ten times the samples, variables or trees cost: `python -m benchmarks.scaling`

The bounds are what balanced trees require, times 1.25 for noise and caches. With mtry fixed, a forest
visits each sample once per level, and the levels grow as log n; sorting within nodes adds another log n. So
time may grow as n log² n with the samples, and in proportion to the variables and to the trees. Memory is
the peak of the whole process beyond that of a process that runs a tiny job. It may grow in proportion to
the matrix, and with the trees by no more than 5 MB.

Real trees are not balanced, so the table also shows how their sorting grows with the samples: the sum of
m log m over the split nodes of scikit-learn's trees on the same data. That figure is no part of the check.
"""

import math
import sys
from argparse import ArgumentParser
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from benchmarks.peers.cells import DEFAULT
from benchmarks.peers.job import Job
from benchmarks.peers.records import figure
from benchmarks.peers.running import Answer, Repeats, Runner, staged
from benchmarks.peers.tables import markdown_table
from benchmarks.peers.workloads import simulated

FACTOR = 10
ALLOWANCE = 1.25
SPARE_MEGABYTES = 5


class Size(NamedTuple):
    samples: int
    variables: int
    trees: int | None


class Case(NamedTuple):
    task: str
    job: Job
    size: Size
    grown: tuple[str, ...] = Size._fields


CASES = [
    Case("classification", Job(mtry=64), Size(200, 5000, 1000)),
    Case("regression", Job(importance="permutation", mtry=32), Size(1000, 1000, 50)),
    Case("classification", DEFAULT, Size(100, 5000, None), ("variables",)),
    Case("classification", DEFAULT, Size(100, 50_000, None), ("variables",)),
]


def measure(case: Case, size: Size, repeats: Repeats) -> Answer:
    with staged(simulated(size.samples, size.variables, case.task)) as folder:
        return Runner().run("rfselect", replace(case.job, trees=size.trees), folder, repeats)


def time_bound(dimension: str, size: Size) -> float:
    logarithms = math.log(FACTOR * size.samples, size.samples) ** 2 if dimension == "samples" else 1
    return ALLOWANCE * FACTOR * logarithms


def sorting_work(case: Case, samples: int) -> float:
    data, regression = simulated(samples, case.size.variables, case.task), case.task == "regression"
    forest = (RandomForestRegressor if regression else RandomForestClassifier)(
        20, max_features=case.job.mtry, min_samples_split=6 if regression else 2, random_state=0
    )
    trees = [estimator.tree_ for estimator in forest.fit(data.X, data.y)]
    sizes = np.concatenate([tree.n_node_samples[tree.children_left >= 0] for tree in trees])
    return float(sizes @ np.log(sizes))


def rows_of(case: Case, repeats: Repeats) -> list[tuple[list[str], bool]]:
    floor = measure(case, Size(20, 64, 1), Repeats(1, 1)).peak_megabytes
    base, rows = measure(case, case.size, repeats), []
    for dimension in case.grown:
        count = getattr(case.size, dimension)
        grown = measure(case, case.size._replace(**{dimension: FACTOR * count}), repeats)
        slowdown, most_slowdown = grown.seconds / base.seconds, time_bound(dimension, case.size)
        before, after = base.peak_megabytes - floor, grown.peak_megabytes - floor
        most_memory = before + SPARE_MEGABYTES if dimension == "trees" else ALLOWANCE * FACTOR * before
        row = [
            f"{case.task}, `{case.job.importance or case.job.method}`",
            "{:,} x {:,}".format(*case.size) + (f", {case.size.trees:,} trees" if case.size.trees else ""),
            dimension,
            f"{figure(base.seconds)} to {figure(grown.seconds)}",
            f"{slowdown:.1f} ({most_slowdown:.1f})",
            f"{sorting_work(case, FACTOR * count) / sorting_work(case, count):.1f}"
            if dimension == "samples"
            else "",
            f"{before:.0f} to {after:.0f} ({most_memory:.0f})",
        ]
        rows.append((row, slowdown <= most_slowdown and after <= most_memory))
    return rows


def main() -> int:
    parser = ArgumentParser(description="Time and peak memory at ten times the samples, variables and trees.")
    parser.add_argument("--quick", action="store_true", help="one run of each size, not the median of three")
    repeats = Repeats(1, 1) if parser.parse_args().quick else Repeats(3, 3)
    rows = [row for case in CASES for row in rows_of(case, repeats)]
    header = [
        "Forest",
        "From",
        "Ten times the",
        "Seconds",
        "Time ratio (bound)",
        "Sorting ratio",
        "MB (bound)",
        "Met",
    ]
    print(markdown_table(header, [[*row, "yes" if met else "**no**"] for row, met in rows]))
    return 0 if all(met for _, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
