"""Olink's NPX exports: wide, with a column for each assay, and long, with a row for each measurement."""

import re
from collections.abc import Mapping

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.cells.categories import metadata_column
from rfselect.data.cells.lexicon import is_filled
from rfselect.data.cells.names import told_apart
from rfselect.data.context import Context, position_of
from rfselect.data.formats.long import pivot
from rfselect.data.formats.spelling import Spelling
from rfselect.data.rows.source import Source
from rfselect.data.table.grid import Grid, read_grid
from rfselect.data.table.header import Header
from rfselect.data.table.margins import occupied
from rfselect.data.table.oriented import Table, samples_in_rows
from rfselect.errors import InputError, listing

_CONTROL = re.compile(r"CONTROL_SAMPLE.*|IPC([ _-]?\d+)?|(?i:(neg(ative)?|plate)[ _](ctrl|control).*)")
# In Olink's capitals only: a lab's own "Control" is one of its groups.
_CONTROL_TYPES = ("CONTROL", "SAMPLE_CONTROL", "PLATE_CONTROL", "NEGATIVE_CONTROL")
_ABOUT_ASSAYS = re.compile(
    r"uniprot ?id|olink ?id|unit|(plate |max )?lod|[lu]loq|missing data.*|normali[sz]ation|assay warning"
    r"|lowest quantifiable level",
    re.IGNORECASE,
)
_VALUES = ("NPX", "Quantified_value")
_OF_THE_ASSAY = re.compile(
    r"UniProt|Assay.*|MissingFreq|Panel.*|Block|.*(LOD|LOQ|LQL|NPX)|Count|Unit|Normalization"
)
_BY_PANEL = ("PlateID", "QC_Warning", "SampleQC")
_SAMPLE_TYPES = ("SampleType", "Sample_Type")
_SPELLING = Spelling(
    "OlinkID", ("SampleID", "Assay", "AssayType", "Panel", *_SAMPLE_TYPES, *_BY_PANEL, *_VALUES)
)
_QC = re.compile(r"QC[ _]Warning|SampleQC")


def is_wide(source: Source) -> bool:
    return {"assay", "olinkid"} <= _first_rows(source).keys()


def _first_rows(source: Source) -> dict[str, tuple[int, list[str]]]:
    """The first row under each label, which is put in lower case."""
    return {
        next(filter(None, cells), "").replace(" ", "").lower(): (line, cells)
        for line, cells in source.head[:15][::-1]
    }


def read_wide(source: Source, context: Context) -> Table:
    above = _first_rows(source)
    line, assays = above["assay"]
    olink_ids, panels = (
        (above.get(label, (0, []))[1] + [""] * len(assays))[: len(assays)] for label in ("olinkid", "panel")
    )
    grid = read_grid(source, Header(line, assays, len(assays)))
    context.notes.format = "olink_wide"
    grid.mark_missing("No Data")
    rows, columns = occupied(grid, context)
    id_column, columns = int(columns[0]), columns[1:]
    labels = grid.written(id_column, rows)
    context.notes.drop(
        "lines", list(filter(_ABOUT_ASSAYS.fullmatch, labels)), "about the assays, not a sample"
    )
    rows = rows[[not _ABOUT_ASSAYS.fullmatch(label) for label in labels]]
    rows = _without_controls(grid, rows, id_column, context)
    table = samples_in_rows(grid, rows, columns, grid.written(id_column, rows))
    table.names = told_apart(table.names, [olink_ids[at] or panels[at] for at in columns.tolist()])
    table.annotations = {
        name
        for name, at in zip(table.names, columns, strict=True)
        if not olink_ids[at].upper().startswith("OID")
    }
    flags = [(name, at) for name, at in zip(table.names, columns.tolist(), strict=True) if _QC.match(name)]
    _warn_of_flags(table, {name: grid.written(at, rows) for name, at in flags}, context)
    return table


def is_long(header: list[str]) -> bool:
    names = set(_SPELLING.restored(header[:100]))
    return {"SampleID", "OlinkID"} <= names and not names.isdisjoint(_VALUES)


def read_long(grid: Grid, context: Context) -> Table:
    header = grid.header = _SPELLING.restored(grid.header)
    quantity = context.notes.dialect["quantity"] = context.options.quantity or next(
        filter(header.__contains__, _VALUES)
    )
    sample, assay, value = (
        header.index("SampleID"),
        header.index("OlinkID"),
        position_of(quantity, header, "quantity"),
    )
    grid.mark_missing("No Data", value)
    rows, columns = occupied(grid, context)
    rows = _without_controls(grid, rows, sample, context)
    if "AssayType" in header:
        is_control = np.array(
            [kind.endswith("ctrl") for kind in grid.written(header.index("AssayType"), rows)]
        )
        context.notes.drop(
            "variables", list(dict.fromkeys(grid.written(assay, rows[is_control]))), "a control assay"
        )
        rows = rows[~is_control]
    by_panel = [header.index(name) for name in _BY_PANEL if name in header]
    unused = [at for at in columns.tolist() if at != value and _OF_THE_ASSAY.fullmatch(header[at])]
    context.notes.drop("columns", [header[at] for at in unused], "not about the samples")
    table = pivot(grid, rows, np.setdiff1d(columns, by_panel + unused), (sample, assay, value), context)
    context.notes.format = "olink_long"
    if "Assay" in header:
        symbols = dict(zip(grid.written(assay, rows), grid.written(header.index("Assay"), rows), strict=True))
        table.names = told_apart([symbols[name] for name in table.names], table.names)
    for column in by_panel:
        per_panel = _per_panel(grid, rows, column, table.ids or [], context)
        table.metadata |= {name: metadata_column(name, cells, context) for name, cells in per_panel.items()}
        if _QC.match(header[column]):
            _warn_of_flags(table, per_panel, context)
    return table


def _without_controls(grid: Grid, rows: Ints, id_column: int, context: Context) -> Ints:
    ids = grid.written(id_column, rows)
    controls = dict.fromkeys(filter(_CONTROL.fullmatch, dict.fromkeys(ids)))
    for name in filter(grid.header.__contains__, _SAMPLE_TYPES):
        kinds = zip(ids, grid.written(grid.header.index(name), rows), strict=True)
        controls |= {sample: None for sample, kind in kinds if kind in _CONTROL_TYPES}
    context.notes.drop("samples", list(controls), "one of Olink's controls")
    kept: Ints = rows[np.array([sample not in controls for sample in ids], np.bool_)]
    if not len(kept):
        raise InputError("The file has no samples beside Olink's controls.", "no_table")
    return kept


def _per_panel(grid: Grid, rows: Ints, column: int, ids: list[str], context: Context) -> dict[str, list[str]]:
    """A sample has a plate and a flag on each panel. Several within one panel are listed together."""
    rows = rows[is_filled(grid.cells[rows, column])]
    panels = grid.written(grid.header.index("Panel"), rows) if "Panel" in grid.header else [""] * len(rows)
    samples = grid.written(grid.header.index("SampleID"), rows)
    found: dict[str, dict[str, list[str]]] = {}
    for panel, sample, cell in sorted(set(zip(panels, samples, grid.written(column, rows), strict=True))):
        found.setdefault(panel, {}).setdefault(sample, []).append(cell)
    context.limits.check("max_annotations", len(found), "panels")
    names = told_apart([grid.header[column]] * len(found), list(found))
    return {
        name: [", ".join(cells.get(sample, [])) for sample in ids]
        for name, cells in zip(names, found.values(), strict=True)
    }


def _warn_of_flags(table: Table, flags: Mapping[str, list[str]], context: Context) -> None:
    by_sample = zip(table.ids or [], *flags.values(), strict=True)
    if flagged := [sample for sample, *own in by_sample if re.search("(?i)warn|fail", " ".join(own))]:
        detail = (
            f"Olink's quality control flags {listing(flagged)}. They are kept: name any in exclude_samples."
        )
        context.notes.warn("flagged_samples", detail)
