"""Preparation, as steps that are fitted on some samples and can be applied to others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import ClassVar

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Samples:
    """Some of a dataset's rows. Their values are prepared as they are read, so no second matrix is held."""

    dataset: Dataset
    rows: Ints
    read: Callable[[Ints], Floats]
    """A fresh row of values for each of these positions among the fitted predictors."""

    @classmethod
    def named(cls, dataset: Dataset, rows: Ints, names: Sequence[str]) -> "Samples":
        """New samples as they were given. `names` are the fitted problem's, and an absent one is missing."""

        def read(positions: Ints) -> Floats:
            values = np.full((len(positions), len(rows)), np.nan)
            for own, name in zip(values, (names[at] for at in positions.tolist()), strict=True):
                if name in dataset.positions or name in dataset.annotations:
                    own[:] = dataset.column(name).values[rows]
            return values

        return cls(dataset, rows, read)

    def changed(self, change: Callable[[Floats, Ints], Floats]) -> "Samples":
        """`change` gets the values, which it may overwrite, and their positions."""
        return replace(self, read=lambda positions: change(self.read(positions), positions))

    def after(self, steps: Iterable["Step"]) -> "Samples":
        samples = self
        for step in steps:
            samples = step.on(samples)
        return samples


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """Every field of a subclass is a plain array, so that a step can be stored."""

    _kinds: ClassVar[dict[str, type["Step"]]] = {}

    def __init_subclass__(cls) -> None:
        Step._kinds[cls.__name__] = cls

    @abstractmethod
    def on(self, samples: Samples) -> Samples:
        """What a sample becomes must not depend on the others that come with it."""

    @property
    @abstractmethod
    def needs(self) -> Ints:
        """The positions that are read to prepare any one predictor."""


def stored(steps: Sequence[Step]) -> Arrays:
    arrays: Arrays = {"steps": np.array([type(step).__name__ for step in steps], np.str_)}
    for at, step in enumerate(steps):
        arrays |= {f"step.{at}.{each.name}": np.asarray(getattr(step, each.name)) for each in fields(step)}
    return arrays


def restored(arrays: Arrays) -> tuple[Step, ...]:
    """Raises `KeyError` where the arrays hold no such steps."""
    kinds = [Step._kinds[name] for name in arrays["steps"].tolist()]
    return tuple(
        kind(**{each.name: arrays[f"step.{at}.{each.name}"] for each in fields(kind)})
        for at, kind in enumerate(kinds)
    )
