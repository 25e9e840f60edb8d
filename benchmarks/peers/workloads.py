"""The data that the benchmarks run on: simulated shapes, and the public sets."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.calibration import beyond
from benchmarks.peers.job import Floats, Workload
from rfselect.studies.designs import study_1

_MARKERS = 10


class Missing(Exception):
    """A peer or a data set is not on this machine, or a contender failed."""


def simulated(
    samples: int,
    variables: int,
    task: str = "classification",
    *,
    classes: int = 2,
    genotypes: bool = False,
    levels: int = 0,
    missing: float = 0,
) -> Workload:
    """Independent columns, of which the first ten explain half the variance behind the outcome.

    With `levels`, every other column is an unordered category. `missing` is a share of all values.
    """
    rng, shape = np.random.default_rng(0), (samples, variables)
    X = _genotypes(rng, shape) if genotypes else rng.normal(size=shape)
    categorical = list(range(0, variables, 2)) if levels else []
    if levels:
        X[:, categorical] = rng.integers(levels, size=(samples, len(categorical)))
    signal = X[:, :_MARKERS].sum(axis=1)
    latent = (signal - signal.mean()) / signal.std() + rng.normal(size=samples)
    if missing:
        X[rng.random(shape) < missing] = np.nan
    if task == "survival":
        death, censoring = rng.exponential(np.exp(-latent)), rng.exponential(2, samples)
        return Workload(X, np.minimum(death, censoring), task, 1.0 * (death <= censoring), categorical)
    y = latent if task == "regression" else 1.0 * (latent.argsort().argsort() * classes // samples)
    return Workload(X, y, task, None, categorical)


def _genotypes(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    frequency = rng.uniform(0.05, 0.5, shape[1])
    return np.add(*(rng.random((2, *shape), np.float32) < frequency), dtype=np.float64)


def exclusive_or() -> Workload:
    case = beyond.exclusive_or(np.random.default_rng(0), 1)
    return Workload(case.X, 1.0 * case.y)


def first_study() -> Workload:
    simulation = study_1(np.random.default_rng(0))
    dataset = simulation.dataset
    return Workload(dataset.values, dataset.annotations[simulation.outcome].values)


def public(name: str) -> Workload:
    path = Path(os.environ.get("RFSELECT_TEST_DATA", "")) / f"{name}.csv.gz"
    if not path.exists():
        raise Missing(f"{path.name} is not in the folder that RFSELECT_TEST_DATA names")
    frame = pd.read_csv(path, index_col=0)
    y = frame.pop(frame.columns[0])
    event = frame.pop("event").to_numpy(float) if y.name == "time" else None
    texts = frame.select_dtypes(exclude="number").columns
    for column in texts:
        frame[column] = pd.factorize(frame[column], sort=True)[0]
    X, categorical = frame.to_numpy(float), frame.columns.get_indexer(texts).tolist()
    if y.dtype.kind == "f":
        return Workload(X, y.to_numpy(), "regression" if event is None else "survival", event, categorical)
    return Workload(X, 1.0 * pd.factorize(y, sort=True)[0], categorical=categorical)
