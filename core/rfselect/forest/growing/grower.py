"""Setting the growth kernel up for one forest: its criterion, its keys and its memory."""

import threading

import numpy as np

from rfselect.forest.growing import counting, criteria
from rfselect.forest.growing.algorithms import Algorithm, Cart, Conditional
from rfselect.forest.growing.bagging import Bagging
from rfselect.forest.growing.growth import grow_trees
from rfselect.forest.runtime.records import (
    CATEGORICAL,
    MAX_WEIGHT,
    NODE,
    SEARCH,
    WEIGHT_BITS,
    Array,
    Columns,
    GrowthLimits,
    Trees,
    Workspace,
)
from rfselect.forest.settings import Samples, draws_for, min_node_size_for, pools_for
from rfselect.forest.simd.lanes import VECTOR_BYTES
from rfselect.forest.simd.memory import scratch
from rfselect.forest.simd.sorting import SPARE_ROWS, sorter_for
from rfselect.forest.simd.transposing import PIECE_BYTES, piece_offsets
from rfselect.problem.outcome import Outcome
from rfselect.spec import Forest

_ENTRIES_AT_ONCE = 6000
"""Enough trees to fill the lanes with nodes of one size, and few enough to stay in the cache."""
_FEWEST_COUNTED = 250
"""In smaller trees, a key for each entry is as quick."""
_RESIDUAL_BITS = 20
"""The least precision of a regression residual, relative to the largest in its node."""


def bagging_for(forest: Forest, problem: Samples, subjects: Array | None = None) -> Bagging:
    """`subjects` limits the draw to some of them."""
    pools = pools_for(forest, problem)
    members = np.arange(len(pools)) if subjects is None else subjects
    members = members[np.argsort(pools[members], kind="stable")]
    sizes = np.bincount(pools[members])
    design = problem.design
    unit_sizes, order = np.bincount(design.units), np.argsort(design.units, kind="stable")
    places = np.argsort(order) - (np.cumsum(unit_sizes) - unit_sizes)[design.units]
    return Bagging(
        design.subjects.astype(np.uint32),
        design.units.astype(np.uint32),
        places.astype(np.uint32),
        unit_sizes.astype(np.uint32),
        design.n_units < problem.n,
        members.astype(np.uint32),
        np.concatenate([[0], np.cumsum(sizes)]),
        np.full(len(sizes), draws_for(forest, int(sizes.min()))),
        bool(forest.replace),
    )


class Grower:
    """Grows any range of one forest's trees, on any thread."""

    def __init__(
        self, forest: Forest, problem: Samples, columns: Columns, bagging: Bagging, mtry: int,
        seed: np.uint64, smoothed: bool, keeps_trees: bool,
    ) -> None:  # fmt: skip
        self.columns, self.bagging, self.seed = columns, bagging, seed
        outcome, conditional = problem.outcome, forest.kind == "cforest"
        self.criterion, self.channels, code_bits = _criterion(outcome, conditional, smoothed)
        heaviest = int(bagging.draws.sum() * np.bincount(bagging.subject_of, bagging.places == 0).max())
        self.entries = min(heaviest, problem.n + heaviest // MAX_WEIGHT)
        self.levels = int(columns.ranks.max()) + 1
        has_categories = bool((columns.traits & CATEGORICAL).any())
        # The top rank is kept for padding. A category's places go one higher than its ranks.
        rank_bits = (self.levels + has_categories).bit_length()
        counts = (
            len(outcome.classes) == 2
            and not (conditional or has_categories)
            and self.levels <= counting.GREATEST_RANK + 1
            and _FEWEST_COUNTED <= heaviest < 1 << counting.COUNT_BITS
        )
        self.kind: Algorithm = Conditional(len(outcome.classes) > 2) if conditional else Cart()
        weight_bits, self.masks = WEIGHT_BITS, 0
        if counts:
            self.kind, weight_bits = counting.counting_cart(columns), heaviest.bit_length()
            self.masks = WEIGHT_BITS * (self.kind.tiles + 1 + heaviest // MAX_WEIGHT)
        needed = max(
            rank_bits + code_bits + weight_bits, heaviest.bit_length() + 1, 8 * columns.ranks.itemsize
        )
        key_bits = next(bits for bits in (16, 32, 64) if bits >= needed)
        self.key_type = np.dtype(f"uint{key_bits}")
        self.limits = GrowthLimits(
            mtry,
            min_node_size_for(forest, problem.n),
            forest.min_leaf_size or 1,
            forest.max_depth or problem.n,
            # Lanes are read as 32-bit numbers, so a longer payload is of no use.
            min(key_bits - rank_bits, 32),
            weight_bits,
            not columns.traits.any(),
            smoothed,
            max(1, _ENTRIES_AT_ONCE // self.entries),
            keeps_trees,
            not conditional and len(columns.values) > 0,
        )
        self._own = threading.local()
        self.stop = scratch(1, np.uint8)
        """Set it from any thread to give up the trees that are growing. The grower is then of no use."""
        # Each split lists the levels of its lighter side, and a sample is on that side at most log2 times.
        self.listed_levels = self.entries * heaviest.bit_length() if has_categories else 0

    def grow(self, numbers: range) -> tuple[Trees, Array]:
        """The trees with these numbers if they are kept, and their summed gain in each column."""
        samples, kept = self.columns.ranks.shape[1], len(numbers) * self.limits.keeps_trees
        trees = Trees(
            np.empty(2 * self.entries * kept + 2, NODE),
            np.zeros(kept + 1, np.int64),
            np.empty(self.listed_levels * kept, np.int64),
            np.empty((max(1, kept), samples), np.uint32),
        )
        if not hasattr(self._own, "workspace"):
            self._own.workspace = self._workspace()
        gains = np.zeros(len(self.columns.traits))
        self._own.workspace.last_drawn_at[:] = 0
        grow_trees(
            self.kind, self.criterion, self.columns, self.bagging, self.limits, self.seed, numbers.start,
            len(numbers), trees, self._own.workspace, gains,
        )  # fmt: skip
        return trees, gains

    def _workspace(self) -> Workspace:
        width, samples = len(self.columns.traits), self.columns.ranks.shape[1]
        lanes, half = VECTOR_BYTES // self.key_type.itemsize, self.entries * self.limits.trees_at_once + 1
        groups = max(1, lanes * self.columns.ranks.itemsize // PIECE_BYTES)
        piece_bytes = (samples // VECTOR_BYTES + 1) * VECTOR_BYTES * PIECE_BYTES
        return Workspace(
            subjects=scratch(samples, np.uint32),
            undrawn=scratch(samples, np.uint32),
            entries=scratch(2 * half + self.entries, np.uint32),
            payload=scratch(2 * half, self.key_type),
            response=scratch(2 * half * (not self.limits.plain)),
            channels=scratch((2 * half * (self.channels > 0), criteria.CHANNEL_WIDTH), np.float32),
            nodes=scratch(2 * half + 1, NODE),
            waiting=scratch(self.entries + 1, np.uint32),
            searches=scratch(lanes + 1, SEARCH),
            picked=scratch(VECTOR_BYTES, np.uint32),
            picked_rows=scratch(VECTOR_BYTES, np.uint32),
            borrows=scratch((1, lanes), self.key_type),
            last_drawn_at=scratch(width + 1, np.uint32),
            pieces=scratch((groups, piece_bytes), np.uint8),
            piece_of=piece_offsets(self.columns.ranks),
            masks=scratch(self.masks, counting.MASK),
            mask_bits=scratch((self.masks, counting.WORDS), np.uint64),
            bit_counts=scratch((lanes, counting.WORDS), np.uint64),
            block=scratch((self.entries + SPARE_ROWS, lanes), self.key_type),
            sorter=sorter_for(self.key_type),
            lane_totals=scratch((6, lanes), self.key_type),
            lane_channels=scratch((2 * criteria.CHANNEL_WIDTH * self.channels, lanes), np.float32),
            tallies=scratch((self.channels, lanes), np.float32),
            scores=scratch((1, lanes), np.float32),
            positions=scratch((1, lanes), self.key_type),
            level_sums=scratch((self.levels, 3)),
            level_keys=scratch(self.levels + 1, np.int64),
            level_places=scratch(self.levels, np.uint32),
            level_counts=scratch(lanes, np.int64),
            stop=self.stop,
        )


def _criterion(outcome: Outcome, conditional: bool, smoothed: bool) -> tuple[criteria.Criterion, int, int]:
    """With the most channels that a node can have, and the bits that its code needs in a key."""
    classes = len(outcome.classes)
    if classes == 2:
        return criteria.TwoClasses(outcome.y, int(outcome.class_sizes[0])), 0, 1
    if classes:
        return criteria.Classes(outcome.y, conditional), classes, (classes - 1).bit_length()
    if outcome.task == "regression" or conditional:
        return criteria.Numbers(outcome.normal_scores if smoothed else outcome.scores), 0, _RESIDUAL_BITS
    times = np.unique(outcome.y[outcome.event])
    later = (len(times) - np.searchsorted(times, outcome.y)).astype(np.float64)
    return (
        criteria.Times(outcome.y, outcome.event.view(np.uint8), later),
        len(times),
        (2 * len(times) + 1).bit_length(),
    )
