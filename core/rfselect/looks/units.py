"""The independent units that the looks compare, and the blocks within which they can trade places.

Planning uses this, so only centring needs the compiler.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome
from rfselect.problem.problem import Problem
from rfselect.problem.projection import basis_of
from rfselect.problem.thinning import shares_to_keep


class Cells(NamedTuple):
    """A unit's samples in one stratum, where units span strata."""

    starts: Ints
    """Each cell's range of the units' samples."""
    unit_starts: Ints
    """Each unit's range of cells."""
    strata: Ints


@dataclass(frozen=True, eq=False)
class Units:
    """A unit is a sample, or a subject's replicates. Blocks with a single outcome are left out."""

    samples: Ints
    """Positions among the problem's samples, unit after unit and block after block."""
    starts: Ints
    """Each unit's range of `samples`."""
    block_starts: Ints
    """Each block's range of units."""
    outcome: Outcome
    cells: Cells | None = None
    sample_terms: Floats | None = None
    martingales: Floats | None = None
    """Both are the design's, by sample of the problem."""

    @property
    def n(self) -> int:
        return len(self.starts) - 1

    @property
    def n_blocks(self) -> int:
        return len(self.block_starts) - 1

    @cached_property
    def blocks(self) -> Ints:
        return np.repeat(np.arange(self.n_blocks), np.diff(self.block_starts))

    @cached_property
    def terms(self) -> Floats:
        """Orthonormal rows for the covariates and hidden factors."""
        if self.sample_terms is None or len(self.sample_terms) == 0:
            return np.empty((0, self.n))
        return basis_of(self.averaged(self.sample_terms), self.blocks)

    @property
    def freedom(self) -> int:
        """The degrees of freedom of a column once the blocks and the terms are fitted."""
        return self.n - self.n_blocks - len(self.terms)

    @property
    def residual_freedom(self) -> int:
        """What is left of them to measure noise, once the outcome is fitted."""
        return self.freedom - max(1, len(np.unique(self.outcome.y)) - 1 if self.outcome.classes else 1)

    @cached_property
    def scores(self) -> Floats:
        """The outcome as one number. Risk sets are those of a block, as in a stratified log-rank test."""
        if self.martingales is not None:
            return self.martingales[self.samples[self.starts[:-1]]]
        return np.concatenate([self.outcome.of(block).scores for block in self.each_block])

    @cached_property
    def each_block(self) -> list[Ints]:
        return np.split(np.arange(self.n), self.block_starts[1:-1])

    @cached_property
    def least_p_value(self) -> float:
        """The share of the permutations that give the outcome again, or its mirror image."""
        labels = self.outcome.labels
        cells, counts = np.unique(self.blocks * self.n * 2 + labels, return_counts=True)
        log_share = _log_factorials(counts) - _log_factorials(np.diff(self.block_starts))
        if self.outcome.classes:
            # Classes that have the same size in every block can swap names.
            sizes = np.zeros((labels.max() + 1, self.n_blocks), np.int32)
            sizes[cells % (self.n * 2), cells // (self.n * 2)] = counts
            log_share += _log_factorials(np.unique(sizes, axis=0, return_counts=True)[1])
        else:
            log_share += math.log(2)
        return math.exp(min(log_share, 0.0))

    def averaged(self, values: Floats) -> Floats:
        """From a value per sample of the problem to each unit's mean of those that are known."""
        values = values[:, self.samples]
        if self.cells:
            return _over_strata(values, self.cells)
        return values if len(self.samples) == self.n else _known_means(values, self.starts)

    def centred(self, values: Floats) -> Floats:
        """Each row less its mean in each block, and its fit on the terms. Missing values stay missing."""
        centred = less_means(values, self.block_starts)
        if len(self.terms):
            slopes = centred @ self.terms.T
            gaps = np.isnan(slopes[:, 0])
            slopes[gaps] = np.nan_to_num(centred[gaps]) @ self.terms.T
            centred -= slopes @ self.terms
        return centred


def units_of(problem: Problem, seed: int) -> Units:
    design, labels = problem.design, problem.outcome.labels
    example = np.empty(design.blocks.max() + 1, np.int64)
    example[design.blocks] = labels
    informative = np.bincount(design.blocks, labels != example[design.blocks]) > 0
    replicated = design.n_units < problem.n
    turn = np.random.default_rng(seed).permutation(problem.n) if replicated else np.arange(problem.n)
    samples = np.lexsort((turn, design.strata, design.units, labels, design.blocks))
    samples = samples[informative[design.blocks[samples]]]

    def made_of(samples: Ints) -> Units:
        starts = _run_starts(design.units[samples])
        first = samples[starts[:-1]]
        cells = None
        if design.spans_strata:
            bounds = np.union1d(starts, _run_starts(design.strata[samples]))
            cells = Cells(bounds, np.searchsorted(bounds, starts), design.strata[samples[bounds[:-1]]])
        return Units(
            samples,
            starts,
            _run_starts(design.blocks[first]),
            problem.outcome.of(first),
            cells,
            design.terms,
            design.martingales,
        )

    units = made_of(samples)
    return made_of(_evened(units, design)) if replicated else units


def less_means(values: Floats, starts: Ints) -> Floats:
    """Each row less the mean of its known values in each range."""
    from rfselect.looks.kernels import write_centred

    centred = np.empty(values.shape)
    write_centred(np.ascontiguousarray(values, np.float64), starts, np.ones(values.shape[1]), centred)
    return centred


def is_continuous(distinct: Ints, known: Ints) -> Flags:
    """From the counts of a column's different values and of its known ones."""
    continuous: Flags = distinct >= np.maximum(4, np.minimum(0.75 * known, known // 2 + 25))
    return continuous


def _evened(units: Units, design: Design) -> Ints:
    """The samples to keep, so that the number of replicates does not follow the outcome.

    A mean of more replicates is less noisy, which would pass for a difference between the outcomes.
    """
    starts = units.cells.starts if units.cells else units.starts
    sizes, first = np.diff(starts), units.samples[starts[:-1]]
    owners = np.searchsorted(units.starts, starts[:-1], "right") - 1
    kinds, kept = design.strata[first] * design.spans_strata, sizes.copy()
    for own in np.split(np.argsort(kinds, kind="stable"), np.cumsum(np.bincount(kinds))[:-1]):
        if len(own) and np.ptp(sizes[own]):
            outcome, blocks = units.outcome.of(owners[own]), units.blocks[owners[own]]
            kept[own] = np.maximum(np.rint(sizes[own] * shares_to_keep(sizes[own] / 1, outcome, blocks)), 1)
    place = np.arange(len(units.samples)) - np.repeat(starts[:-1], sizes)
    samples: Ints = units.samples[place < np.repeat(kept, sizes)]
    return samples


def _over_strata(values: Floats, cells: Cells) -> Floats:
    """Each unit's mean of its cells' departures from their strata, about the column's own level.

    A stratum weighs the same in every unit, by its share of all samples, so a unit's make-up plays no part.
    """
    means, order = _known_means(values, cells.starts), np.argsort(cells.strata, kind="stable")
    strata = np.unique(cells.strata, return_inverse=True)[1]
    levels = _known_means(means[:, order], _run_starts(strata[order]))
    sizes = np.bincount(strata, np.diff(cells.starts))
    weights = sizes[strata] * ~np.isnan(means)
    terms = np.nan_to_num(means - levels[:, strata]) * weights
    sums, totals = (np.add.reduceat(each, cells.unit_starts[:-1], axis=1) for each in (terms, weights))
    level = (np.nan_to_num(levels) * sizes).sum(axis=1, keepdims=True) / sizes.sum()
    averaged: Floats = level + sums / np.where(totals > 0, totals, np.nan)
    return averaged


def _run_starts(codes: Ints) -> Ints:
    return np.flatnonzero(np.diff(codes, prepend=-1, append=-1))


def _log_factorials(counts: Ints) -> float:
    return math.fsum(math.lgamma(count + 1) for count in counts[counts > 1].tolist())


def _known_means(values: Floats, starts: Ints) -> Floats:
    means: Floats = np.add.reduceat(values, starts[:-1], axis=1) / np.diff(starts)
    incomplete = np.isnan(means).any(axis=1)
    if incomplete.any():
        known = ~np.isnan(values[incomplete])
        sums = np.add.reduceat(np.where(known, values[incomplete], 0), starts[:-1], axis=1)
        counts = np.add.reduceat(known, starts[:-1], axis=1, dtype=np.int64)
        means[incomplete] = sums / np.where(counts > 0, counts, np.nan)
    return means
