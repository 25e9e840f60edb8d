"""Choosing variables whose effects add up: forward selection under a ridge penalty."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Flags, Floats, Ints
from rfselect.panels.cohort import Cohort
from rfselect.panels.linear import terms_of

ALIKE = 0.9
"""A variable that correlates more than this with a member is no candidate."""
_MOST_DEVIATIONS = 3.0


class Forward:
    def __init__(self, cohort: Cohort, nuisance: Floats) -> None:
        """`nuisance` has a row for each term of the covariates."""
        terms, centred = terms_of(cohort.values, cohort.categorical)
        spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / cohort.n)
        centred /= np.where(spread > 0, spread, 1)[:, None]
        self._terms = centred.astype(np.float32)
        np.clip(self._terms, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=self._terms)
        self._owners, self._cohort, self._nuisance = terms.variable, cohort, nuisance
        outcome = cohort.outcome
        self._targets = 1.0 * (np.arange(len(outcome.classes))[:, None] == outcome.y)
        if not outcome.classes:
            self._targets = ((outcome.scores - outcome.scores.mean()) / (outcome.scores.std() or 1))[None]

    def choose(self, size: int, training: Flags, penalties: Sequence[float]) -> list[Ints]:
        """For each penalty, up to `size` variables in the order of their entry, from the samples flagged.

        A penalty is in samples. Under a heavy one, a member accounts for little of what it correlates with,
        so others that measure the same thing still enter and average its noise out.
        """
        terms, targets = self._beyond_nuisance(np.flatnonzero(training))
        lengths = np.sqrt(np.einsum("ij,ij->i", terms, terms))
        varies = lengths > 1e-3
        terms /= np.where(varies, lengths, np.inf)[:, None]
        targets /= np.maximum(np.linalg.norm(targets, axis=1), 1e-9)[:, None]
        units, fit = len(np.unique(self._cohort.design.units[training])), targets @ terms.T
        correlations = cache(lambda term: terms @ terms[term])
        return [self._path(size, fit, correlations, varies.copy(), each / units) for each in penalties]

    def _path(
        self, size: int, fit: Floats, correlations: Callable[[int], Floats], candidates: Flags, ridge: float
    ) -> Ints:
        """A Cholesky factor of the members' penalised Gram matrix grows by a row with each term."""
        left, factor = (
            np.full(len(candidates), 1 + ridge, np.float32),
            np.empty((0, len(candidates)), np.float32),
        )
        members: list[int] = []
        while len(members) < size and candidates.any():
            members.append(self._owners[np.argmax(np.where(candidates, (fit * fit).sum(axis=0) / left, -1))])
            own = range(*np.searchsorted(self._owners, [members[-1], members[-1] + 1]))
            candidates[own] = False
            for term in own:
                candidates &= np.abs(correlations(term)) <= ALIKE
                row = (correlations(term) - factor[:, term] @ factor) / np.sqrt(left[term])
                fit = fit - fit[:, [term]] / np.sqrt(left[term]) * row
                left, factor = np.maximum(left - row * row, 1e-6), np.vstack([factor, row])
        return np.array(members or [0], np.int64)

    def _beyond_nuisance(self, rows: Ints) -> tuple[Floats, Floats]:
        """The terms and targets less their blocks' means and the covariates. Replicates share one weight."""
        design = self._cohort.design
        weight = 1 / np.bincount(design.units)[design.units[rows]]
        blocks = np.unique(
            (design.blocks if design.within_subjects else design.strata)[rows], return_inverse=True
        )[1]
        order, sizes = np.argsort(blocks, kind="stable"), np.bincount(blocks)
        rows, weight = rows[order], weight[order].astype(np.float32)
        starts = np.cumsum(sizes) - sizes

        def centred(values: NDArray[Any]) -> NDArray[Any]:
            own = values.take(rows, axis=1).astype(np.float32, copy=False)
            if len(sizes) == 1:
                own -= (own @ weight / weight.sum())[:, None]
            else:
                means = np.add.reduceat(own * weight, starts, axis=1) / np.add.reduceat(weight, starts)
                own -= np.repeat(means, sizes, axis=1)
            return own if weight.min() == 1 else own * np.sqrt(weight)

        terms, targets = centred(self._terms), centred(self._targets)
        if len(self._nuisance):
            _, strengths, basis = np.linalg.svd(centred(self._nuisance), full_matrices=False)
            basis = basis[strengths > 1e-4 * strengths[0]]
            terms -= terms @ basis.T @ basis
            targets -= targets @ basis.T @ basis
        return terms, targets
