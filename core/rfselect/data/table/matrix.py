"""What the readers of genotypes and of sparse or binary matrices yield, and its way to a dataset."""

from dataclasses import dataclass, field

import numpy as np

from rfselect.data.cells.lexicon import Lexicon
from rfselect.data.context import Context
from rfselect.data.dataset import Column, Dataset
from rfselect.data.labels import as_label
from rfselect.data.matrices.dense import Dense
from rfselect.data.matrices.form import Form
from rfselect.data.matrices.sparse import Sparse
from rfselect.data.table.assembly import assemble, canonical, check_counts, named_columns, set_aside
from rfselect.data.table.grid import check_size
from rfselect.data.table.oriented import Table


@dataclass(eq=False)
class NamedMatrix:
    values: Form
    names: list[str]
    ids: list[str] | None
    metadata: dict[str, Column] = field(default_factory=dict)


def assemble_matrix(named: NamedMatrix, context: Context) -> Dataset:
    """What `assemble` would make of the same numbers, without widening them unless an option changes them."""
    matrix, options = named.values, context.options
    changes_numbers = options.normalize == "cpm" or Lexicon(context).missing_numbers
    if changes_numbers or not set(options.text_columns).isdisjoint(named.names):
        check_size(*matrix.shape, context)
        return assemble(_as_table(named, context), context)
    check_counts(matrix.shape[0], named.ids, lambda sample: f"Sample {sample + 1}", context)
    names, declared, id_names = named_columns(named.names, set(), context)
    if isinstance(matrix, Dense | Sparse):
        canonical(matrix.values if isinstance(matrix, Dense) else matrix.by_column.data)

    def column(position: int) -> Column:
        return Column(matrix.read(np.array([position]))[0])

    ids = [name for name in names if name in id_names] if id_names else []
    variables, is_aside, annotations = set_aside(names, declared, ids, column, named.metadata, context)
    kept = matrix.keep(np.flatnonzero(~is_aside)) if is_aside.any() else matrix
    return Dataset(variables, kept, {}, annotations, named.ids)


def _as_table(named: NamedMatrix, context: Context) -> Table:
    lexicon = Lexicon(context)
    cells = lexicon.numbers(named.values.as_floats())
    return Table(
        cells,
        lexicon,
        np.arange(cells.shape[0]),
        np.arange(cells.shape[1]),
        named.names,
        named.ids,
        spell=lambda columns: [list(map(as_label, cells[:, column])) for column in columns],
        place=lambda row, _: f"Sample {row + 1}",
        metadata=named.metadata,
    )
