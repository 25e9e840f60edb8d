"""Each variable's direction and size of effect, and the clusters among the selected ones.

These describe one variable at a time. They play no part in the selection.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.forest.ranks.encoding import encode
from rfselect.forest.ranks.midranks import ByClass, by_class, centred_midranks
from rfselect.forest.runtime.records import CATEGORICAL, Array, Columns
from rfselect.parts import Control
from rfselect.problem.outcome import Outcome
from rfselect.problem.problem import Problem
from rfselect.threads import Answer, column_chunks, ordered_map

CLUSTER_CORRELATION = 0.7
MOST_CLUSTERED = 5000
MOST_MEDIAN_COLUMNS = 30
_PRODUCTS_AT_ONCE = 128


def effect_columns(problem: Problem, columns: Columns, reference: str | None, control: Control) -> Arrays:
    classes, predictors = problem.outcome.classes, problem.predictors
    unordered = predictors.categorical[problem.columns]
    if classes:
        counted = _counted(problem, columns, control)
        effect, marked = _class_effects(counted, classes.index(reference or classes[0]))
    else:
        correlate = partial(_rank_correlations, outcome_ranks=_outcome_ranks(problem.outcome))
        effect = np.concatenate(_by_chunk(correlate, columns, control))
    effect[unordered] = np.nan
    signs = np.sign(np.nan_to_num(effect)).astype(np.int64)
    table: Arrays = {"effect": effect, "direction": np.array([None, "up", "down"], object)[signs]}
    if classes:
        table["marks"] = np.array([*classes, None], object)[np.where(signs != 0, marked, -1)]
    if 0 < len(classes) <= MOST_MEDIAN_COLUMNS:
        if problem.design.adjusts:
            plain = replace(problem.design, strata=0 * problem.design.strata, within_subjects=False)
            as_given = replace(problem, design=plain)
            counted = _counted(problem, encode(as_given, False, 0, control), control)
        labelled = unordered | np.isin(problem.columns, list(predictors.levels))
        halves = predictors.candidates.cells(problem.columns, problem.rows[counted.middles]) / 2
        medians = np.where((counted.sizes > 0) & ~labelled[:, None], halves[..., 0] + halves[..., 1], np.nan)
        table |= {f"median_{label}": own for label, own in zip(classes, medians.T, strict=True)}
    return table


def clusters(columns: Columns, selected: Ints) -> Floats:
    """Number the clusters of `selected`, which come most important first. NaN for a variable on its own.

    The most important variable not yet in a cluster leads the next one, and is joined by all that have a
    rank correlation of `CLUSTER_CORRELATION` or more with it, of either sign.
    """
    numbers, count = np.full(len(columns.ranks), np.nan), 0
    free = selected[columns.traits[selected] & CATEGORICAL == 0][:MOST_CLUSTERED]
    centred = centred_midranks(columns.ranks[free])
    norms = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    waiting = norms > 0
    for leader, products in enumerate(_row_products(centred)):
        if waiting[leader]:
            joins = waiting & (np.abs(products) >= CLUSTER_CORRELATION * norms * norms[leader])
            waiting &= ~joins
            if joins.sum() > 1:
                count += 1
                numbers[free[joins]] = count
    return numbers


def _row_products(rows: Floats) -> Iterator[Floats]:
    """The rows of `rows @ rows.T`, which as a whole could take hundreds of megabytes."""
    for start in range(0, len(rows), _PRODUCTS_AT_ONCE):
        yield from rows[start : start + _PRODUCTS_AT_ONCE] @ rows.T


def _outcome_ranks(outcome: Outcome) -> Floats:
    dense = np.unique(outcome.scores, return_inverse=True)[1] + 1
    centred: Floats = centred_midranks(dense.astype(np.min_scalar_type(len(dense) + 1))[None])[0]
    return centred


def _rank_correlations(ranks: Array, outcome_ranks: Floats) -> Floats:
    """Spearman's, over the samples in which the variable is known."""
    centred, outcome_squares = centred_midranks(ranks), (outcome_ranks**2).sum()
    if not ranks.all():
        known = ranks > 0
        sums, squares = (np.einsum("ij,j->i", known, powers) for powers in (outcome_ranks, outcome_ranks**2))
        outcome_squares = np.maximum(squares - sums**2 / np.maximum(known.sum(axis=1), 1), 0)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) * outcome_squares)
    return _ratio(np.einsum("ij,j->i", centred, outcome_ranks), spread)


def _by_chunk(describe: Callable[[Array], Answer], columns: Columns, control: Control) -> list[Answer]:
    answers = []
    chunks = [columns.ranks[chunk] for chunk in column_chunks(*columns.ranks.shape)]
    for answer in ordered_map(describe, chunks, control.threads):
        answers.append(answer)
        control.on_progress(1.0)
    return answers


def _counted(problem: Problem, columns: Columns, control: Control) -> ByClass:
    starts = np.append(0, np.cumsum(problem.outcome.class_sizes))
    chunks = _by_chunk(partial(by_class, starts=starts), columns, control)
    return ByClass(*map(np.concatenate, zip(*chunks, strict=True)))


def _class_effects(counted: ByClass, reference: int) -> tuple[Floats, Ints]:
    """The rank-biserial correlation of the class that stands out most from the rest, and that class.

    Of two classes it is the one that is not the reference.
    """
    sums, sizes = counted.rank_sums, counted.sizes
    pairs = sizes * (np.einsum("ij->i", sizes)[:, None] - sizes)
    marked = np.full(len(sums), 1 - reference)
    if sums.shape[1] > 2:
        marked = np.nan_to_num(_ratio(sums**2, pairs)).argmax(axis=1)
    own = np.arange(len(sums)), marked
    return _ratio(2 * sums[own], pairs[own]), marked


def _ratio(above: Floats, below: Array) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)
    return ratio
