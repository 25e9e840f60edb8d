"""Scoring selections against the truth, and summing replicates up with standard errors."""

import itertools
from collections.abc import Sequence

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.parts import Control
from rfselect.spec import Analysis
from rfselect.studies.designs import Simulation
from rfselect.studies.documents import Optimum, Row
from rfselect.studies.grid import Arm
from rfselect.studies.specs import GridValues
from rfselect.studies.trials import Trial, select_once

_FDR, _SENSITIVITY = 1, 2


class Scorer:
    """Measures trials on simulated data, and makes a row of the scores from each arm's."""

    def __init__(self, effects: Floats, reported: Sequence[str] = (), same_truth: bool = False) -> None:
        """`reported` are all of the variables, if their importances are wanted."""
        self.sizes, self.reported, self.same_truth = np.unique(effects[effects > 0]), reported, same_truth
        self.size_labels = [f"{size:g}" for size in self.sizes]
        self.names = ["selected", "fdr", "sensitivity"]
        self.names += [f"sensitivity_{label}" for label in self.size_labels]
        self.names += [f"importance_{name}" for name in reported]

    def trial(self, simulation: Simulation, analysis: Analysis, seed: int, control: Control) -> Trial:
        selected, importance = select_once(simulation.dataset, analysis, seed, control)
        measures = np.full(len(self.names), np.nan)
        if self.reported:
            measures[-len(self.reported) :] = importance
        if selected is None:
            return Trial(measures, np.zeros(0, np.int64))
        measures[: 3 + len(self.sizes)] = self.against_truth(selected, simulation.effects)
        return Trial(measures, selected)

    def against_truth(self, selected: Ints, effects: Floats) -> list[float]:
        """The FDR is 0 where nothing is selected."""
        found = effects[selected]
        true = int((effects > 0).sum())
        return [
            len(selected),
            (found == 0).sum() / max(1, len(selected)),
            (found > 0).sum() / true if true else np.nan,
            *((found == size).sum() / (effects == size).sum() for size in self.sizes),
        ]

    def rows(self, arms: Sequence[Arm], grid: GridValues, records: Arrays) -> list[Row]:
        """An arm may have run on fewer replicates than its baseline, and then on the first of them."""
        lists = selected_lists(records)
        trials = [np.flatnonzero(records["arm"] == number) for number in range(len(arms))]
        rows = []
        for arm, own in zip(arms, trials, strict=True):
            measures = records["measures"][own]
            change = measures - records["measures"][trials[arm.baseline][: len(own)]]
            estimates = {
                name: mean_and_error(values) for name, values in zip(self.names, measures.T, strict=True)
            }
            leading = {name: estimates.pop(name) for name in self.names[:3]}
            leading["jaccard"] = jaccard([lists[at] for at in own]) if self.same_truth else (None, None)
            leading["sensitivity_gain"] = mean_and_error(change[:, _SENSITIVITY])
            leading["fdr_change"] = mean_and_error(change[:, _FDR])
            row: Row = arm.description(grid) | {"replicates": len(own)}
            for name, (mean, error) in (leading | estimates).items():
                row |= {name: mean, f"{name}_se": error}
            rows.append(row)
        return rows


def selected_lists(records: Arrays) -> list[Ints]:
    return np.split(records["selected"], np.cumsum(records["counts"])[:-1])


def mean_and_error(values: Floats) -> tuple[float | None, float | None]:
    """Of the values that are known."""
    known = values[~np.isnan(values)]
    return (
        float(known.mean()) if len(known) else None,
        float(known.std(ddof=1) / np.sqrt(len(known))) if len(known) > 1 else None,
    )


def jaccard(lists: Sequence[Ints]) -> tuple[float | None, float | None]:
    """The mean over pairs of intersection over union, and its jackknife standard error.

    Two empty lists say nothing about agreement, so such pairs are left out.
    """
    from scipy.sparse import csr_array

    sizes, members = np.array([len(each) for each in lists]), np.concatenate(lists)
    if not len(members):
        return None, None
    flags = csr_array((np.ones(len(members)), members, np.append(0, np.cumsum(sizes))))
    shared = (flags @ flags.T).toarray()
    union = sizes[:, None] + sizes - shared
    counted = (union > 0) & ~np.eye(len(lists), dtype=bool)
    totals, pairs = (counted * shared / np.maximum(union, 1)).sum(axis=1), counted.sum(axis=1)
    mean, others = float(totals.sum() / pairs.sum()), pairs.sum() - 2 * pairs
    if not others.all():
        return mean, None
    without_each = (totals.sum() - 2 * totals) / others
    return mean, float(np.sqrt((len(lists) - 1) * without_each.var()))


def optima(scores: list[Row], fields: list[str]) -> list[Optimum]:
    """Table 3 of Fouodo et al.: each field's best value with the others at the baseline, which wins ties."""
    starts = [at for at, row in enumerate(scores) if row["varied"] is None]
    return [
        _optimum([row for row in scores[start:stop] if row["varied"] in (None, field)], field)
        for start, stop in itertools.pairwise([*starts, len(scores)])
        if scores[start]["sensitivity"] is not None
        for field in fields
    ]


def _optimum(rivals: list[Row], field: str) -> Optimum:
    """The first of `rivals` is the baseline."""
    usual = rivals[0][field]
    most_sensitive = max(rivals, key=lambda row: row["sensitivity"])
    safest = min(rivals, key=lambda row: row["fdr"])

    def difference(row: Row) -> float | None:
        return round(row[field] - usual, 9) if {type(usual), type(row[field])} <= {int, float} else None

    return Optimum(
        method=rivals[0]["method"],
        importance=rivals[0]["importance"],
        field=field,
        baseline=usual,
        best_for_sensitivity=most_sensitive[field],
        sensitivity_difference=difference(most_sensitive),
        sensitivity=most_sensitive["sensitivity"],
        best_for_fdr=safest[field],
        fdr_difference=difference(safest),
        fdr=safest["fdr"],
    )
