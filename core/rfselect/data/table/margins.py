"""What surrounds a table's values: empty rows and columns, units, notes and totals."""

import re

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.context import Context
from rfselect.data.table.grid import Grid
from rfselect.errors import InputError, cited, listing

_SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum|mean|average|median|std|stdev|summe|gesamt", re.IGNORECASE)
_UNITS_NAME = re.compile(r"|[(\[]?(units?|einheit)[)\]]?", re.IGNORECASE)
_UNIT = re.compile(
    r"[-%]|[(\[].*[)\]]|[^/]{1,8}/.{1,12}|[pnµμumck]?(g|m|l|mol|s)|a\.?u\.?|years?|days?", re.IGNORECASE
)


def occupied(grid: Grid, context: Context) -> tuple[Ints, Ints]:
    """The rows and the columns that are not empty, without a row of types or units below the header."""
    filled = grid.has_text | ~np.isnan(grid.cells)
    in_use = filled.any(axis=0) | np.fromiter(map(bool, grid.header), np.bool_, len(grid.header))
    context.notes.drop("columns", [f"column {column + 1}" for column in np.flatnonzero(~in_use)], "empty")
    columns = np.flatnonzero(in_use)
    has_values = np.asarray(filled.any(axis=1))
    if len(columns) and len(empty := np.flatnonzero(~has_values)):
        # A row named NA with no values is still a row.
        has_values[empty] = [bool(name) for name in grid.written(columns[0], empty)]
    context.notes.drop("lines", [f"{grid.unit} {line}" for line in grid.lines[~has_values]], "empty")
    rows = np.flatnonzero(has_values)
    while len(rows) and len(columns) and grid.text(rows[0], columns[0]).startswith("#q2:"):
        context.notes.drop("lines", [f"{grid.unit} {grid.lines[rows[0]]}"], "the columns' types")
        rows = rows[1:]
    if len(rows) > 1 and _holds_units(grid, rows[0], columns):
        context.notes.drop("lines", [f"{grid.unit} {grid.lines[rows[0]]}"], "units")
        rows = rows[1:]
    if not len(rows) or len(columns) < 2:
        raise InputError("The table holds no values.", "no_table")
    return rows, columns


def _holds_units(grid: Grid, row: int, columns: Ints) -> bool:
    name = grid.text(row, columns[0])
    if grid.has_number[row].any() or not _UNITS_NAME.fullmatch(name):
        return False
    texts = grid.lexicon.texts_among(grid.cells[row])
    return bool(name) or 2 * sum(bool(_UNIT.fullmatch(text)) for text in texts) >= len(texts) > 0


def without_footer(grid: Grid, rows: Ints, columns: Ints, context: Context) -> Ints:
    """Leave out the notes and the totals that stand below the samples."""
    notes, summaries = [], []
    first_cells = grid.cells[rows, columns[0]].view(np.int64)
    end = len(rows)
    while end > 1 and (first := grid.text(row := rows[end - 1], columns[0])):
        if not (grid.has_text[row, columns[1:]].any() or grid.has_number[row, columns[1:]].any()):
            notes.append(f"{grid.unit} {grid.lines[row]}: {first}")
        elif _SUMMARY.fullmatch(first) and first_cells[end - 1] not in first_cells[: end - 1]:
            summaries.append(first)
        else:
            break
        end -= 1
    context.notes.drop("lines", notes[::-1], "no values, below the last sample")
    _drop_summaries(summaries[::-1], context)
    return rows[:end]


def without_commented(grid: Grid, rows: Ints, columns: Ints, context: Context) -> Ints:
    """Leave out the few samples whose line someone has turned into a comment."""
    firsts = grid.lexicon.texts_of(grid.cells[rows, columns[0]])
    is_comment = np.array([text.startswith("#") and not text.endswith(("!", "?")) for text in firsts])
    if not 0 < 2 * is_comment.sum() < len(rows):
        return rows
    names = [firsts[position] for position in np.flatnonzero(is_comment)]
    context.notes.drop("samples", names, "commented out")
    context.notes.warn("commented_out", f"Rows that begin with # are left out as comments: {listing(names)}.")
    kept: Ints = rows[~is_comment]
    return kept


def without_totals(
    grid: Grid, rows: Ints, columns: Ints, name_column: int, context: Context
) -> tuple[Ints, Ints]:
    """With samples in columns: leave out a last column or row that sums up the others."""
    if len(columns) > 2 and _SUMMARY.fullmatch(grid.header[columns[-1]]):
        _drop_summaries([grid.header[columns[-1]]], context)
        columns = columns[:-1]
    # A variable may well be called Total, so its values have to bear it out.
    if len(rows) > 2 and _SUMMARY.fullmatch(
        name := grid.text(rows[-1], name_column) or grid.text(rows[-1], 0)
    ):
        is_summed = np.zeros((len(grid.cells), 1), np.bool_)
        is_summed[rows[:-1]] = True
        sums = np.sum(grid.cells, axis=0, where=grid.has_number & is_summed)[columns]
        stated = grid.has_number[rows[-1], columns]
        if stated.any() and np.allclose(grid.cells[rows[-1], columns[stated]], sums[stated], rtol=1e-3):
            context.notes.drop("variables", [name], "the sum of the others")
            rows = rows[:-1]
    return rows, columns


def _drop_summaries(names: list[str], context: Context) -> None:
    context.notes.drop("samples", names, "a summary of the samples")
    if names:
        context.notes.warn(
            "summary_dropped",
            f"{cited(names[0])} is left out as a summary of the samples. Rename it if it is a sample.",
        )
