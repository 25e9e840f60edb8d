"""MaxQuant's proteinGroups.txt."""

import numpy as np

from rfselect.data.context import Context, position_of, quoted
from rfselect.data.table.grid import Grid
from rfselect.data.table.margins import occupied, without_totals
from rfselect.data.table.oriented import Table, samples_in_columns
from rfselect.errors import InputError, listing

_FAMILIES = ("LFQ intensity", "iBAQ", "Intensity", "Reporter intensity corrected", "MS/MS count", "Top3")
_MARKS = ("Reverse", "Decoy", "Potential contaminant", "Contaminant", "Only identified by site")
_NOT_SAMPLES = ("peptides", "corrected ", "count ")


def is_protein_groups(grid: Grid) -> bool:
    return "Protein IDs" in grid.header and any(
        name in _MARKS or name.startswith(("LFQ intensity ", "Majority protein IDs")) for name in grid.header
    )


def _samples_of(family: str, header: list[str]) -> dict[int, str]:
    prefix = family.strip().lower() + " "
    rests = {
        column: name[len(prefix) :] for column, name in enumerate(header) if name.lower().startswith(prefix)
    }
    return {column: rest for column, rest in rests.items() if not rest.startswith(_NOT_SAMPLES)}


def read_protein_groups(grid: Grid, context: Context) -> Table:
    context.notes.format = "maxquant"
    family = context.notes.dialect["quantity"] = context.options.quantity or _FAMILIES[0]
    if not (samples := _samples_of(family, grid.header)):
        present = [other for other in _FAMILIES if _samples_of(other, grid.header)]
        raise InputError(
            f"The file has no {quoted(family)} columns. Set quantity to a family that it has: "
            f"{listing(present, 6) or 'none of the usual ones'}.",
            "unknown_quantity",
        )
    name_column = position_of(context.options.id_column or "Protein IDs", grid.header, "id_column")
    rows, _ = occupied(grid, context)
    rows, _ = without_totals(grid, rows, np.array(list(samples)), name_column, context)
    for mark in filter(grid.header.__contains__, _MARKS):
        marked = np.array([cell == "+" for cell in grid.written(grid.header.index(mark), rows)], np.bool_)
        context.notes.drop("variables", grid.written(name_column, rows[marked]), f"marked as {mark.lower()}")
        rows = rows[~marked]
    unused = [
        name for column, name in enumerate(grid.header) if column not in samples and column != name_column
    ]
    context.notes.drop("columns", unused, f"not {family}")
    grid.cells[grid.cells == 0] = np.nan
    table = samples_in_columns(grid, rows, np.array(list(samples)), name_column, context)
    table.ids = list(samples.values())
    return table
