"""PLINK's `.raw` files of allele counts, and the six columns about a sample that they share with `.fam`."""

import numpy as np

from rfselect.data.cells.lexicon import is_filled
from rfselect.data.cells.names import repeated
from rfselect.data.context import Context, position_of
from rfselect.data.table.grid import Grid
from rfselect.data.table.oriented import Table, samples_in_rows

PEDIGREE = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]


def is_plink(header: list[str]) -> bool:
    return [name.lstrip("#") for name in header[:6]] == PEDIGREE


def read_pedigree(grid: Grid, context: Context) -> Table:
    """The six columns are annotations, and any after them are variables."""
    context.notes.format = "plink_raw"
    rows, columns = (
        np.flatnonzero(is_filled(grid.cells).any(axis=1)),
        np.flatnonzero([bool(name) for name in grid.header]),
    )
    name = context.notes.id_column = context.options.id_column or "IID"
    ids = grid.written(position_of(name, grid.header, "id_column"), rows)
    if repeated(ids):
        # An individual's id need only be unique within the family.
        ids = [f"{family}_{own}" for family, own in zip(grid.written(0, rows), ids, strict=True)]
    grid.mark_missing("0", PEDIGREE.index("SEX"))
    _mark_missing_phenotypes(grid, PEDIGREE.index("PHENOTYPE"), context)
    table = samples_in_rows(grid, rows, columns, ids)
    table.annotations = set(grid.header[:6])
    return table


def mark_missing_in_psam(grid: Grid) -> None:
    """PLINK 2's table of samples, given as a sample sheet."""
    if grid.header[0] in ("#FID", "#IID"):
        for column, name in enumerate(grid.header):
            if name.lstrip("#") not in (*PEDIGREE[:5], "SID"):
                grid.mark_missing("NONE", column)


def _mark_missing_phenotypes(grid: Grid, column: int, context: Context) -> None:
    for spelling in ("-9", "NONE"):
        grid.mark_missing(spelling, column)
    phenotype = grid.cells[:, column]
    if np.isin(phenotype[is_filled(phenotype)], (0, 1, 2)).all() and (zeros := phenotype == 0).any():
        grid.mark_missing("0", column)
        context.notes.warn(
            "phenotype_zero",
            f"PHENOTYPE is 0 for {zeros.sum():,} samples. That means missing: controls are 1 and cases 2.",
        )
