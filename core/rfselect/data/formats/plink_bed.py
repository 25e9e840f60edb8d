"""PLINK's binary genotypes: a .bed file, with its variants in .bim and its samples in .fam."""

import re

import numpy as np

from rfselect.data.cells.names import told_apart
from rfselect.data.context import Context
from rfselect.data.formats.plink_raw import PEDIGREE, read_pedigree
from rfselect.data.matrices.calls import Calls
from rfselect.data.rows.lines import TextFile
from rfselect.data.rows.source import ListSource
from rfselect.data.table.assembly import assemble
from rfselect.data.table.grid import check_size, read_grid
from rfselect.data.table.header import Header
from rfselect.data.table.matrix import NamedMatrix
from rfselect.data.unpacking import Parcel
from rfselect.errors import InputError

MAGIC = b"\x6c\x1b\x01"


def read_bed(parcel: Parcel, context: Context) -> NamedMatrix:
    """Counts of the first allele in .bim, as `plink --recode A` gives them."""
    variants, people = _companion(parcel, ".bim", context), _companion(parcel, ".fam", context)
    check_size(len(people), len(variants), context, len(people) * len(variants) // 4)
    bytes_per_variant = (len(people) + 3) // 4
    if parcel.file.seek(0, 2) != len(MAGIC) + len(variants) * bytes_per_variant:
        raise InputError(
            f"The .bed file is not of the size that {len(people):,} samples and {len(variants):,} variants "
            "take. It is cut short, or the .bim and .fam are another file's.",
            "size_mismatch",
        )
    parcel.file.seek(len(MAGIC))
    packed = np.frombuffer(parcel.file.read(), np.uint8).reshape(len(variants), bytes_per_variant)
    grid = read_grid(ListSource(people, context), Header(0, PEDIGREE, len(PEDIGREE)))
    pedigree = assemble(read_pedigree(grid, context), context)
    context.notes.format = "plink_bed"
    places = [f"{chromosome}:{base}:{second}:{first}" for chromosome, _, _, base, first, second in variants]
    names = told_apart([variant[1].strip(".") for variant in variants], places)
    calls = Calls(packed, len(people))
    return NamedMatrix(calls, names, list(pedigree.sample_labels), dict(pedigree.annotations))


def _companion(parcel: Parcel, ending: str, context: Context) -> list[list[str]]:
    file = parcel.beside(re.sub(r"\.bed(\.\w+)?$", "", parcel.name) + ending)
    if file is None:
        raise InputError(
            f"This is PLINK's .bed, and no {ending} of the same name came with it. Give a zip of the .bed, "
            ".bim and .fam or, on the command line, keep the three in one folder.",
            "missing_companion",
        )
    rows = TextFile(file, context).split()
    if not rows or any(len(row) != 6 for row in rows):
        raise InputError(f"Each line of the {ending} file must have six cells.", "damaged_file")
    return rows
