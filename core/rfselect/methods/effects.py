"""Each variable's direction and size of effect, and the clusters among the selected ones.

These describe one variable at a time. They play no part in the selection.
"""

from collections.abc import Iterator

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints
from rfselect.forest.engine import Engine
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.forest.ranks.midranks import ByRun, by_run, centred_midranks
from rfselect.forest.runtime.records import Columns
from rfselect.looks.contrasts import LEFT_BY_A_WEAK_FIT, Reading, rank_share_left, read_units
from rfselect.looks.units import Units, units_of
from rfselect.methods import effect_sizes
from rfselect.methods.effect_sizes import Interval
from rfselect.parts import Control
from rfselect.problem.display import Display
from rfselect.threads import column_chunks, ordered_map

CLUSTER_CORRELATION = 0.7
MOST_CLUSTERED = 5000
MOST_MEDIAN_COLUMNS = 30
_PRODUCTS_AT_ONCE = 128
_SAMPLES_OF_TALL_DATA = 512


def effect_columns(display: Display, columns: Columns | None, seed: int, control: Control) -> Arrays:
    """Measured on the units and within the blocks that the direct looks compare, whatever the method."""
    problem = display.problem
    units, order = units_of(problem, seed), np.argsort(problem.columns)

    @np.errstate(over="ignore", invalid="ignore")
    def describe(chunk: slice) -> Arrays:
        positions = order[chunk]
        reading = read_units(problem, columns, units, positions)
        ranks, levelled = reading.ranks, None
        if len(problem.design.terms):
            levelled = display.levelled(problem.read(positions), positions)
            # A weak fit would only break ties, such as the zeros of a rare species.
            fitted = rank_share_left(ranks, units) < LEFT_BY_A_WEAK_FIT
            ranks[fitted] = dense_ranks(units.averaged(levelled[fitted]).round(9))
        if problem.outcome.classes:
            return _class_effects(display, units, Reading(reading.values, ranks), levelled, positions)
        found: Arrays = {"effect": effect_sizes.rank_correlation(ranks, units)}
        if problem.outcome.task == "survival":
            values = display.logged(reading.values, positions)
            found |= _named("hazard_ratio", effect_sizes.hazard_ratio(values, reading.ranks, units))
        return found

    # Neighbours in the file are cheapest to read. Tall data take larger chunks, since each has a fixed cost.
    table: Arrays = {}
    chunks = column_chunks(problem.p, max(min(problem.n, _SAMPLES_OF_TALL_DATA), problem.n // 4))
    for chunk, found in zip(chunks, ordered_map(describe, chunks, control.threads), strict=True):
        table = table or {name: np.empty(problem.p) for name in found}
        for name, values in found.items():
            table[name][order[chunk]] = np.where(np.isinf(values), np.nan, values)
        control.on_progress(1.0)
    for values in table.values():
        values[problem.predictors.categorical[problem.columns]] = np.nan
    signs = np.sign(np.nan_to_num(effect := table.pop("effect"))).astype(np.int64)
    leading: Arrays = {"effect": effect, "direction": np.array([None, "up", "down"], object)[signs]}
    if problem.outcome.classes:
        marked = np.where(signs != 0, table.pop("marks"), -1).astype(np.int64)
        leading["marks"] = np.array([*problem.outcome.classes, None], object)[marked]
    return leading | table


def _named(name: str, interval: Interval) -> Arrays:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval, strict=True))


def _class_effects(
    display: Display, units: Units, reading: Reading, levelled: Floats | None, positions: Ints
) -> Arrays:
    problem, classes = display.problem, display.problem.outcome.classes
    counted, medians = None, {}
    if len(classes) <= MOST_MEDIAN_COLUMNS:
        as_read = not display.adjusts and units.n == problem.n
        values = reading.values if as_read else _shown(display, levelled, positions)
        starts = np.append(0, np.cumsum(problem.outcome.class_sizes))
        by_class = by_run(reading.ranks if as_read else dense_ranks(values), starts, True)
        counted, medians = by_class if as_read else None, _medians(display, values, by_class, positions)
    reference = classes.index((problem.spec.classes or classes)[0])
    auc, marked = effect_sizes.auc(reading.ranks, units, reference, counted)
    found: Arrays = {"effect": 2 * auc.value - 1, "marks": marked, **medians}
    change = effect_sizes.difference(display.logged(reading.values, positions), marked, units)
    are_ratios = display.amounts.any()
    applies = display.amounts[positions] if are_ratios else ~display.labelled[positions]
    change = Interval(*(np.where(applies, part, np.nan) for part in change))
    found |= _named("log2_fold_change" if are_ratios or display.are_log2 else "difference", change)
    found |= _named("auc", auc)
    if are_ratios and len(classes) <= MOST_MEDIAN_COLUMNS:
        sizes, seen = problem.outcome.class_sizes, problem.preparation.unscaled.read(positions) > 0
        shares = np.add.reduceat(seen, np.cumsum(sizes) - sizes, axis=1, dtype=np.int64) / sizes
        found |= {
            f"prevalence_{label}": np.where(applies, own, np.nan)
            for label, own in zip(classes, shares.T, strict=True)
        }
    return found


def _shown(display: Display, levelled: Floats | None, positions: Ints) -> Floats:
    if levelled is None:
        return display.adjusted(display.problem.read(positions), positions)
    return display.unscaled(levelled, positions)


def _medians(display: Display, values: Floats, counted: ByRun, positions: Ints) -> Arrays:
    """Of the samples, as the plots show them."""
    halves = values[np.arange(len(values))[:, None, None], counted.middles] / 2
    medians = np.where((counted.sizes > 0) & ~display.labelled[positions, None], halves.sum(axis=2), np.nan)
    return {
        f"median_{label}": own for label, own in zip(display.problem.outcome.classes, medians.T, strict=True)
    }


def clusters(engine: Engine, selected: Ints, control: Control) -> Floats:
    """Number the clusters of `selected`, which come most important first. NaN for a variable on its own.

    The most important variable not yet in a cluster leads the next one, and is joined by all that have a
    rank correlation of `CLUSTER_CORRELATION` or more with it, of either sign.
    """
    problem = engine.problem
    numbers, count = np.full(problem.p, np.nan), 0
    free = selected[~problem.predictors.many_levels[problem.columns[selected]]][:MOST_CLUSTERED]
    centred = centred_midranks(engine.ranks_of(free, control.span(1, 1)))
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
