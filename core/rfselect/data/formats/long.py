"""Long tables, as a LIMS exports them: one measurement a row."""

from collections.abc import Sequence

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.data.cells.categories import metadata_column
from rfselect.data.cells.lexicon import is_filled, is_text
from rfselect.data.cells.names import MEASURED_NAME, OUTCOME_NAME, SAMPLE_ID, VALUE_NAME, is_id_name
from rfselect.data.context import Context, position_of
from rfselect.data.table.grid import WIDEST_LONG_TABLE, Grid, check_size
from rfselect.data.table.margins import without_footer
from rfselect.data.table.oriented import Table
from rfselect.errors import InputError, cited, remedy

_FEWEST_UNNAMED_VARIABLES = 10
_MOST_VALUE_COLUMNS = 3
Roles = tuple[int, int, int]
"""The columns of the sample, the variable and the value."""


def find_roles(grid: Grid, rows: Ints, columns: Ints, context: Context) -> Roles | None:
    """From the option `long`, else from the names and the rows. None for a table that is not long."""
    options = context.options
    if options.long:
        sample, variable, value = (position_of(name, grid.header, "long") for name in options.long)
        return sample, variable, value
    if options.orientation or options.id_column or len(columns) > WIDEST_LONG_TABLE:
        return None
    names = {
        at: grid.header[at][:100] for at in columns.tolist() if grid.header[at] not in options.annotations
    }
    all_text = {at: bool(grid.has_text[rows, at].all()) for at in names}
    measured = [at for at, name in names.items() if MEASURED_NAME.fullmatch(name)]
    samples = [at for at, name in names.items() if is_id_name(name) and at not in measured]
    samples.sort(key=lambda at: not SAMPLE_ID.fullmatch(names[at]))
    for sample in samples or [at for at in list(names)[:2] if all_text[at] and at not in measured]:
        n_samples, sample_of = _coded(grid, rows, sample)
        if n_samples == len(rows):
            return None
        for variable in measured + [at for at in names if all_text[at] and at not in (sample, *measured)]:
            others = [at for at in names if at not in (sample, variable)]
            if (found := _value_column(grid, rows, others, sample, variable, sample_of)) is not None:
                return sample, variable, found
    return None


def _coded(grid: Grid, rows: Ints, column: int) -> tuple[int, Ints]:
    distinct, codes = np.unique(grid.cells[rows, column].view(np.int64), return_inverse=True)
    return len(distinct), codes


def _varies_freely(grid: Grid, rows: Ints, column: int, sample_of: Ints, variable_of: Ints) -> bool:
    """Whether the column holds numbers that belong neither to the sample nor to the variable."""
    return bool(2 * grid.has_number[rows, column].sum() > grid.has_text[rows, column].sum()) and all(
        len(grid.row_per_sample(rows, column, codes)[1]) for codes in (sample_of, variable_of)
    )


def _value_column(
    grid: Grid, rows: Ints, others: list[int], sample: int, variable: int, sample_of: Ints
) -> int | None:
    """Visits of patients have the shape of a long table too, so the names have to bear it out."""
    n_samples, (n_variables, variable_of) = sample_of.max() + 1, _coded(grid, rows, variable)
    n_pairs = len(np.unique(sample_of * n_variables + variable_of))
    if n_pairs <= max(n_samples, n_variables):
        return None
    values = [at for at in others if _varies_freely(grid, rows, at, sample_of, variable_of)]
    named = [at for at in values if VALUE_NAME.fullmatch(grid.header[at][:100])]
    is_measured = bool(MEASURED_NAME.fullmatch(grid.header[variable][:100]))
    # Nearly every row is a pair of its own, and a good share of the possible pairs occur.
    is_full = n_pairs >= max(0.8 * len(rows), 0.3 * n_samples * n_variables)
    if is_measured and len(named) == 1 and len(values) <= (_MOST_VALUE_COLUMNS if is_full else 1):
        return named[0]
    is_alone = len(values) == 1 and (named or n_variables >= _FEWEST_UNNAMED_VARIABLES)
    if is_full and (is_alone or (is_measured and (named or 0 < len(values) <= _MOST_VALUE_COLUMNS))):
        spelled = ",".join(grid.header[at] for at in (sample, variable, (named or values)[0]))
        raise InputError(
            "Each row looks like one measurement, and not like one sample. If so, set long to "
            f"{cited(spelled, 200)}: the sample, the variable and the value. If not, set orientation to "
            "samples_in_rows.",
            "ambiguous_layout",
            remedy("long", spelled),
            remedy("orientation", "samples_in_rows"),
        )
    return None


def pivot(grid: Grid, rows: Ints, columns: Ints, roles: Roles, context: Context) -> Table:
    """Those other `columns` that have one value for each sample become annotations."""
    sample, variable, value = roles
    context.notes.format = "long"
    context.notes.id_column = grid.header[sample]
    rows = without_footer(grid, rows, columns, context)
    if not len(rows):
        raise InputError("The table holds no measurements.", "no_table")
    ids, sample_of = _numbered(grid, rows, sample)
    names, variable_of = _numbered(grid, rows, variable)
    check_size(len(ids), len(names), context)
    origin = np.full((len(ids), len(names)), -1)
    cells = np.full(origin.shape, np.nan)
    pairs, chosen, values = _one_per_pair(grid, rows, roles, sample_of * len(names) + variable_of, context)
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
        own, dissent = grid.row_per_sample(rows, column, sample_of)
        if not len(dissent):
            table.metadata[name or "unnamed"] = metadata_column(name, grid.written(column, own), context)
            continue
        varying.append(name)
        if OUTCOME_NAME.fullmatch(name) or 20 * len(dissent) < len(rows):
            context.notes.warn(
                "inconsistent_annotation",
                f"{grid.place(rows[dissent[0]], column)}: {cited(name)} differs from another row of sample "
                f"{cited(ids[sample_of[dissent[0]]])}, so the column is left out.",
            )
    context.notes.drop("columns", varying, "differs between the rows of a sample")
    return table


def _numbered(grid: Grid, rows: Ints, column: int) -> tuple[list[str], Ints]:
    """A column's names in order of appearance, and each row's position among them."""
    written = grid.written(column, rows)
    positions = {name: position for position, name in enumerate(dict.fromkeys(written))}
    if "" in positions:
        place = grid.place(rows[written.index("")], column)
        raise InputError(f"{place}: {cited(grid.header[column])} is empty. Fill it in.", "missing_id")
    return list(positions), np.fromiter(map(positions.__getitem__, written), np.int64, len(written))


def _one_per_pair(
    grid: Grid, rows: Ints, roles: Roles, pairs: Ints, context: Context
) -> tuple[Ints, Ints, Floats]:
    """Each pair that has a value, a row that it comes from, and the value under the rule for repeats."""
    rule, value = context.options.repeats, roles[2]
    if rule:
        known = is_filled(grid.cells[rows, value])
        rows, pairs = rows[known], pairs[known]
    order = np.argsort(pairs, kind="stable")
    rows, pairs = rows[order], pairs[order]
    distinct, starts, counts = np.unique(pairs, return_index=True, return_counts=True)
    values = grid.cells[rows, value]
    if rule is None and len(distinct) < len(pairs):
        first, second = rows[starts[np.argmax(counts > 1)] :][:2]
        sample, variable = (grid.written(column, np.array([first]))[0] for column in roles[:2])
        raise InputError(
            f"{grid.unit.capitalize()}s {grid.lines[first]} and {grid.lines[second]} both give "
            f"{cited(variable)} for sample {cited(sample)}. "
            "Set repeats to mean, median, sum, first or last.",
            "repeated_pair",
            remedy("repeats", "mean", "median", "sum", "first", "last"),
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
