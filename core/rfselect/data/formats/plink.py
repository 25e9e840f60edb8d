"""PLINK's `.raw` files of allele counts."""

import numpy as np

from rfselect.data.cells.names import repeated
from rfselect.data.context import Context, position_of
from rfselect.data.table.grid import Grid
from rfselect.data.table.margins import occupied
from rfselect.data.table.oriented import Table, samples_in_rows

_PEDIGREE = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]


def is_plink(grid: Grid) -> bool:
    return [name.lstrip("#") for name in grid.header[:6]] == _PEDIGREE


def read_plink(grid: Grid, context: Context) -> Table:
    context.notes.format = "plink_raw"
    rows, columns = occupied(grid, context)
    name = context.notes.id_column = context.options.id_column or "IID"
    ids = grid.written(position_of(name, grid.header, "id_column"), rows)
    if repeated(ids):
        # An individual's id need only be unique within the family.
        ids = [f"{family}_{own}" for family, own in zip(grid.written(0, rows), ids, strict=True)]
    sex, phenotype = grid.cells[:, 4], grid.cells[:, 5]
    sex[sex == 0] = np.nan
    phenotype[phenotype == -9] = np.nan
    if np.isin(phenotype[~np.isnan(phenotype)], (0, 1, 2)).all() and (zeros := phenotype == 0).any():
        phenotype[zeros] = np.nan
        context.notes.warn(
            "phenotype_zero",
            f"PHENOTYPE is 0 for {zeros.sum():,} samples. That means missing: controls are 1 and cases 2.",
        )
    table = samples_in_rows(grid, rows, columns, ids)
    table.annotations = set(grid.header[:6])
    return table
