"""DIA-NN's matrices of protein groups and of precursors."""

from rfselect.data.context import Context, position_of
from rfselect.data.formats.proteins import shortened_groups, without_contaminants
from rfselect.data.formats.spelling import Spelling
from rfselect.data.table.grid import Grid
from rfselect.data.table.layout import variables_in_rows
from rfselect.data.table.margins import occupied, without_totals
from rfselect.data.table.oriented import Table

_SPELLING = Spelling("Protein.Group", ["Precursor.Id"])


def is_diann(header: list[str]) -> bool:
    return "Protein.Group" in _SPELLING.restored(header)


def read_diann(grid: Grid, context: Context) -> Table:
    context.notes.format = "diann"
    grid.header = _SPELLING.restored(grid.header)
    name = context.options.id_column or ("Precursor.Id" if "Precursor.Id" in grid.header else "Protein.Group")
    name_column = position_of(name, grid.header, "id_column")
    rows, columns = without_totals(grid, *occupied(grid, context), name_column, context)
    rows = without_contaminants(grid, rows, grid.header.index("Protein.Group"), name_column, context)
    table = variables_in_rows(grid, rows, columns, context, name_column=name_column)
    table.names = shortened_groups(table.names, context)
    for column in table.samples.tolist():
        grid.mark_missing("0", column)
    return table
