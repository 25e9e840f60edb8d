"""Handing a file to the reader of its format. The content decides the format, never the name."""

from dataclasses import dataclass, field
from typing import IO

from pydantic import JsonValue

from rfselect.data.context import Context
from rfselect.data.formats import (
    biom,
    counts,
    diann,
    fragpipe,
    gct,
    geo,
    hdf5,
    json_body,
    long,
    maxquant,
    metabolon,
    mothur,
    olink,
    parquet,
    plink_bed,
    plink_raw,
    r_data,
    somascan,
    tenx,
    unread,
    vcf,
)
from rfselect.data.rows.delimited import DelimitedText
from rfselect.data.rows.lines import TextFile
from rfselect.data.rows.source import Source
from rfselect.data.rows.workbook import Workbook, is_workbook
from rfselect.data.sheets import cls
from rfselect.data.sheets.by_id import SheetById
from rfselect.data.sheets.joining import Sheet, blaming_the_sheet, sheet_context
from rfselect.data.sheets.worksheets import choose_sample_worksheet, choose_worksheets, several_tables
from rfselect.data.table.grid import Grid, check_extent, read_grid
from rfselect.data.table.header import Header, find_header
from rfselect.data.table.layout import lay_out
from rfselect.data.table.margins import occupied
from rfselect.data.table.matrix import NamedMatrix
from rfselect.data.table.oriented import Table
from rfselect.data.unpacking import Parcel, first_bytes
from rfselect.errors import InputError, cited, remedy

_BY_FIRST_LINES = (
    (geo.is_series_matrix, geo.read_series_matrix),
    (gct.is_gct, gct.read_gct),
    (somascan.is_adat, somascan.read_adat),
    (olink.is_wide, olink.read_wide),
    (metabolon.has_steps, metabolon.read_steps),
    (mothur.is_shared, mothur.read_shared),
)
_BY_HEADER = (
    (plink_raw.is_plink, plink_raw.read_pedigree),
    (maxquant.is_protein_groups, maxquant.read_protein_groups),
    (fragpipe.is_fragpipe, fragpipe.read_fragpipe),
    (diann.is_diann, diann.read_diann),
    (olink.is_long, olink.read_long),
)


@dataclass(frozen=True)
class Contents:
    data: Table | NamedMatrix
    sheet: Sheet | None
    """The one that was given, else one that the workbook holds."""
    labels: dict[str, JsonValue] = field(default_factory=dict)


def read_contents(parcel: Parcel, context: Context, sheet: Sheet | None) -> Contents:
    file, start = parcel.file, first_bytes(parcel.file)
    if json_body.MAGIC.match(start):
        content = json_body.json_content(file, context)
        if biom.is_biom(content):
            return Contents(biom.read_biom(content, context), sheet)
        table, labels = json_body.read_json(content, context)
        return Contents(table, sheet, labels)
    if is_workbook(start):
        return _from_workbook(Workbook(file, context), context, sheet)
    if matrix := _matrix(parcel, context):
        return Contents(matrix, sheet)
    if grid := _typed_grid(file, context):
        return Contents(_from_grid(grid, context, sheet), sheet)
    return Contents(_from_source(_text(file, context), context, sheet), sheet)


def read_sheet(file: IO[bytes], context: Context) -> Sheet:
    if grid := _typed_grid(file, context):
        return SheetById(grid, context)
    if is_workbook(first_bytes(file)):
        workbook = Workbook(file, context)
        return _sheet_from(workbook.worksheet(choose_sample_worksheet(workbook, context), context))
    source = _text(file, context)
    return cls.ClsSheet(source.text, context) if cls.is_cls(source.text) else _sheet_from(source)


def check_start(start: IO[bytes], context: Context) -> None:
    """Refuse a text table whose first part is too large already."""
    if json_body.MAGIC.match(first_bytes(start)) or first_bytes(start).startswith(tenx.MAGIC):
        return
    context = Context(context.options, context.limits)
    try:
        source = DelimitedText(TextFile(start, context), context)
        header = find_header(source)
    except InputError:
        return  # Another format, or a fault that is reported when the file is read.
    check_extent(source, header)


def _matrix(parcel: Parcel, context: Context) -> NamedMatrix | None:
    start = first_bytes(parcel.file)
    if start.startswith(hdf5.MAGIC):
        return hdf5.read_hdf5(parcel.file, context)
    if start.startswith(plink_bed.MAGIC):
        return plink_bed.read_bed(parcel, context)
    if start.startswith(tenx.MAGIC):
        return tenx.read_matrix_market(parcel, context)
    return vcf.read_vcf(TextFile(parcel.file, context), context) if vcf.MAGIC.match(start) else None


def _typed_grid(file: IO[bytes], context: Context) -> Grid | None:
    if first_bytes(file).startswith(parquet.MAGIC):
        return parquet.read_parquet(file, context)
    return r_data.read_r_data(file, context) if r_data.MAGIC.match(first_bytes(file)) else None


def _text(file: IO[bytes], context: Context) -> DelimitedText:
    unread.refuse_by_start(first_bytes(file))
    return DelimitedText(TextFile(file, context), context)


def _sheet_from(source: Source) -> Sheet:
    context = source.context
    if geo.is_series_matrix(source):
        return SheetById(geo.series_matrix_as_sheet(source, context), context, is_metadata=True)
    grid = read_grid(source, find_header(source))
    plink_raw.mark_missing_in_psam(grid)
    return SheetById(grid, context)


def _from_workbook(workbook: Workbook, context: Context, sheet: Sheet | None) -> Contents:
    options = context.options
    if not options.worksheet:
        unread.refuse_by_worksheets(workbook.names)
    if sheet:  # The options that begin with `samples_` are about its own workbook.
        options = options.model_copy(update={"samples_worksheet": None})
    data, samples, rests_on_guess = choose_worksheets(
        workbook, Context(options, context.limits), metabolon.UNIMPUTED_WORKSHEETS
    )
    source = workbook.worksheet(data, context)
    if metabolon.has_parts(workbook):
        table, used = metabolon.read_parts(workbook, source, context), [data, *metabolon.PARTS]
    elif sheet or samples is None:
        table, used = _from_source(source, context, sheet), [data]
    else:
        with blaming_the_sheet():
            sheet = _sheet_from(workbook.worksheet(samples, sheet_context(context)))
        table, used = _from_source(source, context, sheet), [data, samples]
        if options.samples_worksheet or sheet.fits(table.ids or [], table.names):
            context.notes.dialect["samples_worksheet"] = samples
        elif rests_on_guess:
            raise several_tables(workbook)
        else:
            sheet, used = None, [data]
    context.notes.drop(
        "worksheets", [name for name in workbook.names if name not in used], "not the one with the table"
    )
    return Contents(table, sheet)


def _from_source(source: Source, context: Context, sheet: Sheet | None) -> Table:
    for is_format, read in _BY_FIRST_LINES:
        if is_format(source):
            return read(source, context)
    header = find_header(source)
    if header.is_data:
        return _without_header(source, header, context)
    # These tools end many rows in empty cells, whose tabs an editor or a transfer may have stripped.
    source.rows_may_end_early = maxquant.is_protein_groups(header.names) or diann.is_diann(header.names)
    grid = read_grid(source, header)
    if not context.options.header_line:
        if counts.is_named_gene(grid):
            return _without_header(source, header, context)
        if counts.has_gene_for_header(header.names, grid):
            raise _damaged_first_gene(source, header.line)
    return _from_grid(grid, context, sheet)


def _without_header(source: Source, first: Header, context: Context) -> Table:
    """Only the tools that count reads may leave the header out."""
    grid = read_grid(source, Header(first.line - 1, ["", *map(str, range(1, first.width))], first.width))
    if not (tool := counts.counting_tool(grid)):
        raise InputError(
            f"{source.unit.capitalize()} {first.line}, which begins {cited(first.names[0])}, looks like "
            "data and not like column names. Add a header or, if this is it, set header_line to "
            f"{first.line}.",
            "no_header",
            remedy("header_line", first.line),
        )
    for line, cells in source.head:
        if line < first.line and cells and counts.is_like_first_gene(cells[0], grid):
            raise _damaged_first_gene(source, line)
    del context.notes.dialect["header_line"]
    return counts.read_counts(grid, tool, False, context)


def _damaged_first_gene(source: Source, line: int) -> InputError:
    text = " ".join(next(source.records(line)).cells)
    return InputError(
        f"{source.unit.capitalize()} {line}, {cited(text)}, looks like a gene whose name or count is "
        f"damaged, and not like column names. Correct it or, if it is the header, set header_line to {line}.",
        "no_header",
        remedy("header_line", line),
    )


def _from_grid(grid: Grid, context: Context, sheet: Sheet | None) -> Table:
    if not context.options.long:
        unread.refuse_by_columns(grid.header)
        if tool := counts.counting_tool(grid):
            return counts.read_counts(grid, tool, True, context)
        for is_format, read in _BY_HEADER:
            if is_format(grid.header):
                return read(grid, context)
    rows, columns = occupied(grid, context)
    if roles := long.find_roles(grid, rows, columns, context):
        return long.pivot(grid, rows, columns, roles, context)
    return lay_out(grid, rows, columns, context, sheet)
