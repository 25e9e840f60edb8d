"""Simulated studies. Each gives X, a row per sample, and an outcome, for any number of samples."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rfselect.arrays import Floats


class Study(NamedTuple):
    samples: int
    variables: int
    draw: Callable[[Generator, int, int], tuple[Floats, Any]]


def modules(rng: Generator, samples: int, variables: int) -> tuple[Floats, Floats]:
    """Blocks of ten variables, each loaded more or less on one factor, and those factors."""
    factors = rng.standard_normal((samples, variables // 10))
    loadings = np.tile(np.linspace(0.85, 0.3, 10), variables // 10)
    noise = rng.standard_normal((samples, variables)) * np.sqrt(1 - loadings**2)
    return np.repeat(factors, 10, axis=1) * loadings + noise, factors


def _labels(rng: Generator, log_odds: Floats) -> Any:
    return (rng.logistic(size=len(log_odds)) < log_odds).astype(int)


def noise(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    return rng.standard_normal((n, p)), rng.permutation(n) % 2


def weak(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X, factors = modules(rng, n, p)
    return X, _labels(rng, 0.7 * factors[:, :4].sum(axis=1))


def strong(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X, factors = modules(rng, n, p)
    return X, _labels(rng, factors[:, :3] @ [3, 2, 1])


def sparse(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X = modules(rng, n, p)[0]
    return X, _labels(rng, X[:, 9:50:10] @ [1.5, 1.2, 1, 0.8, 0.6])


def rare(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X, factors = modules(rng, n, p)
    return X, _labels(rng, factors[:, :2] @ [1.6, 1] - 2.2)


def abundances(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X = modules(rng, n, p)[0]
    return np.exp(2 * X) * (X > 0.5), _labels(rng, 2 * (X[:, 5:60:10] > 0.8).sum(axis=1) - 2.5)


def interacting(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X, factors = modules(rng, n, p)
    return X, _labels(rng, 3 * factors[:, 0] * factors[:, 1] + 2 * (factors[:, 2] ** 2 - 1) + factors[:, 0])


def three_classes(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X, factors = modules(rng, n, p)
    return X, np.array(["a", "b", "c"])[(2 * factors[:, :3] + rng.gumbel(size=(n, 3))).argmax(axis=1)]


def amount(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X, factors = modules(rng, n, p)
    return X, factors[:, :3] @ [1, 0.7, 0.5] + 0.6 * X[:, 39] + 0.8 * rng.standard_normal(n)


def shared_noise(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    """A few unrelated factors move every variable, as they do in real matrices."""
    X, factors = modules(rng, n, p)
    loadings = np.random.default_rng(0).normal(0, 0.5, (4, p))
    return X + rng.standard_normal((n, 4)) @ loadings, _labels(rng, factors[:, :3] @ [2.5, 1.5, 1])


def precise_amount(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X = shared_noise(rng, n, p)[0]
    return X, X[:, 0:60:10] @ [1, -0.9, 0.8, -0.6, 0.5, -0.4] + 0.6 * rng.standard_normal(n)


def survival(rng: Generator, n: int, p: int) -> tuple[Floats, Any]:
    X, factors = modules(rng, n, p)
    time, censoring = rng.exponential(np.exp(-factors[:, :3] @ [0.9, 0.6, 0.4])), rng.exponential(1, n)
    return X, (np.minimum(time, censoring), time < censoring)


STUDIES = {
    "noise": Study(60, 200, noise),
    "weak": Study(100, 200, weak),
    "strong": Study(80, 200, strong),
    "sparse": Study(100, 200, sparse),
    "rare": Study(100, 200, rare),
    "abundances": Study(120, 200, abundances),
    "interacting": Study(200, 100, interacting),
    "three_classes": Study(90, 200, three_classes),
    "amount": Study(80, 200, amount),
    "shared_noise": Study(100, 200, shared_noise),
    "precise_amount": Study(70, 200, precise_amount),
    "survival": Study(120, 200, survival),
}
