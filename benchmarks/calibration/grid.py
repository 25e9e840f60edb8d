"""Two groups, across sizes, widths, shares of true variables, levels of alpha, noise and real matrices."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.calibration.designs import Case

REAL = ("golub", "khan_srbct", "veer1", "riboflavin")


@cache
def public_table(name):
    return pd.read_csv(Path(os.environ["RFSELECT_TEST_DATA"]) / f"{name}.csv.gz", index_col=0).dropna()


def _real(name, rng, shape):
    values = public_table(name).iloc[:, 1:].to_numpy()
    return values[rng.choice(len(values), shape[0], replace=False)], values.std(axis=0)


def _unequal_variances(rng, shape):
    spread = np.sqrt(4 / rng.chisquare(4, shape[1]))
    return rng.normal(size=shape) * spread, spread


NOISE = {
    "normal": lambda rng, shape: (rng.normal(size=shape), 1),
    "unequal variances": _unequal_variances,
    "t3": lambda rng, shape: (rng.standard_t(3, shape), 1.4),
    "log-normal": lambda rng, shape: (rng.lognormal(size=shape), 1.2),
    **{name: lambda rng, shape, name=name: _real(name, rng, shape) for name in REAL},
}
"""Each gives the values, and the scale in which shifts are planted."""


class Row(NamedTuple):
    cases: int
    controls: int
    noise: str = "normal"
    variables: int = 1000
    """A real matrix keeps its own."""
    true: float = 0.05
    alpha: float = 0.05
    trees: int | None = None
    shift: float | None = None
    """By default one at which a test that knew the variance would find about 70%."""

    def __str__(self):
        width = "" if self.noise in REAL else f" x {self.variables:,}"
        words = [f"{self.cases} v {self.controls}{width}", self.noise, f"{100 * self.true:g}% true"]
        words += [f"alpha {self.alpha:g}"] * (self.alpha != 0.05) + [f"{self.trees} trees"] * bool(self.trees)
        return ", ".join(words + [f"{self.shift} SD"] * bool(self.shift))

    def __call__(self, rng, strength):
        y = np.arange(self.cases + self.controls) < self.cases
        X, scale = NOISE[self.noise](rng, (len(y), self.variables))
        true = rng.permutation(X.shape[1]) < round(strength * self.true * X.shape[1])
        z = stats.norm.isf(0.35 * self.alpha * self.true) + 0.52
        shift = self.shift or z * np.sqrt(1 / self.cases + 1 / self.controls)
        X[y] += true * shift * scale * rng.choice([-1, 1], len(true))
        options = {"method": {"name": "calibrated", "alpha": self.alpha}, "forest": {"trees": self.trees}}
        return Case(X, y, true, options=options)


GRID = [
    *(Row(n, n) for n in (3, 4, 5, 7, 10, 20, 50)),
    *(Row(n, n, true=0.3) for n in (3, 10, 50)),
    *(Row(n, n, true=0.002) for n in (3, 10, 50)),
    *(Row(n, n, alpha=alpha) for n in (3, 10, 50) for alpha in (0.01, 0.3)),
    *(Row(n, n, noise) for n in (3, 10, 50) for noise in ("unequal variances", "t3", "log-normal")),
    *(Row(*sizes, noise) for sizes in ((3, 12), (5, 45)) for noise in ("normal", "t3", "log-normal")),
    Row(3, 3, "t3", true=0.3, alpha=0.3),
    Row(3, 5, "log-normal", alpha=0.01),
    *(Row(n, n, true=0.15, alpha=alpha, trees=100) for n, alpha in ((10, 0.3), (50, 0.05))),
    *(Row(n, n, name) for name in REAL for n in (3, 10)),
    *(Row(n, n, name) for name, n in zip(REAL, (19, 41, 38, 35), strict=True)),
    Row(19, 19, "golub", trees=100, alpha=0.3),
    Row(3, 3, variables=5000, true=0.04, shift=4),
    Row(5, 5, variables=5000, true=0.04, shift=3),
    Row(10, 10, variables=20_000, true=0.15, shift=3),
    Row(10, 10, variables=20_000, true=0.01, alpha=0.25),
    Row(3, 3, "unequal variances", 200_000, true=0.01),
    Row(10, 10, "t3", 200_000, true=0.001, trees=100),
    Row(50, 50, variables=200_000, true=0.3, alpha=0.01),
]
