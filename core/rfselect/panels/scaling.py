"""The training data's scaling, as a model keeps it: by the names of the variables."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import with_config

from rfselect.arrays import Flags, Floats, Ints
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, Notice, listing
from rfselect.panels.stored import STRICT, Numbers, Positions, require
from rfselect.panels.variables import has_column, read_numbers
from rfselect.problem.scaling import Scaling
from rfselect.problem.steps import Samples

_LEAST_WEIGHT, _USUAL_WEIGHT = 0.5, 0.9


@with_config(STRICT)
@dataclass(frozen=True, eq=False)
class KeptScaling:
    """The other fields are those of `Scaling`."""

    members: Positions
    """Those of the panel that are scaled."""
    references: list[str]
    profile: Numbers
    weights: Numbers
    caps: Numbers
    uncapped: float
    offset: float

    @classmethod
    def of(cls, step: Scaling, names: list[str], panel: Ints) -> Self | None:
        if not step.scaled[panel].any():
            return None
        members, references = np.flatnonzero(step.scaled[panel]), [names[at] for at in step.references]
        return cls(
            members,
            references,
            step.profile,
            step.weights,
            step.caps,
            float(step.uncapped),
            float(step.offset),
        )

    def check(self, variables: int) -> None:
        arrays = (self.profile, self.weights, self.caps)
        require(
            self.references and all(len(each) == len(self.references) for each in arrays),
            "its scaling is incomplete",
        )
        positive = all((each > 0).all() for each in arrays) and self.offset > 0 and self.uncapped >= 0
        require(positive and (self.members < variables).all(), "its scaling is out of range")

    def applied(self, dataset: Dataset, values: Floats, warnings: list[Notice]) -> Floats:
        """`values` has a row for each member of the panel. They are missing where no size factor is."""
        references = np.full((len(self.references), dataset.n_samples), np.nan)
        for at in np.flatnonzero(self.present(dataset, warnings)):
            references[at] = read_numbers(dataset, self.references[at])
        if (references < 0).any() or (values[self.members] < 0).any():
            raise InputError(
                "The model scales counts or amounts itself, but these data have negative values. "
                "Give them as the training data were given, not as logarithms.",
                "not_counts",
            )
        step = Scaling(
            np.isin(np.arange(len(values)), self.members), np.arange(len(references)), self.profile,
            self.weights, self.caps, np.array(self.uncapped), np.array(self.offset),
        )  # fmt: skip
        rows = np.arange(dataset.n_samples)
        factors = step.size_factors(Samples(dataset, rows, references.__getitem__))
        scaled = step.with_factors(Samples(dataset, rows, values.__getitem__), factors).read(
            np.arange(len(values))
        )
        scaled[np.ix_(self.members, ~(references > 0).any(axis=0))] = np.nan
        return scaled

    def present(self, dataset: Dataset, warnings: list[Notice]) -> Flags:
        """Which references the data have. Too few are refused."""
        present = np.array([has_column(dataset, name) for name in self.references])
        absent = [name for name, found in zip(self.references, present, strict=True) if not found]
        lack = (
            f"The model takes each sample's size factor from {len(present):,} reference variables, "
            f"and the data lack {listing(absent)}."
        )
        share = self.weights[present].sum() / self.weights.sum()
        if share < _LEAST_WEIGHT:
            advice = "Give the whole table or, to measure the panel alone, build it with scaling none."
            raise InputError(f"{lack} {advice}", "missing_variable")
        if share < _USUAL_WEIGHT:
            warnings.append(Notice(code="missing_references", detail=f"{lack} The others were used."))
        return present
