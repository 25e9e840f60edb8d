"""VCF: a variable for each alternate allele, which holds its count in GT or its dosage in DS."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rfselect.data.cells.names import told_apart
from rfselect.data.context import Context
from rfselect.data.matrices.calls import NO_CALL
from rfselect.data.matrices.dense import Dense
from rfselect.data.rows.lines import TextFile
from rfselect.data.table.grid import check_size
from rfselect.data.table.matrix import NamedMatrix
from rfselect.errors import InputError, cited

MAGIC = re.compile(rb"(\xef\xbb\xbf)?##fileformat=VCF")
_FIXED_COLUMNS = 9
_LATER_FIELDS = re.compile(r":[^\t]*")
_DIPLOID_CALLS = re.compile(r"(?:[01.][/|][01.]\t)*+[01.][/|][01.]")


def read_vcf(text: TextFile, context: Context) -> NamedMatrix:
    notes = context.notes
    notes.format, notes.orientation = "vcf", "samples_in_columns"
    lines = ((number, line.rstrip()) for number, line in text.lines() if line.strip() and line[:2] != "##")
    first, header = next(lines, (0, ""))
    ids = [name.strip() for name in header.split("\t")[_FIXED_COLUMNS:]]
    if not header.startswith("#CHROM") or not ids:
        raise InputError(
            "The VCF file has no #CHROM line that names samples, with tabs between them.", "no_table"
        )
    check_size(text.n_lines - first - 1, len(ids), context, 0)
    names: list[str] = []
    places: list[str] = []
    rows: list[NDArray[Any]] = []
    left_out: dict[str, list[str]] = defaultdict(list)
    quantity = (context.options.quantity or "").upper()
    for number, line in lines:
        if line.count("\t") != _FIXED_COLUMNS - 1 + len(ids):
            raise InputError(
                f"Line {number} lacks a cell for each of the {len(ids):,} samples. Is the file cut short?",
                "ragged_row",
            )
        chromosome, base, name, ref, alt, _, filters, _, keys, cells = line.split("\t", _FIXED_COLUMNS)
        name, fields, alleles = name.strip("."), keys.split(":"), alt.split(",")
        quantity = quantity or ("DS" if "DS" in fields and "GT" not in fields else "GT")
        if quantity not in ("GT", "DS"):
            raise InputError(
                "Set quantity to GT, for allele counts, or to DS, for dosages.", "unknown_quantity"
            )
        has_failed = filters.strip().upper() not in ("PASS", ".")
        if has_failed or quantity not in fields or alt == ".":
            reason = "failed a filter" if has_failed else f"no {quantity}, or no alternate allele"
            left_out[reason].append(name or f"{chromosome}:{base}")
            continue
        context.limits.check("max_variables", len(rows) + len(alleles), "variables")
        cells_so_far = (len(rows) + len(alleles)) * len(ids)
        context.limits.check("max_cells", cells_so_far // (8 if quantity == "GT" else 1), "cells of 8 bytes")
        try:
            rows += (_allele_counts if quantity == "GT" else _dosages)(
                _field(cells, fields, quantity), len(alleles)
            )
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"Line {number} has a {quantity} that cannot be read: {cited(str(error))}.", "damaged_file"
            ) from None
        names += [f"{name}_{allele}" if name and len(alleles) > 1 else name for allele in alleles]
        places += [f"{chromosome}:{base}:{ref}:{allele}" for allele in alleles]
    if not rows:
        raise InputError(f"No variant has passed its filters and has a {quantity or 'GT'} field.", "no_table")
    notes.dialect["quantity"] = quantity
    for reason, variants in left_out.items():
        notes.drop("variables", variants, reason)
    values = Dense(np.array(rows).T, NO_CALL if quantity == "GT" else None)
    return NamedMatrix(values, told_apart(names, places), ids)


def _field(cells: str, fields: list[str], wanted: str) -> str:
    """Each sample's `wanted` field, with tabs between. A cell may leave out its last fields."""
    position = fields.index(wanted)
    if position == 0:
        return _LATER_FIELDS.sub("", cells) if ":" in cells else cells
    return "\t".join((cell.split(":")[position:] or ["."])[0] for cell in cells.split("\t"))


def _allele_counts(calls: str, n_alternates: int) -> list[NDArray[Any]]:
    if n_alternates == 1 and _DIPLOID_CALLS.fullmatch(calls):
        codes = np.frombuffer(calls.encode(), np.uint8)
        first, second = codes[0::4] - ord("0"), codes[2::4] - ord("0")
        return [np.where((first > 1) | (second > 1), np.uint8(NO_CALL), first + second)]
    split = calls.split("\t")
    distinct = set(split)
    copies = ({call: _copies(call, at + 1, n_alternates) for call in distinct} for at in range(n_alternates))
    return [np.fromiter(map(own.__getitem__, split), np.uint8, len(split)) for own in copies]


def _copies(call: str, allele: int, n_alternates: int) -> int:
    parts = re.split(r"[/|]", call.lstrip("/|"))
    if "." in parts:
        return NO_CALL
    if not all(part.isdecimal() and int(part) <= n_alternates for part in parts):
        raise ValueError(call)
    return sum(int(part) == allele for part in parts)


def _dosages(cells: str, n_alternates: int) -> list[NDArray[Any]]:
    split = [["."] * n_alternates if cell == "." else cell.split(",") for cell in cells.split("\t")]
    dosages = np.array([[np.nan if part == "." else float(part) for part in cell] for cell in split])
    return list(dosages.reshape(len(split), n_alternates).T)
