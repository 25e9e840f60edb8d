"""Simulated data whose true variables are known. Each design is a function of a random generator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rfselect.arrays import Arrays, Flags, Floats
from rfselect.data.dataset import Column, Dataset
from rfselect.errors import InputError, LimitError

BLOCKS = 6
_MOST_CELLS = 250_000_000
_STUDY_1_SLOPES = (3.0, 2.0, 1.0, 0.0, 0.0, 0.0)
_STUDY_2_SHIFTS = np.arange(-8, 9) / 10
_CATEGORY_LEVELS = (2, 4, 10, 20)
_CORRELATION_SLOPES = np.array([5, 5, 2, 0, -5, -5, -2, 0, 0, 0, 0, 0.0])


@dataclass(frozen=True, eq=False)
class Simulation:
    dataset: Dataset
    outcome: str
    """The name of the outcome, which is an annotation of `dataset`."""
    effects: Floats
    """The size of each variable's effect, without its sign: 0 for noise."""

    @property
    def true_variables(self) -> list[str]:
        return [self.dataset.names[at] for at in np.flatnonzero(self.effects > 0).tolist()]

    def table(self) -> Arrays:
        """By column, as a file holds it: `sample_id`, the outcome, and the variables to five decimals."""
        table: Arrays = {"sample_id": np.array(self.dataset.sample_labels)}
        for name in (self.outcome, *self.dataset.names):
            column = self.dataset.column(name)
            values, levels = column.values, column.levels
            table[name] = values.round(5) if levels is None else np.array(levels)[values.astype(np.int64)]
        return table


def study_1(
    rng: Generator, k: int = 10, samples: int = 100, variables: int = 5000, sign: int = 1
) -> Simulation:
    """Fouodo et al.: six blocks of `k` correlated variables among uniform noise. Three drive the outcome."""
    if k < 1 or samples < 10 or variables < BLOCKS * k:
        raise InputError(
            f"Study 1 needs k from 1, samples from 10, and variables from {BLOCKS} times k.", "invalid_spec"
        )
    if samples * variables > _MOST_CELLS:
        raise LimitError(f"samples times variables may be at most {_MOST_CELLS:,}.", "limit_exceeded")
    base = rng.random((samples, BLOCKS))
    values = rng.random((samples, variables))
    # The six columns of one level of noise share it, as in the authors' code.
    noise = rng.normal(0, 0.3, (samples, k)) * np.linspace(0.01, 0.51, k)
    values[:, : BLOCKS * k] = (base[:, :, None] + noise[:, None, :]).reshape(samples, -1)
    logit = sign * (standardised(base) * _STUDY_1_SLOPES).sum(axis=1)
    names = [f"block{block}_{j}" for block in range(1, BLOCKS + 1) for j in range(1, k + 1)]
    names += [f"noise{number}" for number in range(1, variables - BLOCKS * k + 1)]
    effects = np.zeros(variables)
    effects[: BLOCKS * k] = np.repeat(_STUDY_1_SLOPES, k)
    return _two_classes(names, values, _cases(rng, _logistic(logit)), effects)


def study_2(rng: Generator, base: Floats, effect_variables: int = 200) -> Simulation:
    """Fouodo et al.: shifts planted in a real matrix. The rest is permuted noise."""
    samples, variables = base.shape
    cases = _cases(rng, np.full(samples, 0.5))
    shifts = np.zeros(variables)
    shifts[rng.choice(variables, effect_variables, replace=False)] = np.resize(
        _STUDY_2_SHIFTS, effect_variables
    )
    values = standardised(base)
    values[:, shifts == 0] = rng.permuted(values[:, shifts == 0], axis=0)
    values += np.where(cases, 1, -1)[:, None] * shifts
    return _two_classes(_numbered(variables), values, cases, np.abs(shifts))


def type_bias(rng: Generator, samples: int = 120) -> Simulation:
    """Strobl et al. 2007: a normal variable and categories of 2, 4, 10 and 20 levels, all of them noise."""
    levels = {f"levels_{count}": [f"L{at:02}" for at in range(count)] for count in _CATEGORY_LEVELS}
    values = np.column_stack([rng.normal(size=samples), rng.integers(_CATEGORY_LEVELS, size=(samples, 4))])
    cases = _cases(rng, np.full(samples, 0.5))
    return _two_classes(["normal", *levels], values, cases, np.zeros(5), levels)


def z_score(rng: Generator, samples: int = 100) -> Simulation:
    """After Strobl and Zeileis 2008: five normal variables, of which the first has a logit slope of 1."""
    values = rng.normal(size=(samples, 5))
    return _two_classes(_numbered(5), values, _cases(rng, _logistic(values[:, 0])), np.eye(5)[0])


def correlation(rng: Generator, samples: int = 100) -> Simulation:
    """Strobl et al. 2008: twelve normal variables, the first four correlated at 0.9. X4 has no effect."""
    values = rng.normal(size=(samples, len(_CORRELATION_SLOPES)))
    values[:, :4] = np.sqrt(0.9) * rng.normal(size=(samples, 1)) + np.sqrt(0.1) * values[:, :4]
    y = (values * _CORRELATION_SLOPES).sum(axis=1) + rng.normal(0, 0.5, samples)
    dataset = Dataset(_numbered(values.shape[1]), values, {}, {"y": Column(y)}, _numbered(samples, "s"))
    return Simulation(dataset, "y", np.abs(_CORRELATION_SLOPES))


def standardised(values: Floats) -> Floats:
    centred: Floats = values - np.nanmean(values, axis=0)
    spread = np.nanstd(centred, axis=0, ddof=1)
    centred /= np.where(spread > 0, spread, 1)
    return centred


def _logistic(logit: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-logit))
    return chance


def _cases(rng: Generator, chance: Floats) -> Flags:
    """Drawn until each class has 20 samples, or a fifth of them if that is fewer."""
    least = min(20, len(chance) // 5)
    while True:
        cases = rng.random(len(chance)) < chance
        if least <= cases.sum() <= len(chance) - least:
            return cases


def _numbered(count: int, prefix: str = "X") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def _two_classes(
    names: Sequence[str],
    values: Floats,
    cases: Flags,
    effects: Floats,
    levels: Mapping[str, Sequence[str]] | None = None,
) -> Simulation:
    outcome = {"class": Column((~cases).astype(np.float64), ["case", "control"])}
    return Simulation(
        Dataset(names, values, levels or {}, outcome, _numbered(len(values), "s")), "class", effects
    )
