"""Each variable's direction and size of effect, and the clusters among the selected ones.

These describe one variable at a time. They play no part in the selection.
"""

import numpy as np

from rfselect.arrays import Arrays
from rfselect.data.dataset import Floats, Ints
from rfselect.forest.midranks import centred_midranks
from rfselect.forest.records import CATEGORICAL, Array, Columns
from rfselect.parts import Control
from rfselect.problem.outcome import Outcome
from rfselect.problem.problem import Problem
from rfselect.threads import column_chunks, ordered_map

CLUSTER_CORRELATION = 0.7
MOST_CLUSTERED = 5000
MOST_MEDIAN_COLUMNS = 30


def effect_columns(problem: Problem, columns: Columns, reference: str | None, control: Control) -> Arrays:
    outcome, classes = problem.outcome, problem.outcome.classes
    effect, marked = np.empty(problem.p), np.zeros(problem.p, np.int64)
    medians = np.empty((len(classes) if len(classes) <= MOST_MEDIAN_COLUMNS else 0, problem.p))
    order = np.argsort(problem.columns)
    starts = np.flatnonzero(np.diff(outcome.y, prepend=-1))
    outcome_ranks = _outcome_ranks(outcome)

    def describe(chunk: slice) -> None:
        positions = order[chunk]
        ranks = columns.ranks[positions]
        if not classes:
            effect[positions] = _rank_correlations(ranks, outcome_ranks)
            return
        effect[positions], marked[positions] = _class_effects(
            ranks, starts, classes.index(reference or classes[0])
        )
        if len(medians):
            medians[:, positions] = [
                _medians(own) for own in np.split(problem.read(positions), starts[1:], axis=1)
            ]

    for _ in ordered_map(describe, column_chunks(problem.p, problem.n), control.threads):
        control.on_progress(1.0)
    unordered = columns.traits & CATEGORICAL > 0
    effect[unordered] = medians[:, unordered] = np.nan
    signs = np.sign(np.nan_to_num(effect)).astype(np.int64)
    table: Arrays = {"effect": effect, "direction": np.array([None, "up", "down"], object)[signs]}
    if classes:
        table["marks"] = np.array([*classes, None], object)[np.where(signs != 0, marked, -1)]
    return table | {f"median_{label}": own for label, own in zip(classes, medians, strict=False)}


def clusters(columns: Columns, selected: Ints) -> Floats:
    """Number the clusters of `selected`, which come most important first. NaN for a variable on its own.

    The most important variable not yet in a cluster leads the next one, and is joined by all that have a
    rank correlation of `CLUSTER_CORRELATION` or more with it, of either sign.
    """
    numbers, count = np.full(len(columns.ranks), np.nan), 0
    free = selected[columns.traits[selected] & CATEGORICAL == 0][:MOST_CLUSTERED]
    centred = centred_midranks(columns.ranks[free])
    products = centred @ centred.T
    norms, waiting = np.sqrt(products.diagonal()), products.diagonal() > 0
    for leader in range(len(free)):
        if waiting[leader]:
            joins = waiting & (np.abs(products[leader]) >= CLUSTER_CORRELATION * norms * norms[leader])
            waiting &= ~joins
            if joins.sum() > 1:
                count += 1
                numbers[free[joins]] = count
    return numbers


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


def _class_effects(ranks: Array, starts: Ints, reference: int) -> tuple[Floats, Ints]:
    """The rank-biserial correlation of the class that stands out most from the rest, and that class.

    Of two classes it is the one that is not the reference.
    """
    sums = np.add.reduceat(centred_midranks(ranks), starts, axis=1)
    sizes = np.diff(starts, append=ranks.shape[1])[None]
    if not ranks.all():
        sizes = np.add.reduceat(ranks > 0, starts, axis=1, dtype=np.int64)
    pairs = sizes * (sizes.sum(axis=1, keepdims=True) - sizes)
    marked = np.full(len(ranks), 1 - reference)
    if len(starts) > 2:
        marked = np.nan_to_num(_ratio(sums**2, pairs)).argmax(axis=1)
    return _ratio(2 * sums, pairs)[np.arange(len(ranks)), marked], marked


def _medians(values: Floats) -> Floats:
    """`numpy.nanmedian` by row, ten times as fast."""
    ordered = np.sort(values, axis=1)
    known = values.shape[1] - (np.isnan(ordered).sum(axis=1) if np.isnan(ordered[:, -1]).any() else 0)
    rows = np.arange(len(values))
    middle: Floats = ordered[rows, (known - 1) // 2] / 2 + ordered[rows, known // 2] / 2
    return middle


def _ratio(above: Floats, below: Array) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)
    return ratio
