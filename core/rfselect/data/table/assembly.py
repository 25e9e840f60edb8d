"""The path that every reader shares: from a `Table` to a `Dataset`."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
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
from rfselect.data.matrices.base import Cells
from rfselect.data.table.column_types import code_columns
from rfselect.data.table.oriented import PLAIN_FORMATS, Table
from rfselect.errors import InputError, listing, remedy

_CELLS_AT_ONCE = 1 << 17


def assemble(table: Table, context: Context, is_sheet: bool = False) -> Dataset:
    """Give each column its type and role, and pack the variables into one matrix."""

    def place(sample: int) -> str:
        return table.place(table.samples[sample], table.columns[0] if table.names else 0)

    def column(position: int) -> Column:
        name, values = names[position], table.cells[table.samples, table.columns[position]]
        return Column(canonical(values), levels.pop(name, None), twins.pop(name, None))

    check_counts(len(table.samples), table.ids, place, context)
    names, declared, id_names = named_columns(table.names, table.annotations, context)
    levels, twins = code_columns(table, names, declared, set(names) if is_sheet else id_names, context)
    ids = _id_like(table, names, id_names, levels, context)
    variables, is_aside, annotations = set_aside(names, declared, ids, column, table.metadata, context)
    values = _packed(table.cells, table.samples, table.columns[~is_aside])
    return Dataset(variables, values, levels, annotations, table.ids, twins)


def named_columns(
    given: list[str], annotations: set[str], context: Context
) -> tuple[list[str], set[str], set[str]]:
    """Distinct names, those of them that are declared annotations, and those that are named like ids."""
    names = distinct_names(given, context)
    declared = annotations | set(context.options.annotations)
    if names != given:
        # A second copy of the outcome would predict it perfectly.
        renamed = ((old, name) for old, name in zip(given, names, strict=True) if old != name)
        declared |= {name for old, name in renamed if OUTCOME_NAME.fullmatch(old)}
    return names, declared, likely_id_names(names)


def set_aside(
    names: list[str],
    declared: set[str],
    ids: list[str],
    column: Callable[[int], Column],
    metadata: dict[str, Column],
    context: Context,
) -> tuple[list[str], Flags, dict[str, Column]]:
    """The variables' names, which of `names` are annotations instead, and all annotations."""
    if ids := [name for name in ids if name not in declared]:
        context.notes.warn(
            "id_like_columns",
            f"These look like ids, so they are annotations and not predictors: {listing(ids)}. "
            "An analysis can still name them in include.",
        )
    is_aside = among(names, declared | set(ids))
    context.limits.check("max_annotations", int(is_aside.sum()) + len(metadata), "annotations")
    annotations = {names[position]: column(position) for position in np.flatnonzero(is_aside).tolist()}
    taken = set(names) if metadata else set()
    for name, annotation in metadata.items():
        while name in taken:
            name += " (annotation)"
        taken.add(name)
        annotations[name] = annotation
    check_texts(list(annotations), "name", context)
    variables = list(compress(names, (~is_aside).tolist()))
    context.limits.check("max_variables", len(variables), "variables")
    return variables, is_aside, annotations


def check_counts(samples: int, ids: list[str] | None, place: Callable[[int], str], context: Context) -> None:
    """`place` says where in the file a sample is."""
    context.limits.check("max_samples", samples, "samples")
    if not samples:
        raise InputError("The table has no samples with values.", "no_table")
    if ids is None:
        return
    check_texts(ids, "sample id", context)
    if "" in ids:
        raise InputError(
            f"{place(ids.index(''))}: this sample has values but no id. Give it one.", "missing_id"
        )
    if repeats := repeated(ids):
        raise InputError(
            f"Some sample ids occur more than once: {listing(repeats)}. Give each sample its own id, or set "
            "id_column. If these are subjects with several samples, name their column in annotations; if "
            "they are variables, set orientation; if each row is one measurement, set long.",
            "duplicate_ids",
            remedy("id_column"),
            remedy("annotations"),
            remedy("orientation", "samples_in_rows", "samples_in_columns"),
            remedy("long"),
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


def canonical(values: Cells) -> Cells:
    """One NaN and one zero, in place, so that equal tables have equal bytes."""
    if values.dtype.kind == "f":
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
        packed[start : start + step] = canonical(cells[rows[start : start + step]].take(columns, axis=1))
    return packed
