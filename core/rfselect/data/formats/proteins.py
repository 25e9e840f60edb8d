"""What the tables of MaxQuant, FragPipe and DIA-NN have in common."""

import re

import numpy as np

from rfselect.arrays import Flags, Ints
from rfselect.data.context import Context
from rfselect.data.table.families import Family
from rfselect.data.table.grid import Grid
from rfselect.data.table.layout import family_in_columns
from rfselect.data.table.oriented import Table

_NOT_OF_THE_SAMPLE = re.compile(r"(\w\w\|)?(contam_|Cont_|CON__|cRAP-|rev_|REV_)")
_COUNTED = re.compile(r"count|peptides|coverage", re.IGNORECASE)


def without_marked(
    grid: Grid, rows: Ints, marked: Flags, name_column: int, mark: str, context: Context
) -> Ints:
    context.notes.drop("variables", grid.written(name_column, rows[marked]), f"marked as {mark}")
    return rows[~marked]


def without_contaminants(
    grid: Grid, rows: Ints, protein_column: int, name_column: int, context: Context
) -> Ints:
    """By the prefix that the search's database gave them."""
    marked = np.array(
        [bool(_NOT_OF_THE_SAMPLE.match(name)) for name in grid.written(protein_column, rows)], np.bool_
    )
    return without_marked(grid, rows, marked, name_column, "contaminant or decoy", context)


def read_quantity(
    grid: Grid, rows: Ints, quantity: str, family: Family, name_column: int, context: Context
) -> Table:
    """An intensity of 0 means that nothing was quantified. A count of 0 is a count."""
    table = family_in_columns(grid, rows, quantity, family, name_column, context)
    table.names = shortened_groups(table.names, context)
    if not _COUNTED.search(quantity):
        for column in family:
            grid.mark_missing("0", column)
    return table


def shortened_groups(names: list[str], context: Context) -> list[str]:
    """A group can list thousands of accessions, of which the first are the best supported."""
    most = context.limits.max_name_length
    return [
        name if len(name) <= most or ";" not in name else name[:200].rpartition(";")[0] + ";…"
        for name in names
    ]
