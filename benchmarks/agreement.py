"""Do rfselect's results agree with R's as closely as two of R's seeds agree? `python -m benchmarks.agreement`

Each side runs several seeds. "R-R" is the mean over pairs of R's runs, and "ours-R" over pairs of one run
from each side. Importances agree when all of these hold:

- Rank: the Spearman correlation ours-R is at most 0.03 below R-R.
- Distance: the Euclidean distance ours-R is at most 1.25 times R-R. Nothing is rescaled first.
- Scale: the top 20 variables, chosen on both sides' runs together, have the same summed importance, within
  5% or three standard errors.

C indices agree within 0.01 or three standard errors. Backward elimination agrees when our median set size and
error lie within the range of varSelRF's runs.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from benchmarks.peers.job import Floats, Job
from benchmarks.peers.running import Repeats, Runner, add_rscript_option, staged
from benchmarks.peers.tables import markdown_table
from benchmarks.peers.workloads import Missing, public

RANK_TOLERANCE = 0.03
DISTANCE_RATIO = 1.25
SCALE_TOLERANCE = 0.05
C_INDEX_TOLERANCE = 0.01
STANDARD_ERRORS = 3
TOP_VARIABLES = 20


@dataclass(frozen=True)
class Comparison:
    data: str
    peer: str
    job: Job
    seeds: int

    @property
    def name(self) -> str:
        return f"{self.data}/{self.job.importance if self.job.method == 'ranking' else self.job.method}"


_PLAIN = Job(500, kind="cforest", importance="permutation")
_CONDITIONAL = replace(_PLAIN, importance="conditional_permutation", threshold=0.95)

# Corrected and hold-out importance each rest on one random draw per forest, so they get more seeds.
_SEEDS = {
    "impurity": 3,
    "corrected_impurity": 8,
    "permutation": 3,
    "scaled_permutation": 3,
    "holdout_permutation": 6,
}
COMPARISONS = [
    *(
        Comparison(data, "ranger", Job(3000, importance=importance), seeds)
        for data in ("golub", "khan_srbct", "riboflavin")
        for importance, seeds in _SEEDS.items()
    ),
    Comparison("nki70", "ranger", Job(500, importance="impurity"), 5),
    Comparison("nki70", "ranger", Job(500), 8),
    Comparison("nki70", "ranger", Job(500, importance="permutation", oob_error=True), 8),
    Comparison("reading_skills", "party", replace(_PLAIN, trees=200, mtry=2), 8),
    Comparison("reading_skills", "party", replace(_CONDITIONAL, trees=100, mtry=2), 8),
    Comparison("arabidopsis_c2u", "party", replace(_PLAIN, trees=200), 4),
    Comparison("arabidopsis_c2u", "party", replace(_CONDITIONAL, trees=30), 4),
    Comparison("golub", "varSelRF", Job(5000, "backward_elimination", "permutation", refit_trees=2000), 6),
]

Runs = list[dict[str, Any]]


def _values(runs: Runs, name: str) -> Floats:
    """ranger's scaled importance of a variable that no tree used is 0 / 0, which counts as 0."""
    return np.nan_to_num(np.array([run[name] for run in runs], float))


def _within_and_across(
    measure: Callable[[Floats, Floats], Any], ours: Floats, theirs: Floats
) -> tuple[float, float]:
    within, across = combinations(theirs, 2), product(ours, theirs)
    return float(np.mean([measure(*pair) for pair in within])), float(
        np.mean([measure(*pair) for pair in across])
    )


def _difference_error(ours: Floats, theirs: Floats) -> float:
    return float(np.sqrt(ours.var(ddof=1) / len(ours) + theirs.var(ddof=1) / len(theirs)))


def _means_agree(ours: Floats, theirs: Floats, tolerance: float) -> bool:
    allowed = max(tolerance, STANDARD_ERRORS * _difference_error(ours, theirs))
    return bool(abs(ours.mean() - theirs.mean()) <= allowed)


def importance_row(ours: Floats, theirs: Floats) -> tuple[list[str], bool]:
    own_rank, rank = _within_and_across(lambda a, b: spearmanr(a, b).statistic, ours, theirs)
    own_distance, distance = _within_and_across(lambda a, b: np.linalg.norm(a - b), ours, theirs)
    top = np.argsort(-ours.mean(axis=0) - theirs.mean(axis=0))[:TOP_VARIABLES]
    our_sums, their_sums = ours[:, top].sum(axis=1), theirs[:, top].sum(axis=1)
    scale = float(their_sums.mean())
    agrees = (
        rank >= own_rank - RANK_TOLERANCE
        and distance <= DISTANCE_RATIO * own_distance
        and _means_agree(our_sums, their_sums, SCALE_TOLERANCE * scale)
    )
    scale_ratio = f"{our_sums.mean() / scale:.3f} ± {_difference_error(our_sums, their_sums) / scale:.3f}"
    return [f"{own_rank:.3f}", f"{rank:.3f}", f"{distance / own_distance:.2f}", scale_ratio], agrees


def figure_rows(job: Job, ours: Runs, theirs: Runs) -> Iterator[tuple[list[str], bool]]:
    if job.oob_error:
        own, other = (1 - _values(runs, "error") for runs in (ours, theirs))
        yield ["C index", _spread(other), _spread(own)], _means_agree(own, other, C_INDEX_TOLERANCE)
    if job.method == "backward_elimination":
        for label, name in (("Set size", "selected"), ("Out-of-bag error", "error")):
            own, other = _values(ours, name), _values(theirs, name)
            yield [label, _spread(other), _spread(own)], bool(other.min() <= np.median(own) <= other.max())


def _spread(values: Floats) -> str:
    return f"{np.median(values):.3g} ({values.min():.3g} to {values.max():.3g})"


def both_sides(comparison: Comparison, runner: Runner) -> tuple[Runs, Runs]:
    repeats = Repeats(comparison.seeds, comparison.seeds)
    with staged(public(comparison.data)) as folder:
        theirs = runner.run(comparison.peer, comparison.job, folder, repeats, findings=True)
        return runner.run("rfselect", comparison.job, folder, repeats, findings=True).runs, theirs.runs


def main() -> int:
    parser = ArgumentParser(
        description="Compare rfselect's results with those of ranger, party and varSelRF."
    )
    parser.add_argument(
        "only", nargs="*", help="run the comparisons whose data/importance holds one of these"
    )
    add_rscript_option(parser)
    options = parser.parse_args()
    runner, importances, figures, complete = Runner(options.rscript), [], [], True
    for comparison in COMPARISONS:
        if options.only and not any(word in comparison.name for word in options.only):
            continue
        print(comparison.name, file=sys.stderr)
        try:
            ours, theirs = both_sides(comparison, runner)
        except Missing as missing:
            print(f"Not compared, {comparison.name}: {missing}.\n")
            complete = False
            continue
        job, peer = comparison.job, f"{comparison.peer} {runner.version(comparison.peer)}"
        setting = [comparison.data, peer, f"{comparison.seeds} x {job.trees:,}"]
        if job.method == "ranking":
            row, agrees = importance_row(_values(ours, "importance"), _values(theirs, "importance"))
            importances.append(([*setting, f"`{job.importance}`", *row], agrees))
        figures += [([*setting, *row], agrees) for row, agrees in figure_rows(job, ours, theirs)]
    measures = ["Spearman R-R", "Spearman ours-R", "Distance ours-R / R-R", "Scale ours / R"]
    for columns, rows in (
        (["Importance", *measures], importances),
        (["Figure", "R: median (range)", "Ours: median (range)"], figures),
    ):
        if rows:
            header = ["Data", "Peer", "Seeds x trees", *columns, "Agrees"]
            print(
                markdown_table(header, [[*row, "yes" if agrees else "**no**"] for row, agrees in rows]),
                end="\n\n",
            )
    return 0 if complete and all(agrees for _, agrees in importances + figures) else 1


if __name__ == "__main__":
    sys.exit(main())
