"""FragPipe's combined_protein.tsv, and its combined tables of peptides and ions."""

import re
from collections import defaultdict

import numpy as np

from rfselect.data.context import Context, position_of
from rfselect.data.formats.proteins import read_quantity, without_contaminants
from rfselect.data.formats.spelling import Spelling
from rfselect.data.table.families import Family, choose_family
from rfselect.data.table.grid import Grid
from rfselect.data.table.margins import occupied, without_totals
from rfselect.data.table.oriented import Table

_COLUMN = re.compile(r"(.+?) ((?:MaxLFQ )?(?:Unique |Total |Razor )?(?:Intensity|Spectral Count))")
_TOTALS = ("combined", "summarized")
_USUAL = ("MaxLFQ Intensity", "Intensity", "Razor Intensity", "Total Intensity", "Spectral Count")
_NAMES = ("Modified Sequence", "Peptide Sequence", "Protein ID")
_SPELLING = Spelling(
    "Protein ID",
    ("Protein", *_NAMES),
    after=[
        f"{method}{peptides}{measure}"
        for method in ("", "MaxLFQ ")
        for peptides in ("", "Unique ", "Total ", "Razor ")
        for measure in ("Intensity", "Spectral Count")
    ],
)


def is_fragpipe(header: list[str]) -> bool:
    header = _SPELLING.restored(header)
    return "Protein" in header and "Protein ID" in header and bool(_families(header))


def read_fragpipe(grid: Grid, context: Context) -> Table:
    context.notes.format = "fragpipe"
    grid.header = _SPELLING.restored(grid.header)
    families = _families(grid.header)
    # A quantity that was switched off still has its columns, full of zeros.
    usual = [name for name in _USUAL if name in families and (grid.cells[:, list(families[name])] > 0).any()]
    quantity, family = choose_family(families, usual, context)
    name = context.options.id_column or next(filter(grid.header.__contains__, _NAMES))
    name_column = position_of(name, grid.header, "id_column")
    rows, _ = occupied(grid, context)
    rows, _ = without_totals(grid, rows, np.array(list(family)), name_column, context)
    rows = without_contaminants(grid, rows, grid.header.index("Protein"), name_column, context)
    return read_quantity(grid, rows, quantity, family, name_column, context)


def _families(header: list[str]) -> dict[str, Family]:
    families: dict[str, Family] = defaultdict(dict)
    for column, name in enumerate(header):
        if (found := _COLUMN.fullmatch(name[-300:])) and found[1].lower() not in _TOTALS:
            families[found[2]][column] = found[1]
    return families
