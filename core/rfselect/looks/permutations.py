"""The permutation null of the direct looks, pooled over the columns of one kind.

Each column is shuffled on its own before it meets a fixed set of permuted outcomes. So the draws of different
columns are independent however correlated the columns are, and a whole batch of them is one matrix product.
"""

import math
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
_PRODUCTS_AT_ONCE, _CELLS_AT_ONCE, _GRADES_AT_ONCE = 1 << 17, 1 << 19, 1 << 21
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
    def __init__(self, view: View, priors: Floats, least_factor: float, alpha: float, seed: int) -> None:
        """`priors` has each variable's prior sum of squares, as a share of its own total."""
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
        grading = self._grading(looks)
        # In the smallest designs a measurement is not held against the repeats of its own labelling.
        margin = _TIE_MARGIN if self.few_labellings and kind.rarity == 0 else -_TIE_MARGIN

        def of_chunk(positions: Ints) -> tuple[Array, Ints, Ints]:
            with np.errstate(over="ignore", invalid="ignore"):
                contrasts = as_whole_numbers(self.view.contrasts(self.view.read(positions), kind), self.units)
            priors = self.priors[positions]
            observed = np.empty((len(positions), 1), np.uint16)
            self._grade(contrasts, self.sides.T, grading, VALUE in looks, priors, 0, observed)
            grades = np.empty((rounds * len(positions), self.width), np.uint16)
            rows = min(_PRODUCTS_AT_ONCE // self.outcomes.shape[1], _CELLS_AT_ONCE // self.units.n)
            rows = min(len(grades), max(rows // kind.contrasts, 32))
            shuffled, order = (
                np.empty((rows, *contrasts.shape[1:]), contrasts.dtype),
                np.zeros(self.units.n, np.uint32),
            )
            for first in range(0, len(grades), rows):
                own = grades[first : first + rows]
                write_shuffled(
                    contrasts,
                    positions,
                    self.units.block_starts,
                    self.seed,
                    first,
                    order,
                    shuffled[: len(own)],
                )
                self._grade(shuffled[: len(own)], self.outcomes, grading, VALUE in looks, priors, first, own)
            above, pool = np.empty(len(positions), np.int64), np.zeros(GRADES, np.int64)
            by_round = grades.reshape(rounds, len(positions), self.width)
            add_to_pool(
                by_round,
                observed[:, 0].astype(np.int64),
                int(self.set_aside_below * each),
                margin,
                above,
                pool,
            )
            return observed[:, 0], above, pool

        grades, aboves, pool = [], [], np.zeros(GRADES, np.int64)
        chunks = self.view.chunks(members, max(1, _GRADES_AT_ONCE // each))
        for observed, above, own_pool in ordered_map(of_chunk, chunks, control.threads):
            grades.append(observed)
            aboves.append(above)
            pool += own_pool
            control.on_progress(1.0)
        above = np.concatenate(aboves)
        reached = np.cumsum(pool[::-1])[::-1][np.concatenate(grades)] + np.maximum(above, 0)
        # A null column is pooled with a chance of at least 1 - set_aside_below, which bounds this count.
        columns = np.minimum((above < 0).sum() + (above >= 0), (1 - self.set_aside_below) * len(members))
        return Tally(np.minimum(1, (1 + reached) / (1 + columns * each)), 1.0 * reached, each * len(members))

    def _grading(self, looks: dict[int, Look]) -> Grading:
        ranges = [[o.contrasts.start, o.contrasts.stop, o.sides.start, o.sides.stop] for o in looks.values()]
        ceilings = np.array([look.ceiling for look in looks.values()]) * whole_length(self.units) ** 4
        return Grading(np.array(ranges), ceilings, np.array([look.grades for look in looks.values()]))

    def _grade(
        self, contrasts: Array, outcomes: Array, grading: Grading, moderated: bool, priors: Floats,
        first: int, grades: Array,
    ) -> None:  # fmt: skip
        draws = grades.shape[1]
        products = (contrasts.reshape(-1, self.units.n) @ outcomes).reshape(*contrasts.shape[:2], -1, draws)
        scratch = np.empty(draws, np.float32), np.empty(draws, np.uint32)
        write_grades(
            products, grading, priors, self.least_factor if moderated else 1.0, first, *scratch, grades
        )
