"""The permutation null of the direct looks, pooled over the columns of one kind.

Each column is shuffled on its own before it meets a fixed set of permuted outcomes. So the draws of different
columns are independent however correlated the columns are, and a whole batch of them is one matrix product.
"""

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.forest.runtime.records import Array
from rfselect.looks.contrasts import VALUE, as_whole_numbers, whole_length
from rfselect.looks.kernels import Grading, add_to_pool, write_grades, write_shuffled
from rfselect.looks.power import draw_seconds
from rfselect.looks.survey import Kind, View
from rfselect.looks.tails import GRADES, Look
from rfselect.looks.units import Units
from rfselect.parts import Control
from rfselect.threads import ordered_map

_SET_ASIDE_BELOW = 0.05
_OUTCOMES, _MOST_OUTCOME_CELLS = 128, 1 << 23
_PRODUCTS_AT_ONCE, _CELLS_AT_ONCE, _SECONDS_AT_ONCE = 1 << 17, 1 << 19, 0.03
_MOST_DRAWS = 1 << 26
_TIE_MARGIN = 3
"""Rounding can move the grade of a relabelled outcome, by less than this."""


class Tally(NamedTuple):
    p_value: Floats
    reached: Floats
    """The draws at or above each column."""
    draws: int


def permuted_sides(sides: Array, count: int, units: Units, seed: int) -> Array:
    """The outcome's contrasts under `count` permutations: by unit, and then by contrast and permutation."""
    permuted, order = np.empty((count, *sides.shape), sides.dtype), np.zeros(units.n, np.uint32)
    write_shuffled(sides[None], np.array([-2]), units.block_starts, np.uint64(seed), 0, order, permuted)
    return permuted.transpose(2, 1, 0).reshape(units.n, -1)


class Permutations:
    def __init__(
        self, view: View, priors: Floats, least_factor: float, inflation: float, alpha: float, seed: int
    ) -> None:
        """`priors` has each variable's prior sum of squares, as a share of its own total.

        What the observed outcome explains is divided by `inflation`.
        """
        self.inflation = inflation
        self.view, self.priors, self.least_factor, self.seed = view, priors, least_factor, np.uint64(seed)
        self.units = units = view.units
        self.sides = as_whole_numbers(view.sides.contrasts, units)
        self.width = int(np.clip(_MOST_OUTCOME_CELLS // self.sides.size, 1, _OUTCOMES))
        self.outcomes = permuted_sides(self.sides, self.width, units, seed)
        self.set_aside_below = min(0.5, max(_SET_ASIDE_BELOW, 3.5 * units.least_p_value))
        self.fewest_draws = _OUTCOMES * (2 if units.least_p_value > 0.01 else 1)
        self.few_labellings = units.least_p_value > alpha / 1000

    def draw_seconds(self, kind: Kind) -> float:
        return draw_seconds(self.units.n, kind.contrasts, len(self.sides))

    def tally(
        self, kind: Kind, members: Ints, looks: dict[int, Look], draws: float, control: Control
    ) -> Tally:
        """Set each column against at least `draws` of its own, and against those of the columns pooled.

        A column is pooled unless it stands out among its own draws, since a true marker would widen the null.
        """
        rounds = math.ceil(min(max(draws, self.fewest_draws), _MOST_DRAWS) / self.width)
        each = rounds * self.width
        # In the smallest designs a measurement is not held against the repeats of its own labelling.
        margin = _TIE_MARGIN if self.few_labellings and kind.rarity == 0 else -_TIE_MARGIN
        grades, aboves, pool = [], [], np.zeros(GRADES, np.int64)
        for observed, drawn in self._graded(kind, members, looks, rounds, control):
            grades.append(observed)
            aboves.append(np.empty(len(observed), np.int64))
            add_to_pool(drawn, observed, int(self.set_aside_below * each), margin, aboves[-1], pool)
        above = np.concatenate(aboves)
        reached = np.cumsum(pool[::-1])[::-1][np.concatenate(grades)] + np.maximum(above, 0)
        # A null column is pooled with a chance of at least 1 - set_aside_below, which bounds this count.
        columns = np.minimum((above < 0).sum() + (above >= 0), (1 - self.set_aside_below) * len(members))
        return Tally(
            np.minimum(1, (1 + reached) / (1 + columns * each)),
            reached.astype(np.float64),
            each * len(members),
        )

    def _graded(
        self, kind: Kind, members: Ints, looks: dict[int, Look], rounds: int, control: Control
    ) -> Iterator[tuple[Ints, Array]]:
        """By chunk, the columns' own grades, and their draws' by round, column and permutation."""
        units, spent = self.units, len(self.units.terms)
        least_factor = self.least_factor if VALUE in looks else 1.0
        grading = self._grading(list(looks.values()), self.inflation)
        # Shuffling spreads a column's residuals back over the degrees of freedom that the covariates took.
        null_grading = self._grading([own.with_more_freedom(spent) for own in looks.values()], 1.0)
        dilution = units.freedom / (units.freedom + spent)
        rows = min(_PRODUCTS_AT_ONCE // self.outcomes.shape[1], _CELLS_AT_ONCE // units.n)
        rows = max(rows // kind.contrasts, 32)

        def of_piece(piece: tuple[Ints, range]) -> tuple[Array, Array]:
            positions, turns = piece
            with np.errstate(over="ignore", invalid="ignore"):
                contrasts = as_whole_numbers(self.view.contrasts(self.view.read(positions), kind), units)
            priors, observed = self.priors[positions], np.empty((len(positions), 1), np.uint16)
            _grade(contrasts, self.sides.T, grading, priors, least_factor, 0, observed)
            grades = np.empty((len(turns) * len(positions), self.width), np.uint16)
            room = np.empty((min(rows, len(grades)), *contrasts.shape[1:]), contrasts.dtype)
            for start in range(0, len(grades), rows):
                own, first = grades[start : start + rows], turns.start * len(positions) + start
                shuffled, order = room[: len(own)], np.zeros(units.n, np.uint32)
                write_shuffled(contrasts, positions, units.block_starts, self.seed, first, order, shuffled)
                _grade(shuffled, self.outcomes, null_grading, priors * dilution, least_factor, first, own)
            return observed[:, 0].astype(np.int64), grades.reshape(len(turns), len(positions), self.width)

        at_once = max(1, int(_SECONDS_AT_ONCE / self.draw_seconds(kind)) // self.width)
        chunks = self.view.chunks(members, max(1, at_once // rounds))
        spans = [range(start, min(start + at_once, rounds)) for start in range(0, rounds, at_once)]
        pieces = ordered_map(of_piece, list(product(chunks, spans)), control.threads)
        for _ in chunks:
            drawn = []
            for observed, grades in islice(pieces, len(spans)):  # noqa: B007
                drawn.append(grades)
                control.on_progress(1.0)
            yield observed, np.concatenate(drawn)

    def _grading(self, looks: list[Look], inflation: float) -> Grading:
        ranges = [[own.contrasts.start, own.contrasts.stop, own.sides.start, own.sides.stop] for own in looks]
        ceilings = np.array([own.ceiling for own in looks]) * whole_length(self.units) ** 4 * inflation
        return Grading(np.array(ranges), ceilings, np.array([own.grades for own in looks]))


def _grade(
    contrasts: Array, outcomes: Array, grading: Grading, priors: Floats, least_factor: float, first: int,
    grades: Array,
) -> None:  # fmt: skip
    draws = grades.shape[1]
    products = (contrasts.reshape(-1, len(outcomes)) @ outcomes).reshape(*contrasts.shape[:2], -1, draws)
    scratch = np.empty(draws, np.float32), np.empty(draws, np.uint32)
    write_grades(products, grading, priors, least_factor, first, *scratch, grades)
