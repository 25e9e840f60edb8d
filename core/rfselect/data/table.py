"""The path that every reader shares: from cells with known roles to a `Dataset`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from rfselect.data.categories import (
    as_written,
    from_lexicon,
    stray_cell,
    stray_text_error,
    warn_of_stray_text,
)
from rfselect.data.cells import Lexicon, is_text
from rfselect.data.context import Context
from rfselect.data.dataset import Column, Dataset, Floats, Ints
from rfselect.data.grid import Grid
from rfselect.data.names import OTHER_ID, OUTCOME_NAME, SAMPLE_ID, check_texts, distinct_names, repeated
from rfselect.errors import InputError, listing

_CELLS_AT_ONCE = 1 << 17
_FEWEST_SAMPLES_TO_TELL_IDS = 8


@dataclass(eq=False)
class Table:
    cells: Floats
    """Samples along the first axis. `assemble` overwrites them."""
    lexicon: Lexicon
    samples: Ints
    """The rows of `cells` that are samples, ascending."""
    columns: Ints
    """The columns of `cells` that are variables or annotations, ascending."""
    names: list[str]
    """One for each of `columns`."""
    ids: list[str] | None
    spell: Callable[[Ints], Sequence[Sequence[str]]]
    """For each of some columns of `cells`, the cells of `samples` as they are written."""
    place: Callable[[int, int], str]
    """Where in the file a row and column of `cells` are."""
    annotations: set[str] = field(default_factory=set)
    """Those of `names` that the format says are not measurements."""
    metadata: dict[str, Column] = field(default_factory=dict)
    """Annotations from outside `cells`."""


def samples_in_rows(grid: Grid, rows: Ints, columns: Ints, ids: list[str] | None) -> Table:
    names = [grid.header[column] for column in columns.tolist()]

    def spell(wanted: Ints) -> Sequence[Sequence[str]]:
        return list(zip(*grid.spell(rows, wanted), strict=True))

    return Table(grid.cells, grid.lexicon, rows, columns, names, ids, spell, grid.place)


def samples_in_columns(grid: Grid, rows: Ints, columns: Ints, name_column: int, context: Context) -> Table:
    context.notes.orientation = "samples_in_columns"
    context.notes.id_column = grid.header[name_column]
    return Table(
        grid.cells.T,
        grid.lexicon,
        samples=columns,
        columns=rows,
        names=grid.written(name_column, rows),
        ids=[grid.header[column] for column in columns.tolist()],
        spell=lambda wanted: grid.spell(wanted, columns),
        place=lambda sample, variable: grid.place(variable, sample),
    )


def assemble(table: Table, context: Context) -> Dataset:
    """Give each column its type and role, and pack the variables into one matrix."""
    _check_counts(table, context)
    names = distinct_names(table.names, context)
    declared = table.annotations | set(context.options.annotations)
    if names != table.names:
        # A second copy of the outcome would predict it perfectly.
        renamed = ((given, name) for given, name in zip(table.names, names, strict=True) if given != name)
        declared |= {name for given, name in renamed if OUTCOME_NAME.fullmatch(given)}
    levels = _code_texts(table, names, declared, context)
    ids = _id_like(table, names, levels, declared, context)
    aside = declared | set(ids)
    is_aside = np.fromiter(map(aside.__contains__, names), np.bool_, len(names))
    context.limits.check("max_annotations", int(is_aside.sum()) + len(table.metadata), "annotations")
    annotations = {}
    for position in np.flatnonzero(is_aside).tolist():
        values = _canonical(table.cells[table.samples, table.columns[position]])
        annotations[names[position]] = Column(values, levels.pop(names[position], None))
    taken = set(names) if table.metadata else set()
    for name, column in table.metadata.items():
        while name in taken:
            name += " (annotation)"
        taken.add(name)
        annotations[name] = column
    check_texts(list(annotations), "name", context)
    variables = [name for name in names if name not in aside]
    context.limits.check("max_variables", len(variables), "variables")
    values = _packed(table.cells, table.samples, table.columns[~is_aside])
    return Dataset(variables, values, levels, annotations, table.ids)


def _check_counts(table: Table, context: Context) -> None:
    context.limits.check("max_samples", len(table.samples), "samples")
    if not len(table.samples):
        raise InputError("The table has no samples with values.", "no_table")
    if table.ids is None:
        return
    check_texts(table.ids, "sample id", context)
    if "" in table.ids:
        place = table.place(table.samples[table.ids.index("")], table.columns[0] if table.names else 0)
        raise InputError(f"{place}: this sample has values but no id. Give it one.", "missing_id")
    if repeats := repeated(table.ids):
        raise InputError(
            f"Some sample ids occur more than once: {listing(repeats)}. Give each sample its own id, or set "
            "id_column. If these are subjects with several samples, name their column in annotations; if "
            "they are variables, set orientation; if each row is one measurement, set long.",
            "duplicate_ids",
        )


def _code_texts(
    table: Table, names: list[str], declared: set[str], context: Context
) -> dict[str, Sequence[str]]:
    """Replace the cells of each text column by positions among its sorted levels, and return those."""
    forced = set(context.options.text_columns)
    with_text = np.take(is_text(table.cells)[table.samples].any(axis=0), table.columns)
    if forced:
        with_text |= np.fromiter(map(forced.__contains__, names), np.bool_, len(names))
    levels: dict[str, Sequence[str]] = {}
    mixed = []
    for position in np.flatnonzero(with_text).tolist():
        name, column = names[position], table.columns[position]
        cells = table.cells[table.samples, column]
        stray = None if name in forced else stray_cell(cells, table.lexicon)
        if stray is not None and not _is_id_name(name):
            text = table.lexicon.text(cells[stray])
            if name not in declared:
                raise stray_text_error(table.place(table.samples[stray], column), name, text)
            warn_of_stray_text(name, text, context)
        if np.isnan(cells).all():
            coded = from_lexicon(cells, table.lexicon)
            table.cells[table.samples, column] = coded.values
            levels[name] = coded.levels or []
        else:
            mixed.append(position)
    # A label such as 01 or 1.0 must come back as it was written.
    for position, written in zip(mixed, table.spell(table.columns[mixed]) if mixed else [], strict=True):
        coded = as_written(table.cells[table.samples, table.columns[position]], written)
        table.cells[table.samples, table.columns[position]] = coded.values
        levels[names[position]] = coded.levels or []
    check_texts(list({label for labels in levels.values() for label in labels}), "category", context)
    return {name: labels for name, labels in levels.items() if labels}


def _is_id_name(name: str) -> bool:
    return len(name) < 100 and bool(SAMPLE_ID.fullmatch(name) or OTHER_ID.fullmatch(name))


def _id_like(
    table: Table, names: list[str], levels: dict[str, Sequence[str]], declared: set[str], context: Context
) -> list[str]:
    """Further columns that identify samples and measure nothing."""
    count = len(table.samples)
    # Matching a million names takes seconds, and a numeric id stands at either end or is named plainly.
    suspects = {*names[:200], *names[-200:], *levels, *(name for name in names if name[-2:] in ("id", "ID"))}
    found = {name for name in suspects if _is_id_name(name)}
    if count >= _FEWEST_SAMPLES_TO_TELL_IDS and names:
        found |= {name for name, labels in levels.items() if len(labels) == count}
        found |= _serial_numbers(table, names, context)
    ids = [name for name in names if name in found and name not in declared] if found else []
    if ids:
        context.notes.warn(
            "id_like_columns",
            f"These look like ids, so they are annotations and not predictors: {listing(ids)}. "
            "An analysis can still name them in include.",
        )
    return ids


def _serial_numbers(table: Table, names: list[str], context: Context) -> set[str]:
    """Outer columns of a plain table in which each sample has a whole number of its own."""
    if context.notes.format not in ("table", "xlsx", "parquet"):
        return set()
    outer = sorted({*range(min(5, len(names))), len(names) - 1})
    values = table.cells[np.ix_(table.samples, table.columns[outer])]
    is_whole = (values % 1 == 0).all(axis=0)
    steps = np.diff(np.sort(values, axis=0), axis=0)
    serial = (steps == 1).all(axis=0)
    if table.ids is None:
        ascending = (np.diff(values[:, 0]) > 0).all()
        serial[0] |= ascending or ((steps[:, 0] > 0).all() and not is_whole[-1])
    found = (names[position] for position in np.array(outer)[serial & is_whole])
    return {name for name in found if not OUTCOME_NAME.fullmatch(name)}


def _canonical(values: Floats) -> Floats:
    """One NaN and one zero, so that equal tables have equal bytes."""
    values += 0.0
    values[np.isnan(values)] = np.nan
    return values


def _packed(cells: Floats, rows: Ints, columns: Ints) -> Floats:
    """`cells[rows][:, columns]` in the memory of `cells`: each cell only moves towards the start."""
    if not cells.flags.c_contiguous:
        return _packed(np.ascontiguousarray(cells.T), columns, rows).T
    packed = cells.reshape(-1)[: len(rows) * len(columns)].reshape(len(rows), len(columns))
    step = max(1, _CELLS_AT_ONCE // max(1, cells.shape[1]))
    for start in range(0, len(rows), step):
        packed[start : start + step] = _canonical(cells[rows[start : start + step]].take(columns, axis=1))
    return packed
