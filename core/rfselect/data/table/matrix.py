"""What the readers of genotypes and of sparse or binary matrices yield: numbers in the form of their file."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rfselect.data.cells.lexicon import Lexicon
from rfselect.data.context import Context
from rfselect.data.dataset import Column
from rfselect.data.labels import as_label
from rfselect.data.table.oriented import Table

NO_CALL = -1


@dataclass(eq=False)
class Matrix:
    values: Any
    """Samples in rows: an array of any numeric type and memory order, or a SciPy CSR or CSC array."""
    names: list[str]
    ids: list[str] | None
    metadata: dict[str, Column] = field(default_factory=dict)
    has_calls: bool = False
    """The values are int8 counts of an allele, with `NO_CALL` for missing."""


def as_table(matrix: Matrix, context: Context) -> Table:
    """The one step in which a matrix becomes dense float64."""
    values, lexicon = matrix.values, Lexicon(context)
    cells = lexicon.numbers(values if isinstance(values, np.ndarray) else values.astype(np.float64).toarray())
    if matrix.has_calls:
        cells[values == NO_CALL] = np.nan
    return Table(
        cells,
        lexicon,
        np.arange(cells.shape[0]),
        np.arange(cells.shape[1]),
        matrix.names,
        matrix.ids,
        spell=lambda columns: [list(map(as_label, cells[:, column])) for column in columns],
        place=lambda row, _: f"Sample {row + 1}",
        metadata=matrix.metadata,
    )
