"""One pass over the columns, for what every look needs to know of each before any permutation."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.forest.ranks.midranks import centred_midranks
from rfselect.forest.runtime.records import Array, Columns
from rfselect.looks import contrasts as made
from rfselect.looks.contrasts import MISSING, MOST_LEVELS, RANK, VALUE, Reading, Sides
from rfselect.looks.kernels import write_tallies
from rfselect.looks.units import Units, is_continuous
from rfselect.parts import Control
from rfselect.problem.problem import Problem
from rfselect.threads import ordered_map

_CELLS_AT_ONCE = 1 << 16
_PLENTY = 1e-12


class Kind(NamedTuple):
    """Columns of one kind have about the same null, so they pool their permutations."""

    levels: int
    """A category's contrasts, and 0 for a number."""
    with_missing: bool
    rarity: int
    """0 for a measurement. With many ties, the binary digits in the count of all but the commonest value."""

    heavy: bool = False
    """Whether outliers give the tests on values a longer tail. Only where permutations are plenty."""

    @property
    def contrasts(self) -> int:
        return self.levels or MISSING + self.with_missing


class Survey(NamedTuple):
    """Each array has a row per column."""

    kinds: Ints
    """The fields of `Kind`."""
    means: Floats
    squares: Floats
    """About the means of the blocks."""
    raw_squares: Floats
    """About the column's mean."""
    explained: Floats
    """The sums of squared correlations with the outcome: by value, by rank, and in shape."""
    halves: Array
    """Bits by unit: whether it lies in the upper half of its block."""


@dataclass(frozen=True, eq=False)
class View:
    """The predictors and the outcome, as the looks see them."""

    problem: Problem
    columns: Columns | None
    """None where the ranks are too large to hold."""
    units: Units

    @cached_property
    def sides(self) -> Sides:
        return made.outcome_sides(self.units)

    def read(self, positions: Ints) -> Reading:
        return made.read_units(self.problem, self.columns, self.units, positions)

    def contrasts(self, reading: Reading, kind: Kind, ranks: Floats | None = None) -> Floats:
        if kind.levels:
            return made.level_contrasts(made.level_codes(reading.ranks), kind.levels, self.units)
        ranks = made.aligned_ranks(reading, self.units) if ranks is None else ranks
        return made.number_contrasts(reading, ranks, self.units, kind.with_missing)

    def ranges(self, kind: Kind) -> list[tuple[range, range]]:
        """For the looks by value, by rank and at shape: the column's contrasts, and the outcome's."""
        sides, nothing = self.sides, range(0)
        if kind.levels:
            return [(nothing, nothing), (range(kind.levels), sides.rank), (nothing, nothing)]
        shape = range(RANK, kind.contrasts), sides.shape
        return [(range(VALUE, RANK), sides.value), (range(RANK, RANK + 1), sides.rank), shape]

    def chunks(self, positions: Ints, most: int = _CELLS_AT_ONCE) -> list[Ints]:
        width = min(most, max(8, _CELLS_AT_ONCE // self.problem.n))
        return [positions[start : start + width] for start in range(0, len(positions), width)]

    def ranked(self, positions: Ints) -> Floats:
        """Aligned midranks. A category is ranked by how frequent its levels are, odd against even."""
        return self._ranked(self.read(positions), positions)

    def survey(self, control: Control) -> Survey:
        parts = []
        # Neighbours in the file are cheapest to read.
        order = np.argsort(self.problem.columns)
        for part in ordered_map(self._survey, self.chunks(order), control.threads):
            parts.append(part)
            control.on_progress(1.0)
        back = np.argsort(order)
        return Survey(*(np.concatenate(field)[back] for field in zip(*parts, strict=True)))

    def _is_category(self, positions: Ints) -> Flags:
        return self.problem.predictors.many_levels[self.problem.columns[positions]]

    def _ranked(self, reading: Reading, positions: Ints) -> Floats:
        ranks, category = made.aligned_ranks(reading, self.units), self._is_category(positions)
        if category.any():
            odd = (made.level_codes(reading.ranks[category]) % 2).astype(np.float64)
            ranks[category] = centred_midranks(dense_ranks(odd))
        return ranks

    @np.errstate(over="ignore", invalid="ignore")
    def _survey(self, positions: Ints) -> Survey:
        reading, units = self.read(positions), self.units
        kinds, ranks = self._kinds(reading.ranks, positions), self._ranked(reading, positions)
        explained = np.zeros((len(positions), 3))
        forms = 2 * kinds[:, 0] + kinds[:, 1]
        for form in np.unique(forms):
            own = slice(None) if (forms == form).all() else np.flatnonzero(forms == form)
            kind = Kind(*kinds[own][0, :3].tolist())
            contrasts = self.contrasts(Reading(reading.values[own], reading.ranks[own]), kind, ranks[own])
            products = contrasts.reshape(-1, units.n) @ self.sides.contrasts.T
            squared = products.reshape(*contrasts.shape[:2], -1) ** 2
            for look, (rows, sides) in enumerate(self.ranges(kind)):
                within = squared[:, rows.start : rows.stop, sides.start : sides.stop]
                explained[own, look] = within.sum(axis=(1, 2))
        known = units.n - kinds[:, 3]
        values, centred = reading.values, units.centred(reading.values)
        if kinds[:, 3].any():
            values, centred = np.nan_to_num(values), np.nan_to_num(centred)
        squares = np.einsum("cu,cu->c", centred, centred) * units.n / np.maximum(known, 1)
        squares[(kinds[:, 0] > 0) | ~np.isfinite(squares)] = 0
        fourth = np.einsum("cu,cu->c", *[centred**2] * 2) * units.n**2 / np.maximum(known, 1)
        heavy = fourth > (3 + max(1.5, 4 * math.sqrt(24 / units.n))) * squares**2
        heavy &= (kinds[:, 2] == 0) & (units.least_p_value < _PLENTY)
        means = np.nan_to_num(values.sum(axis=1) / np.maximum(known, 1))
        raw_squares = squares
        if units.freedom < units.n - 1:
            raw_squares = np.nan_to_num(
                np.nansum((reading.values - means[:, None]) ** 2, axis=1), posinf=0
            ) * (squares > 0)
        return Survey(
            np.column_stack([kinds[:, :3], heavy]),
            means,
            squares,
            raw_squares,
            explained,
            np.packbits(units.centred(ranks) > 0, axis=1),
        )

    def _kinds(self, ranks: Array, positions: Ints) -> Ints:
        """With the count of missing values last."""
        tallies = np.empty((len(ranks), 3), np.int64)
        write_tallies(ranks, np.zeros(int(ranks.max()) + 1, np.int64), tallies)
        distinct, missing, commonest = tallies.T
        category = self._is_category(positions)
        levels = category * np.clip(distinct + (missing > 0) - 1, 1, MOST_LEVELS - 1)
        rarity = np.frexp(np.maximum(self.units.n - commonest, 1))[1]
        measured = is_continuous(distinct, self.units.n - missing) & ~category
        return np.column_stack([levels, (missing > 0) & ~category, rarity * ~measured, missing])
