"""Handing a file to the reader of its format. The content decides the format, never the name."""

import re
from typing import IO

from pydantic import JsonValue

from rfselect.data.context import Context, quoted
from rfselect.data.formats import counts, gct, geo, maxquant, plink
from rfselect.data.formats.h5ad import read_h5ad
from rfselect.data.formats.json_body import read_json
from rfselect.data.formats.long import read_long
from rfselect.data.formats.parquet import read_parquet
from rfselect.data.rows.delimited import DelimitedText
from rfselect.data.rows.lines import TextFile
from rfselect.data.rows.source import Source
from rfselect.data.rows.workbook import Worksheet
from rfselect.data.sheets import cls
from rfselect.data.sheets.by_id import SheetById
from rfselect.data.sheets.joining import Sheet
from rfselect.data.table.grid import Grid, check_extent, read_grid
from rfselect.data.table.header import Header, find_header
from rfselect.data.table.layout import lay_out
from rfselect.data.table.oriented import Table
from rfselect.data.unpacking import ZIP, first_bytes
from rfselect.errors import InputError

_PARQUET = b"PAR1\x15"  # PAR1 is also a gene, but no text goes on with a control character.
_HDF5 = b"\x89HDF\r\n\x1a\n"
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*("|\}|$)|\[\s*[\[{])')
_NOT_READ = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    rb"%PDF": "a PDF document",
    rb"RD[XA]\d\n|X\n\0\0": "an R data file",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML",
    rb"##fileformat=VCF": "VCF (PLINK's --recode A makes a table of it)",
    rb"%%MatrixMarket": "a Matrix Market file, which has no names",
}


def read_table(file: IO[bytes], context: Context, sheet: Sheet | None) -> tuple[Table, dict[str, JsonValue]]:
    start = first_bytes(file)
    if _JSON.match(start):
        return read_json(file, context)
    if start.startswith(_HDF5):
        return read_h5ad(file, context), {}
    if start.startswith(_PARQUET):
        return _from_grid(read_parquet(file, context), context, sheet), {}
    return _from_source(_open_source(file, context), context, sheet), {}


def read_sheet(file: IO[bytes], context: Context) -> Sheet:
    if first_bytes(file).startswith(_PARQUET):
        return SheetById(read_parquet(file, context), context)
    source = _open_source(file, context)
    if isinstance(source, DelimitedText) and cls.is_cls(source.text):
        return cls.ClsSheet(source.text, context)
    if geo.is_series_matrix(source):
        return SheetById(geo.series_matrix_as_sheet(source, context), context, is_metadata=True)
    return SheetById(read_grid(source, find_header(source)), context)


def check_start(start: IO[bytes], context: Context) -> None:
    """Refuse a text table whose first part is too large already."""
    if _JSON.match(first_bytes(start)):
        return
    context = Context(context.options, context.limits)
    try:
        source = DelimitedText(TextFile(start, context), context)
        header = find_header(source)
    except InputError:
        return  # Another format, or a fault that is reported when the file is read.
    check_extent(source, header)


def _open_source(file: IO[bytes], context: Context) -> Source:
    start = first_bytes(file)
    if start.startswith(ZIP):
        return Worksheet(file, context)
    for magic, kind in _NOT_READ.items():
        if re.match(magic, start):
            raise InputError(f"The file is {kind}. Save the table as CSV or xlsx.", "unsupported_format")
    return DelimitedText(TextFile(file, context), context)


def _from_source(source: Source, context: Context, sheet: Sheet | None) -> Table:
    if geo.is_series_matrix(source):
        return geo.read_series_matrix(source, context)
    if gct.is_gct(source):
        return gct.read_gct(source, context)
    header = find_header(source)
    if header.is_data:
        return _without_header(source, header, context)
    grid = read_grid(source, header)
    if not context.options.header_line and counts.has_gene_for_header(header.names, grid):
        raise _damaged_first_gene(source, header.line)
    return _from_grid(grid, context, sheet)


def _without_header(source: Source, first: Header, context: Context) -> Table:
    """Only the tools that count reads may leave the header out."""
    grid = read_grid(source, Header(first.line - 1, ["", *map(str, range(1, first.width))], first.width))
    if not (tool := counts.counting_tool(grid)):
        raise InputError(
            f"{source.unit.capitalize()} {first.line}, which begins {quoted(first.names[0])}, looks like "
            "data and not like column names. Add a header or, if this is it, set header_line to "
            f"{first.line}.",
            "no_header",
        )
    for line, cells in source.head:
        if line < first.line and cells and counts.is_like_first_gene(cells[0], grid):
            raise _damaged_first_gene(source, line)
    del context.notes.dialect["header_line"]
    return counts.read_counts(grid, tool, False, context)


def _damaged_first_gene(source: Source, line: int) -> InputError:
    text = " ".join(next(source.records(line)).cells)
    return InputError(
        f"{source.unit.capitalize()} {line}, {quoted(text)}, looks like a gene whose name or count is "
        f"damaged, and not like column names. Correct it or, if it is the header, set header_line to {line}.",
        "no_header",
    )


def _from_grid(grid: Grid, context: Context, sheet: Sheet | None) -> Table:
    if context.options.long:
        return read_long(grid, context)
    if tool := counts.counting_tool(grid):
        return counts.read_counts(grid, tool, True, context)
    if plink.is_plink(grid):
        return plink.read_plink(grid, context)
    if maxquant.is_protein_groups(grid):
        return maxquant.read_protein_groups(grid, context)
    return lay_out(grid, context, sheet)
