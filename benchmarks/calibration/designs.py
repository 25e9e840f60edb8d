"""Simulated data sets whose true variables are known.

A design takes a generator and a `strength`: 0 is pure noise, and at 1 a univariate test with BH finds about
90% of the planted effects.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.calibration.peers import indicators, limma, wilcoxon
from rfselect.studies.designs import standardised, study_1, study_2

MARKERS = 10


@dataclass
class Case:
    X: np.ndarray
    y: object
    true: np.ndarray
    univariate_p: np.ndarray | None = None
    options: dict = field(default_factory=dict)
    watched: dict = field(default_factory=dict)
    """Sets of null columns that are scored on their own."""
    peers: Callable[[], dict] | None = None
    """Gives the p-values of limma and Wilcoxon by name, where they apply. By default, those of two groups."""


def first(count, among, strength):
    return np.arange(among) < (count if strength else 0)


def t_test(X, cases):
    return stats.ttest_ind(X[cases], X[~cases]).pvalue


def two_group_peers(X, y):
    return {"limma": limma(X, y), "Wilcoxon": wilcoxon(X, y.astype(bool))}


def shifted(rng, strength, *, shift, cases=50, controls=50, variables=1000, markers=MARKERS):
    y = np.arange(cases + controls) < cases
    X = rng.normal(size=(len(y), variables))
    X[y, :markers] += strength * shift * rng.choice([-1, 1], markers)
    return Case(X, y, first(markers, variables, strength), t_test(X, y))


def paper_study_1(rng, strength, *, k):
    simulation = study_1(rng, k, sign=rng.choice([-1, 1]))
    y = simulation.dataset.column("class").values
    return Case(
        simulation.dataset.values, y if strength else rng.permutation(y), simulation.effects * strength > 0
    )


@cache
def veer1():
    table = pd.read_csv(Path(os.environ["RFSELECT_TEST_DATA"]) / "veer1.csv.gz", index_col=0)
    return table.drop(columns="class").dropna().to_numpy()


def paper_study_2(rng, strength):
    simulation = study_2(rng, veer1(), 200 if strength else 0)
    return Case(simulation.dataset.values, simulation.dataset.column("class").values, simulation.effects > 0)


def study_2_correlated(rng, strength):
    X, y = standardised(veer1()), rng.random(len(veer1())) < 0.5
    shifts = np.zeros(X.shape[1])
    shifts[rng.choice(len(shifts), 200, replace=False)] = strength * np.resize(np.arange(-8, 9) / 10, 200)
    return Case(X + np.where(y, 1, -1)[:, None] * shifts, y, shifts != 0)


def regression(rng, strength, *, variables=1000):
    y, X = rng.normal(size=100), rng.normal(size=(100, variables))
    X[:, :MARKERS] += strength * 0.51 * y[:, None]
    return Case(
        X,
        y,
        first(MARKERS, variables, strength),
        stats.pearsonr(X, y[:, None]).pvalue,
        peers=lambda: {"limma": limma(X, y)},
    )


def survival(rng, strength, *, variables=500):
    risk, X = rng.normal(size=100), rng.normal(size=(100, variables))
    X[:, :MARKERS] += strength * 0.83 * risk[:, None]
    failure, censoring = rng.exponential(np.exp(-1.5 * risk)), rng.exponential(3, 100)
    time, event = np.minimum(failure, censoring), failure <= censoring
    at_risk = time[None, :] >= time[:, None]
    log_rank_scores = event - (event / at_risk.sum(axis=1)) @ at_risk
    p_values = stats.pearsonr(X, log_rank_scores[:, None]).pvalue
    return Case(X, (time, event), first(MARKERS, variables, strength), p_values, peers=dict)


def four_classes(rng, strength, *, variables=1000):
    y, X = np.arange(100) % 4, rng.normal(size=(100, variables))
    X[:, :12] += strength * 1.27 * (y[:, None] == np.arange(12) % 4)
    p_values = stats.f_oneway(*(X[y == label] for label in range(4))).pvalue
    return Case(
        X,
        y,
        first(12, variables, strength),
        p_values,
        {"task": "classification"},
        peers=lambda: {"limma": limma(X, indicators(y))},
    )


def _levels(rng, y, columns, count, lean):
    """Cases lean towards the first half of the levels, and controls towards the second."""
    upper = rng.random((len(y), columns)) < 0.5 + np.where(y, -1, 1)[:, None] * lean
    return rng.integers(count // 2, size=upper.shape) + upper * (count // 2)


def _chi_squared(levels, y):
    return [stats.chi2_contingency(stats.contingency.crosstab(column, y).count).pvalue for column in levels.T]


def mixed(rng, strength, *, each=200):
    y = np.arange(100) < 50
    planted = strength * first(3, each, strength)
    lean = np.where(y, 0.5, -0.5)[:, None] * planted
    kinds = {
        "continuous": rng.normal(0.98 * lean),
        "genotype": rng.binomial(2, np.where(planted, 0.35, rng.uniform(0.05, 0.5, each)) + 0.31 * lean),
        "sparse count": rng.poisson(4, lean.shape) * (rng.random(lean.shape) < 0.12 + 0.45 * (lean > 0)),
        "many levels": _levels(rng, y, each, 20, 0.33 * planted),
        "30% missing": np.where(rng.random(lean.shape) < 0.3, np.nan, rng.normal(1.2 * lean)),
    }
    p_values = [
        _chi_squared(X, y)
        if kind == "many levels"
        else stats.ttest_ind(X[y], X[~y], nan_policy="omit").pvalue
        for kind, X in kinds.items()
    ]
    true, kind_of = np.tile(planted > 0, len(kinds)), np.repeat(list(kinds), each)
    options = {"categorical": [f"x{column}" for column in np.flatnonzero(kind_of == "many levels")]}
    watched = {kind: (kind_of == kind) & ~true for kind in kinds}
    return Case(np.hstack(list(kinds.values())), y, true, np.concatenate(p_values), options, watched, dict)


def clinical(rng, strength, *, genes=20_000):
    """Age, sex, stage, site and smoking, of which sex is a marker, after the genes."""
    case = shifted(rng, strength, shift=1.14, variables=genes)
    y = case.y
    own = np.column_stack(
        [
            rng.integers(30, 85, 100),
            _levels(rng, y, 1, 2, strength * 0.26),
            rng.integers(4, size=100),
            rng.integers(8, size=100),
            rng.random(100) < 0.2,
        ]
    )
    true = np.append(case.true, [False, strength > 0, False, False, False])
    watched = {"clinical": (np.arange(genes + 5) >= genes) & ~true}
    p_values = np.append(case.univariate_p, t_test(own, y))
    return Case(np.hstack([case.X, own]), y, true, p_values, {"categorical": [f"x{genes + 3}"]}, watched)


def batches(rng, strength, *, variables=1000):
    """The batch agrees with the outcome 80% of the time, and shifts a fifth of the genes.

    The last three columns follow only the batch: a gene, a yes or no, and a category.
    """
    batch = np.arange(100) < 50
    y = batch ^ (np.arange(100) % 5 == 0)
    X = rng.normal(size=(100, variables))
    X += batch[:, None] * rng.normal(size=variables) * (rng.random(variables) < 0.2)
    X[:, :20] += strength * 1.16 * y[:, None]
    X[:, -3] += 3 * batch
    X[:, -2:] = np.hstack([_levels(rng, batch, 1, count, 0.4) for count in (2, 6)])
    centred = [
        values - np.where(batch[:, None], values[batch].mean(0), values[~batch].mean(0))
        for values in (X, y[:, None])
    ]
    names = ("batch-only gene", "batch-only flag", "batch-only category")
    watched = {name: np.arange(variables) == variables - 3 + at for at, name in enumerate(names)}
    options = {"strata": batch, "categorical": [f"x{variables - 1}"]}
    return Case(
        X,
        y,
        first(20, variables, strength),
        stats.pearsonr(*centred).pvalue,
        options,
        watched,
        lambda: {"limma": limma(X, y, batch)},
    )


def repeated(rng, strength, *, variables=1000):
    """60 subjects with 1 to 5 samples. Genes range from all noise to all subject."""
    label = np.arange(60) < 30
    subject = np.repeat(np.arange(60), rng.integers(1, 6, 60))
    between = rng.random(variables)
    X = rng.normal(size=(60, variables))[subject] * np.sqrt(between)
    X += rng.normal(size=X.shape) * np.sqrt(1 - between)
    spread_of_means = np.sqrt(between + (1 - between) * np.mean(1 / np.bincount(subject)))
    X[:, :MARKERS] += strength * 1.3 * label[subject, None] * spread_of_means[:MARKERS]
    means = pd.DataFrame(X).groupby(subject).mean().to_numpy()
    true, peers = first(MARKERS, variables, strength), partial(two_group_peers, means, label)
    return Case(X, label[subject], true, t_test(means, label), {"groups": subject}, peers=peers)


def pairs(rng, strength, *, variables=1000):
    subject, tumour = np.repeat(np.arange(40), 2), np.arange(80) % 2 == 0
    X = 2 * rng.normal(size=(40, variables))[subject] + rng.normal(size=(80, variables))
    X[tumour, :MARKERS] += strength * 1.15
    p_values = stats.ttest_rel(X[tumour], X[~tumour]).pvalue
    return Case(
        X,
        tumour,
        first(MARKERS, variables, strength),
        p_values,
        {"groups": subject},
        peers=lambda: {
            "limma": limma(X, tumour, indicators(subject)),
            "Wilcoxon": stats.wilcoxon(X[tumour], X[~tumour]).pvalue,
        },
    )


DESIGNS = {
    "study 1, k = 10": partial(paper_study_1, k=10),
    "study 1, k = 50": partial(paper_study_1, k=50),
    "study 2": paper_study_2,
    "study 2, real correlation": study_2_correlated,
    "three markers in 5,000": partial(shifted, shift=1.2, variables=5000, markers=3),
    "regression": regression,
    "survival": survival,
    "four classes": four_classes,
    "10 cases against 190": partial(shifted, shift=1.58, cases=10, controls=190),
    "mixed columns": mixed,
    "clinical columns among 20,000 genes": clinical,
    "10 variables": partial(shifted, shift=0.76, variables=10, markers=3),
    "2,000 samples x 50": partial(shifted, shift=0.175, cases=1000, controls=1000, variables=50),
    "batches": batches,
    "repeated samples": repeated,
    "tumour and normal pairs": pairs,
}
