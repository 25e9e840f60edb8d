"""Growing a forest batch by batch and keeping only sums, so that memory does not grow with the trees."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints, spaced
from rfselect.forest.blocks import narrowed
from rfselect.forest.cost import MOST_COLUMNS_REMEMBERED
from rfselect.forest.growing.grower import Grower, bagging_for
from rfselect.forest.importance.conditioning import Conditioning, log_p_values_against, new_testing
from rfselect.forest.importance.losses import new_loss
from rfselect.forest.importance.permuting import add_permutation_losses, new_permuting
from rfselect.forest.importance.routing import add_votes
from rfselect.forest.ranks import shadows
from rfselect.forest.ranks.encoding import dense_ranks, encode
from rfselect.forest.ranks.midranks import entropies
from rfselect.forest.request import FEWEST_RIVALS, Request, add_sums
from rfselect.forest.runtime.records import CATEGORICAL, Array, Columns, Trees
from rfselect.forest.settings import mtry_for, pools_for
from rfselect.forest.simd.memory import scratch
from rfselect.parts import Control
from rfselect.problem.problem import Problem
from rfselect.spec import Forest
from rfselect.threads import awaited, column_chunks, ordered_map

_BATCH_SECONDS = 0.004
_BATCH_SECONDS_PER_COLUMN = 5e-8
"""Each batch clears and adds a number per column, which must stay a small share of its work."""
_SLOW_TREE_SECONDS = 0.01
_MOST_SAMPLES_CORRELATED = 2000
_MOST_BYTES_SHADOWED = 8 << 20
"""Stored shadows are quicker to read, until they push the ranks out of the CPU's caches."""
_NULL_OUTCOME, _SHADOWS, _CORRECTION, _HALVES, _TREES = range(5)


class Engine:
    """Grows the forests of one analysis."""

    def __init__(
        self,
        problem: Problem,
        forest: Forest,
        seed: int,
        threshold: float | None,
        predicts: bool,
        control: Control,
        in_blocks: bool = False,
    ) -> None:
        """`threshold` is conditional importance's. `predicts` says if any forest meets unseen samples.

        `in_blocks`, a forest that keeps only some predictors has only those ranked.
        """
        self.problem, self.forest, self.seed = problem, forest, seed
        self.log_alpha = math.log1p(-(threshold or 0.0))
        self._with_values, self._control = predicts or forest.kind == "cforest", control
        self._block: tuple[Ints, Columns] | None = None
        self._shuffled: tuple[tuple[int, ...], Array] | None = None
        self.held = None if in_blocks else self.columns
        """All predictors' ranks, unless they are too large to hold."""

    @cached_property
    def columns(self) -> Columns:
        return encode(self.problem, self._with_values, self.seed, self._control)

    def ranks_of(self, positions: Ints, control: Control) -> Array:
        """For correlations. Where the ranks are not held, these are among a few thousand of the samples."""
        if self.held is not None:
            return self.held.ranks[positions]
        samples = spaced(self.problem.n, _MOST_SAMPLES_CORRELATED)
        ranks = np.empty((len(positions), len(samples)))
        for chunk in column_chunks(len(positions), self.problem.n):
            own = encode(narrowed(self.problem, positions[chunk]), False, self.seed, control)
            ranks[chunk] = own.ranks[:, samples]
        return dense_ranks(np.where(ranks > 0, ranks, np.nan))

    def sums(self, request: Request, trees: range, control: Control) -> Arrays:
        """What these trees of the forest add up to."""
        columns = self._columns_for(request, control)
        growers = self.growers(request, columns)
        remembered = len(columns.ranks) if len(columns.ranks) <= MOST_COLUMNS_REMEMBERED else 0
        conditional = request.importance == "conditional_permutation"
        known = np.zeros((remembered, remembered), np.uint8) if conditional else None

        def run_batch(numbers: range) -> Arrays:
            sums: Arrays = {}
            for grower in growers:
                add_sums(sums, self._batch_sums(request, grower, numbers, known))
            return sums

        seconds = max(_BATCH_SECONDS, _BATCH_SECONDS_PER_COLUMN * len(columns.traits))
        tree_seconds = request.tree_seconds(self.forest, self.problem)
        count = math.ceil(len(trees) * tree_seconds / seconds)
        # A number that common thread counts divide leaves no thread idle at the end.
        size = math.ceil(len(trees) / (count if count < 8 else count - count % 8))
        batches = [trees[start : start + size] for start in range(0, len(trees), size)]
        total: Arrays = {}
        answers = ordered_map(run_batch, batches, control.threads)
        # Slow trees grow off this thread, so that it can be interrupted. Leaving stops them, and then waits.
        with ExitStack() as leaving:
            leaving.callback(answers.close)
            waiter = (
                leaving.enter_context(ThreadPoolExecutor(1)) if tree_seconds > _SLOW_TREE_SECONDS else None
            )
            for grower in growers:
                leaving.callback(grower.stop.fill, 1)
            for done in range(len(batches)):
                check = partial(control.on_progress, done / len(batches))
                add_sums(total, awaited(waiter.submit(next, answers), check) if waiter else next(answers))
                control.on_progress((done + 1) / len(batches))
        if request.importance == "corrected_impurity":
            total["importance"] = np.subtract(*total["importance"].reshape(2, -1))
        if len(growers) > 1:
            total["importance"] /= len(growers)
        if request.describes and trees.start == 0:
            own = self._kept(request, control)
            total |= {"entropies": entropies(own.ranks), "traits": own.traits.copy()}
        return total

    def growers(self, request: Request, columns: Columns) -> list[Grower]:
        """One, or for hold-out importance one for each half of the subjects."""
        halves = [request.subjects]
        if request.importance == "holdout_permutation":
            order = np.random.default_rng(self._seed(request, _HALVES)).permutation(
                self.problem.design.n_subjects
            )
            order = order[np.argsort(pools_for(self.forest, self.problem)[order], kind="stable")]
            halves = [order[0::2], order[1::2]]
        mtry = mtry_for(self.forest, request.width(self.problem))
        return [
            Grower(
                self.forest, self.problem, columns, bagging_for(self.forest, self.problem, half), mtry,
                self._seed(request, _TREES + index), request.importance == "smoothed_impurity",
                request.predicts,
            )
            for index, half in enumerate(halves)
        ]  # fmt: skip

    def associated(self, column: int, others: Ints) -> Ints:
        """Those of `others` that conditional importance conditions `column` on, the most associated first."""
        log_p = np.empty(len(others))
        log_p_values_against(self.columns, column, others, new_testing(self.problem.n), log_p)
        order = np.argsort(log_p, kind="stable")
        associated: Ints = others[order[(log_p[order] < self.log_alpha) & (others[order] != column)]]
        return associated

    @cached_property
    def _exchange(self) -> shadows.Exchange:
        return shadows.exchange_of(self.problem.design)

    def _seed(self, request: Request, purpose: int) -> np.uint64:
        sequence = np.random.SeedSequence(self.seed, spawn_key=(*request.stream, purpose))
        return np.uint64(sequence.generate_state(1, np.uint64)[0])

    def _kept(self, request: Request, control: Control) -> Columns:
        if request.kept is None:
            return self.columns
        if self.held is not None:
            return shadows.subset(self.held, request.kept)
        if self._block is None or not np.array_equal(self._block[0], request.kept):
            self._block = None  # so that two are never held
            block = narrowed(self.problem, request.kept)
            with_values = request.predicts or self.forest.kind == "cforest"
            self._block = request.kept, encode(block, with_values, self.seed, control.span(0, 0))
        return self._block[1]

    def _columns_for(self, request: Request, control: Control) -> Columns:
        columns, threads = self._kept(request, control), control.threads
        if request.null_outcome:
            columns = shadows.permuted(columns, self._exchange, self._seed(request, _NULL_OUTCOME), threads)
        if request.rivals:
            columns = self._with_rivals(columns, request, threads)
        only_grows = not (request.predicts or self.forest.kind == "cforest")
        if request.importance == "corrected_impurity":
            columns = self._paired(columns, self._seed(request, _CORRECTION), only_grows, threads)
        return columns._replace(values=columns.values[:0]) if only_grows else columns

    def _with_rivals(self, columns: Columns, request: Request, threads: int) -> Columns:
        """Copies of a forest shuffle each column once, and then permute those shadows all together.

        That gives each forest the shadows' usual distribution, at a fraction of the cost. It would not with
        replicates, since units of unequal size lose samples in every shuffle.
        """
        exchange, seed, design = self._exchange, self._seed(request, _SHADOWS), self.problem.design
        if not request.is_copy or design.n_units < self.problem.n:
            return shadows.with_shadows(columns, exchange, seed, threads, FEWEST_RIVALS)
        family = replace(request, stream=request.stream[:-1])
        if self._shuffled is None or self._shuffled[0] != family.stream:
            self._shuffled = None  # so that two are never held
            own = shadows.shuffled(columns, exchange, self._seed(family, _SHADOWS), threads, FEWEST_RIVALS)
            self._shuffled = family.stream, own
        return shadows.with_permuted(columns, self._shuffled[1], exchange, seed, threads)

    def _paired(self, columns: Columns, seed: np.uint64, only_grows: bool, threads: int) -> Columns:
        """The columns and their shadows under one permutation."""
        large = columns.ranks.nbytes > _MOST_BYTES_SHADOWED
        if large and only_grows and not (columns.traits & CATEGORICAL).any():
            return shadows.with_unstored_shadows(columns, self._exchange, seed)
        return shadows.with_permuted(columns, columns.ranks, self._exchange, seed, threads)

    def _batch_sums(self, request: Request, grower: Grower, numbers: range, known: Array | None) -> Arrays:
        trees, gains = grower.grow(numbers)
        sums: Arrays = {}
        if grower.stop[0]:
            return sums
        if request.importance == "holdout_permutation":
            trees.drawn[:, np.isin(grower.bagging.subject_of, grower.bagging.members)] = 1
        if request.permutes:
            sums["importance"], squares = self._permutation_losses(grower, trees, numbers.start, known)
            sums |= {"squares": squares} if request.importance == "scaled_permutation" else {}
            sums |= {} if known is None or request.null_outcome else {"gains": gains}
        elif request.importance is not None:
            sums["importance"] = gains
        if request.votes:
            samples, classes = self.problem.n, len(self.problem.outcome.classes)
            sums["votes"] = np.zeros((samples, classes or 2))
            routed = scratch(samples, np.uint32), scratch(samples)
            add_votes(grower.columns.ranks, trees, classes > 0, *routed, sums["votes"])
        return sums

    def _permutation_losses(
        self, grower: Grower, trees: Trees, first_tree: int, known: Array | None
    ) -> Floats:
        width, samples = grower.columns.ranks.shape
        most_nodes = int(np.diff(trees.roots).max())
        work = new_permuting(width, samples, most_nodes, grower.stop)
        conditioning = None
        if known is not None:
            marks = np.empty((min(width, most_nodes // 2 + 1), samples), np.int64)
            conditioning = Conditioning(
                self.log_alpha, known, marks, np.empty(samples, np.int64), new_testing(samples)
            )
        totals, loss = np.zeros((2, width)), new_loss(self.problem.outcome, bool(self.forest.balance))
        add_permutation_losses(
            grower.columns, trees, loss, conditioning, grower.seed, first_tree, work, totals
        )
        return totals
