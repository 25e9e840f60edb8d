"""Data sets with covariates, and real matrices whose own factors are the noise."""

from functools import partial

import numpy as np
import pandas as pd

from benchmarks.calibration.designs import Case, first
from benchmarks.calibration.grid import public_table
from benchmarks.calibration.peers import cox, limma, limma_with_sva

MARKERS, FOLLOWERS = 20, 200
FOLLOWING = {
    "linear": lambda rng, z: 1.5 * z + rng.normal(size=z.shape),
    "exponential": lambda rng, z: np.exp(z) + rng.normal(size=z.shape),
    "step": lambda rng, z: 2.0 * (z > 0.3) + rng.normal(size=z.shape),
    "sparse counts": lambda rng, z: rng.poisson(np.exp(1.2 * z - 1.5)),
    "spread": lambda rng, z: np.exp(0.7 * z) * rng.normal(size=z.shape),
}
"""How a variable can follow a covariate."""
TASKS = ("classification", "regression", "survival")
LARGE_REAL = ("veer1", "khan_srbct", "riboflavin", "ssi_proteomics")


def confounded(
    rng,
    strength,
    *,
    task,
    kinds,
    pull=1.0,
    variables=1000,
    samples=150,
    step=False,
    missing=0.0,
    sparse=False,
):
    """The outcome follows age and sex, `pull` times as strongly as its noise. Most followers follow age.

    `sparse` makes abundances: skewed, and mostly 0. The peers get their logarithms.
    """
    age, sex = rng.normal(size=samples), rng.random(samples) < 0.5
    known, own = pull * ((2.0 * (age > 0.3) if step else age) + 0.8 * (sex - 0.5)), rng.normal(size=samples)
    X = rng.normal(size=(samples, variables))
    followers = np.array_split(MARKERS + np.arange(FOLLOWERS * variables // 1000), len(kinds))
    for kind, columns in zip(kinds, followers, strict=True):
        followed = np.where(columns % 4 == 0, 2 * sex[:, None] - 1, age[:, None])
        X[:, columns] = FOLLOWING[kind](rng, followed)
    if task == "classification":
        y = known + own > np.median(known)
        X[:, :MARKERS] += strength * 0.95 * np.sqrt(max(1, pull)) * y[:, None]
    else:
        y = known + own
        X[:, :MARKERS] += strength * (0.38 if task == "regression" else 0.62) * own[:, None]
    if task == "survival":
        failure, censoring = rng.exponential(np.exp(-1.2 * y)), rng.exponential(4, samples)
        y = np.minimum(failure, censoring), failure <= censoring
    X = np.clip(X - 0.5, 0, 10) if sparse else X
    terms = np.column_stack([age, sex])
    covariates = pd.DataFrame({"age": 60 + 10 * age, "sex": np.where(sex, "f", "m")})
    kept = rng.random(samples) >= missing
    covariates.loc[~kept, "age"] = np.nan

    def peers():
        if task == "survival":
            return {"peer": cox(X[kept], terms[kept], *(part[kept] for part in y))}
        return {"peer": limma(X[kept], y[kept], terms[kept])}

    given, options = np.expm1(4 * X) if sparse else X, {"covariates": covariates}
    return Case(given, y, first(MARKERS, variables, strength), options=options, peers=peers)


def planted_in(rng, strength, *, name, following=0.0):
    """100 shifts of 0.7 SD in 3,000 columns. The outcome's liability has a correlation of `following` with
    the matrix's first principal component."""
    values = public_table(name).iloc[:, 1:].to_numpy()
    X = values[:, rng.permutation(values.shape[1])[:3000]]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    factor = np.linalg.eigh(X @ X.T)[1][:, -1] * np.sqrt(len(X))
    liability = following * factor + np.sqrt(1 - following**2) * rng.normal(size=len(X))
    y, count = liability > np.median(liability), min(100, X.shape[1] // 20)
    X[y, :count] += strength * 0.7 * rng.choice([-1, 1], count)

    def peers():
        return {"peer": limma(X, y)} | ({} if following else {"sva": limma_with_sva(X, y)})

    return Case(X, y, first(count, X.shape[1], strength), options={"hidden_factors": "auto"}, peers=peers)


EVERY = tuple(FOLLOWING)
WITH_COVARIATES = {
    **{
        f"{task}, {kind}": partial(confounded, task=task, kinds=[kind])
        for task in TASKS
        for kind in FOLLOWING
    },
    **{f"{task}, almost decided": partial(confounded, task=task, kinds=EVERY, pull=4) for task in TASKS},
    **{f"{task}, abundances": partial(confounded, task=task, kinds=EVERY, sparse=True) for task in TASKS},
    "classification, outcome by a step": partial(confounded, task=TASKS[0], kinds=EVERY, step=True),
    "classification, 15% of ages missing": partial(confounded, task=TASKS[0], kinds=EVERY, missing=0.15),
    "classification, 1,500 samples": partial(
        confounded, task=TASKS[0], kinds=EVERY, samples=1500, variables=300
    ),
}
WITH_FACTORS = {name: partial(planted_in, name=name) for name in LARGE_REAL}
WITH_FOLLOWING_FACTORS = {
    f"{name}, a factor follows the outcome": partial(planted_in, name=name, following=0.6)
    for name in LARGE_REAL
}
