"""The path that every reader shares: from a `Table` to a `Dataset`."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.data.cells.names import (
    OUTCOME_NAME,
    among,
    check_texts,
    distinct_names,
    is_id_name,
    likely_id_names,
    repeated,
)
from rfselect.data.context import Context
from rfselect.data.dataset import Column, Dataset
from rfselect.data.labels import FEWEST_VALUES_TO_TELL_IDS, differs_like_ids
from rfselect.data.table.column_types import code_columns
from rfselect.data.table.oriented import PLAIN_FORMATS, Table
from rfselect.errors import InputError, listing

_CELLS_AT_ONCE = 1 << 17


def assemble(table: Table, context: Context, is_sheet: bool = False) -> Dataset:
    """Give each column its type and role, and pack the variables into one matrix."""
    _check_counts(table, context)
    names = distinct_names(table.names, context)
    declared = table.annotations | set(context.options.annotations)
    if names != table.names:
        # A second copy of the outcome would predict it perfectly.
        renamed = ((given, name) for given, name in zip(table.names, names, strict=True) if given != name)
        declared |= {name for given, name in renamed if OUTCOME_NAME.fullmatch(given)}
    id_names = likely_id_names(names)
    levels, twins = code_columns(table, names, declared, set(names) if is_sheet else id_names, context)
    ids = [name for name in _id_like(table, names, id_names, levels, context) if name not in declared]
    if ids:
        context.notes.warn(
            "id_like_columns",
            f"These look like ids, so they are annotations and not predictors: {listing(ids)}. "
            "An analysis can still name them in include.",
        )
    is_aside = among(names, declared | set(ids))
    context.limits.check("max_annotations", int(is_aside.sum()) + len(table.metadata), "annotations")
    annotations = {}
    for position in np.flatnonzero(is_aside).tolist():
        name, values = names[position], _canonical(table.cells[table.samples, table.columns[position]])
        annotations[name] = Column(values, levels.pop(name, None), twins.pop(name, None))
    taken = set(names) if table.metadata else set()
    for name, column in table.metadata.items():
        while name in taken:
            name += " (annotation)"
        taken.add(name)
        annotations[name] = column
    check_texts(list(annotations), "name", context)
    variables = list(compress(names, (~is_aside).tolist()))
    context.limits.check("max_variables", len(variables), "variables")
    values = _packed(table.cells, table.samples, table.columns[~is_aside])
    return Dataset(variables, values, levels, annotations, table.ids, twins)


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


def _id_like(
    table: Table, names: list[str], id_names: set[str], levels: dict[str, Sequence[str]], context: Context
) -> list[str]:
    """Further columns that identify samples and measure nothing."""
    count = len(table.samples)
    found = id_names | set(filter(is_id_name, levels))
    if count >= FEWEST_VALUES_TO_TELL_IDS and names:
        found |= {name for name, labels in levels.items() if differs_like_ids(len(labels), count)}
        found |= _serial_numbers(table, names, context)
    return [name for name in names if name in found] if found else []


def _serial_numbers(table: Table, names: list[str], context: Context) -> set[str]:
    """Outer columns of a plain table in which each sample has a whole number of its own."""
    if context.notes.format not in PLAIN_FORMATS:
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
