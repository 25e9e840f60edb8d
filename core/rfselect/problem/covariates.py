"""Covariates as regression terms.

Both the variables and the outcome are regressed on the terms, so a false marker needs both fits to be wrong
in the same way.
"""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, LimitError, listing
from rfselect.problem.design import Design, in_mixed_block
from rfselect.problem.martingales import martingale_residuals
from rfselect.problem.outcome import Outcome
from rfselect.problem.projection import basis_of, residuals, within
from rfselect.problem.propensity import like_samples
from rfselect.spec import Analysis

MOST_TERMS = 200
_UNITS_PER_CURVE_TERM = 12
_CUTS, _MOST_FOUND_TERMS, _MOST_CANDIDATE_CELLS = 64, 6, 1 << 24


def lack_a_covariate(dataset: Dataset, spec: Analysis) -> Flags:
    """Filling in a missing covariate would leave these samples unadjusted, and so make false markers."""
    lacking = np.zeros(dataset.n_samples, bool)
    for name in spec.covariates:
        values = dataset.column(name, "covariates").values
        if np.isinf(values).any():
            raise InputError(f"The covariate {name!r} holds an infinite value.", "infinite_value")
        lacking |= np.isnan(values)
    return lacking


def outcome_rows(outcome: Outcome) -> Floats:
    """The outcome as numbers to regress: a flag for each class but the first, or one score."""
    if outcome.classes:
        return np.array(outcome.y == np.arange(1, len(outcome.classes))[:, None], np.float64)
    scaled: Floats = outcome.scores[None] / (np.abs(outcome.scores).max() or 1)
    return scaled


def with_covariates(design: Design, dataset: Dataset, spec: Analysis, rows: Ints, outcome: Outcome) -> Design:
    if not spec.covariates:
        return design
    straight, ranked = _straight_terms(dataset, spec, rows)
    room = design.n_units // _UNITS_PER_CURVE_TERM - len(straight)
    bends = max(0, min(room // max(1, len(ranked)), max(2, round(design.n_units ** (1 / 3)) - 2)))
    terms = np.vstack([straight, *(_spline(ranks, bends) for ranks in ranked)])
    targets = basis_of(outcome_rows(outcome), design.blocks)
    basis = basis_of(terms, design.blocks)
    found = _terms_that_the_outcome_needs(straight, ranked, targets, basis, design)
    basis = np.vstack([basis, basis_of(found, design.blocks, basis)])
    if design.n_units - design.blocks.max() - len(basis) - len(targets) < 2:
        raise InputError(
            f"Adjusting for {listing(spec.covariates)} takes {len(basis):,} terms, which leaves nothing of "
            f"{design.n_units:,} samples to test with. Use fewer covariates, or ones with fewer levels.",
            "too_many_covariates",
        )
    blocks = design.blocks
    if not design.within_subjects:
        columns = [dataset.column(name).values[rows] for name in sorted(set(spec.covariates))]
        blocks = like_samples(columns, targets, basis, design, outcome.task == "regression")
    unexplained = residuals(within(targets, blocks), basis_of(basis, blocks))
    if not in_mixed_block(blocks, outcome.labels).any() or (unexplained**2).sum() < 1e-9:
        raise InputError(
            f"The outcome follows exactly from {listing(spec.covariates)}, so no variable can add to that. "
            "Leave out the covariate that decides it.",
            "confounded_covariates",
        )
    if outcome.task == "survival":
        design = replace(design, martingales=martingale_residuals(outcome, basis, design.blocks))
    return replace(design, blocks=blocks, terms=np.vstack([terms, found]))


def _straight_terms(dataset: Dataset, spec: Analysis, rows: Ints) -> tuple[Floats, list[Floats]]:
    """A term per number and per level but the first, and the ranks (0 to 1) of numbers that can curve."""
    terms, ranked = list[Floats](), list[Floats]()
    for name in sorted(set(spec.covariates)):
        column = dataset.column(name, "covariates")
        distinct, codes, counts = np.unique(column.values[rows], return_inverse=True, return_counts=True)
        is_category = column.levels is not None or name in spec.categorical
        if len(terms) + (len(distinct) - 1 if is_category else 1) > MOST_TERMS:
            raise LimitError(
                f"Covariates may take {MOST_TERMS} terms, one for each number or level, and {name!r} goes "
                "past that. Name a column of batches in strata, and one of subjects in groups.",
                "too_many_covariates",
            )
        if is_category:
            terms += [np.array(codes == code, np.float64) for code in range(1, len(distinct))]
            continue
        values = column.values[rows] / max(np.abs(distinct).max(), 1e-300)
        terms.append((values - values.mean()) / (values.std() or 1))
        if len(distinct) > 2:
            ranked.append(((np.cumsum(counts) - counts / 2) / len(rows))[codes])
    return np.array(terms).reshape(-1, len(rows)), ranked


def _spline(ranks: Floats, count: int) -> Floats:
    """`count` terms of a natural cubic spline with evenly spaced knots."""
    knots = np.linspace(0, 1, count + 1)[:-1, None]
    cubes = np.maximum(ranks - knots, 0) ** 3 / (1 - knots)
    return np.vstack([ranks, cubes[:-1] - cubes[-1:]])[:count]


def _terms_that_the_outcome_needs(
    straight: Floats, ranked: list[Floats], targets: Floats, basis: Floats, design: Design
) -> Floats:
    """Forward selection among thresholds and products of covariates, which smooth curves cannot follow."""
    samples = straight.shape[1]
    most = max(1, _MOST_CANDIDATE_CELLS // samples // 2)
    cuts = np.linspace(0, 1, min(_CUTS, most // max(1, len(ranked))) + 2)[1:-1]
    steps = [1.0 * (ranks > cut) for ranks in ranked for cut in cuts]
    pairs = zip(range(most), combinations(straight, 2), strict=False)
    candidates = np.array([*steps, *(first * second for _, (first, second) in pairs)]).reshape(-1, samples)
    left, unexplained = residuals(within(candidates, design.blocks), basis), residuals(targets, basis)
    freedom, chosen = design.n_units - design.blocks.max() - len(basis) - 2, list[int]()
    while len(candidates) and len(chosen) < min(_MOST_FOUND_TERMS, freedom // _UNITS_PER_CURVE_TERM):
        squares = np.maximum((left**2).sum(axis=1), 1e-6)
        shares = (left @ unexplained.T) ** 2 / squares[:, None] / ((unexplained**2).sum(axis=1) + 1e-12)
        best = int(shares.max(axis=1).argmax())
        if freedom * shares[best].max() < 2 * math.log(shares.size) + 2:
            break
        chosen.append(best)
        direction = left[[best]] / math.sqrt(squares[best])
        left, unexplained = residuals(left, direction), residuals(unexplained, direction)
    found: Floats = candidates[chosen]
    return found
