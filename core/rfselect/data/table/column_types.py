"""Deciding which of a table's columns are numbers and which are categories."""

from collections.abc import Sequence

import numpy as np

from rfselect.arrays import Flags, Ints
from rfselect.data.cells.categories import (
    as_written,
    number_column,
    stray_cell,
    stray_text_error,
    warn_of_stray_text,
)
from rfselect.data.cells.lexicon import is_text
from rfselect.data.cells.names import among, check_texts, is_id_name, likely_label_names
from rfselect.data.context import Context
from rfselect.data.dataset import Column
from rfselect.data.table.oriented import PLAIN_FORMATS, Table

_OUTER_CELLS = 10_000
_FEWEST_OUTER_COLUMNS = 3
_SAMPLES_PER_CHANCE_REPEAT = 20
ByName = dict[str, Sequence[str]]


def code_columns(
    table: Table, names: list[str], declared: set[str], likely_labels: set[str], context: Context
) -> tuple[ByName, ByName]:
    """Replace the cells of each text column by positions among its levels.

    Returns the levels of those columns, and the twins of the numeric ones.
    """
    orders = {names[at]: table.categories[column] for at, column in _declared_categories(table)}
    forced = {*context.options.text_columns, *orders}
    with_text = _columns_with_text(table) | among(names, forced)
    levels: ByName = {}
    twins: ByName = {}

    def keep(position: int, column: Column) -> None:
        table.cells[table.samples, table.columns[position]] = column.values
        if column.levels:
            levels[names[position]] = column.levels
        if column.twins:
            twins[names[position]] = column.twins

    # A label such as 01 or 1.10 must come back as it was written, which takes a second look at the file.
    to_spell = _may_hide_labels(table, names, declared | likely_labels, with_text, context).tolist()
    for position in np.flatnonzero(with_text).tolist():
        name, column = names[position], table.columns[position]
        cells = table.cells[table.samples, column]
        stray = None if name in forced else stray_cell(cells, table.lexicon)
        if stray is not None and not is_id_name(name):
            text = table.lexicon.text(cells[stray])
            if name not in declared:
                raise stray_text_error(table.place(table.samples[stray], column), name, text)
            warn_of_stray_text(name, text, context)
        if np.isnan(cells).all():
            keep(position, as_written(cells, table.lexicon.texts_of(cells), orders.get(name)))
        else:
            to_spell.append(position)
    spelled = table.spell(table.columns[to_spell]) if to_spell else []
    for position, written in zip(to_spell, spelled, strict=True):
        cells = table.cells[table.samples, table.columns[position]]
        if with_text[position]:
            keep(position, as_written(cells, written, orders.get(names[position])))
        else:
            keep(position, number_column(names[position], cells, written, context))
    check_texts(list({label for labels in levels.values() for label in labels}), "category", context)
    return levels, twins


def _columns_with_text(table: Table) -> Flags:
    texts = is_text(table.cells)
    texts[np.delete(np.arange(len(texts)), table.samples)] = False  # Quicker than a copy of the other rows.
    return np.take(texts.any(axis=0), table.columns)


def _declared_categories(table: Table) -> list[tuple[int, int]]:
    """The position among the table's columns, and in its cells, of those that the file calls categories."""
    positions = np.flatnonzero(np.isin(table.columns, list(table.categories)))
    return list(zip(positions.tolist(), table.columns[positions].tolist(), strict=True))


def _may_hide_labels(
    table: Table, names: list[str], likely: set[str], with_text: Flags, context: Context
) -> Ints:
    """The numeric columns that are named like labels, or stand where people put those and repeat as they do.

    To look at the spelling of every column would double the time that a large matrix takes.
    """
    is_named = among(names, likely | likely_label_names(names))
    suspects, samples = is_named.copy(), len(table.samples)
    if context.notes.format in (*PLAIN_FORMATS, "json"):
        outer = max(_FEWEST_OUTER_COLUMNS, _OUTER_CELLS // samples)
        suspects[:outer] = suspects[-outer:] = True
    positions = np.flatnonzero(suspects & ~with_text)
    ordered = np.sort(table.cells[np.ix_(table.samples, table.columns[positions])], axis=0)
    repeats = (ordered[1:] == ordered[:-1]).sum(axis=0)
    by_chance = 0 if suspects.all() else samples // _SAMPLES_PER_CHANCE_REPEAT
    found: Ints = positions[repeats > np.where(is_named[positions], 0, by_chance)]
    return found
