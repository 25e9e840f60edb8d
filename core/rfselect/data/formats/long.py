"""Long tables, as a LIMS exports them: one measurement a row."""

from collections.abc import Sequence

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.data.cells.categories import metadata_column
from rfselect.data.cells.lexicon import is_filled, is_text
from rfselect.data.cells.names import OUTCOME_NAME
from rfselect.data.context import Context, position_of, quoted
from rfselect.data.table.grid import Grid, check_size
from rfselect.data.table.margins import occupied, without_footer
from rfselect.data.table.oriented import Table
from rfselect.errors import InputError


def read_long(grid: Grid, context: Context) -> Table:
    context.notes.format = "long"
    sample, variable, value = (position_of(name, grid.header, "long") for name in context.options.long)
    context.notes.id_column = grid.header[sample]
    rows, columns = occupied(grid, context)
    rows = without_footer(grid, rows, columns, context)
    ids, sample_of = _numbered(grid, rows, sample)
    names, variable_of = _numbered(grid, rows, variable)
    check_size(len(ids), len(names), context)
    origin = np.full((len(ids), len(names)), -1)
    cells = np.full(origin.shape, np.nan)
    pairs, chosen, values = _one_per_pair(grid, rows, value, sample_of * len(names) + variable_of, context)
    origin.flat[pairs], cells.flat[pairs] = chosen, values

    def spell(wanted: Ints) -> Sequence[Sequence[str]]:
        written = grid.written(value)
        return [[written[row] if row >= 0 else "" for row in origin[:, column]] for column in wanted]

    table = Table(
        cells,
        grid.lexicon,
        np.arange(len(ids)),
        np.arange(len(names)),
        names,
        ids,
        spell,
        lambda row, column: grid.place(origin[row, column], value),
    )
    varying = []
    for column in np.setdiff1d(columns, [sample, variable, value]).tolist():
        name = grid.header[column]
        own, dissent = _row_per_sample(grid, rows, column, sample_of, len(ids))
        if not len(dissent):
            table.metadata[name or "unnamed"] = metadata_column(name, grid.written(column, own), context)
            continue
        varying.append(name)
        if OUTCOME_NAME.fullmatch(name) or 20 * len(dissent) < len(rows):
            context.notes.warn(
                "inconsistent_annotation",
                f"{grid.place(rows[dissent[0]], column)}: {quoted(name)} differs from another row of sample "
                f"{quoted(ids[sample_of[dissent[0]]])}, so the column is left out.",
            )
    context.notes.drop("columns", varying, "differs between the rows of a sample")
    return table


def _numbered(grid: Grid, rows: Ints, column: int) -> tuple[list[str], Ints]:
    """A column's names in order of appearance, and each row's position among them."""
    written = grid.written(column, rows)
    positions = {name: position for position, name in enumerate(dict.fromkeys(written))}
    if "" in positions:
        place = grid.place(rows[written.index("")], column)
        raise InputError(f"{place}: {quoted(grid.header[column])} is empty. Fill it in.", "missing_id")
    return list(positions), np.fromiter(map(positions.__getitem__, written), np.int64, len(written))


def _one_per_pair(
    grid: Grid, rows: Ints, value: int, pairs: Ints, context: Context
) -> tuple[Ints, Ints, Floats]:
    """Each pair that has a value, a row that it comes from, and the value under the rule for repeats."""
    rule = context.options.repeats
    if rule:
        known = is_filled(grid.cells[rows, value])
        rows, pairs = rows[known], pairs[known]
    order = np.argsort(pairs, kind="stable")
    rows, pairs = rows[order], pairs[order]
    distinct, starts, counts = np.unique(pairs, return_index=True, return_counts=True)
    values = grid.cells[rows, value]
    if rule is None and len(distinct) < len(pairs):
        first, second = rows[starts[np.argmax(counts > 1)] :][:2]
        sample, variable = (
            grid.written(grid.header.index(name), np.array([first]))[0] for name in context.options.long[:2]
        )
        raise InputError(
            f"{grid.unit.capitalize()}s {grid.lines[first]} and {grid.lines[second]} both give "
            f"{quoted(variable)} for sample {quoted(sample)}. "
            "Set repeats to mean, median, sum, first or last.",
            "repeated_pair",
        )
    chosen = starts + counts - 1 if rule == "last" else starts.copy()
    if rule in (None, "first", "last") or len(distinct) == len(pairs):
        return distinct, rows[chosen], values[chosen]
    if rule == "median":
        ranked = values[np.lexsort((values, pairs))]
        combined = (ranked[starts + (counts - 1) // 2] + ranked[starts + counts // 2]) / 2
    else:
        combined = np.add.reduceat(values, starts) / (counts if rule == "mean" else 1)
    # A text cannot be averaged: it stands for its pair, and is then reported like any stray text.
    texts = np.flatnonzero(is_text(values))
    spoiled = np.searchsorted(distinct, pairs[texts])
    chosen[spoiled], combined[spoiled] = texts, values[texts]
    return distinct, rows[chosen], combined


def _row_per_sample(grid: Grid, rows: Ints, column: int, sample_of: Ints, count: int) -> tuple[Ints, Ints]:
    """A row that gives each sample's value in `column`, and which of `rows` give another."""
    known = is_filled(grid.cells[rows, column])
    own = np.zeros(count, np.int64)
    own[sample_of] = rows
    own[sample_of[known]] = rows[known]
    bits = grid.cells[:, column].view(np.int64)
    return own, np.flatnonzero((bits[rows] != bits[own[sample_of]]) & known)
