"""What every reader yields: cells whose rows and columns have a meaning."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rfselect.arrays import Floats, Ints
from rfselect.data.cells.lexicon import Lexicon
from rfselect.data.context import Context
from rfselect.data.dataset import Column
from rfselect.data.table.grid import Grid

PLAIN_FORMATS = ("table", "xlsx", "xlsb", "xls", "ods", "parquet", "r_data")
"""Those that do not say which columns are measurements."""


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
    categories: Mapping[int, Sequence[str]] = field(default_factory=dict)
    """As `Grid.categories`."""


def samples_in_rows(grid: Grid, rows: Ints, columns: Ints, ids: list[str] | None) -> Table:
    names = [grid.header[column] for column in columns.tolist()]

    def spell(wanted: Ints) -> Sequence[Sequence[str]]:
        return list(zip(*grid.spell(rows, wanted), strict=True))

    return Table(
        grid.cells, grid.lexicon, rows, columns, names, ids, spell, grid.place, categories=grid.categories
    )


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
