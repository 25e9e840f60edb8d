"""From a file, whatever its format, to a dataset. The content decides the format, never the name."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

import numpy as np
from pydantic import JsonValue

from rfselect.data.context import Context, quoted
from rfselect.data.dataset import Dataset
from rfselect.data.delimited import DelimitedText
from rfselect.data.description import Description, Provenance, describe
from rfselect.data.formats import cls, counts, gct, geo, maxquant, plink
from rfselect.data.formats.h5ad import read_h5ad
from rfselect.data.formats.json_body import read_json
from rfselect.data.formats.long import read_long
from rfselect.data.formats.parquet import read_parquet
from rfselect.data.formats.workbook import Worksheet
from rfselect.data.grid import Grid, read_grid
from rfselect.data.header import Header, find_header
from rfselect.data.layout import lay_out
from rfselect.data.normalize import counts_per_million
from rfselect.data.options import DEFAULT_OPTIONS, Limits, ReadOptions
from rfselect.data.sample_sheet import Sheet, TableSheet, join
from rfselect.data.source import Source
from rfselect.data.table import Table, assemble
from rfselect.data.text import TextFile
from rfselect.data.unpacking import ZIP, first_bytes, open_unpacked
from rfselect.errors import InputError

_PARQUET = b"PAR1"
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
_FROM_SHEET = "Sample sheet: "


@dataclass(frozen=True, eq=False)
class Reading:
    dataset: Dataset
    description: Description
    labels: dict[str, JsonValue] = field(default_factory=dict)
    """Those of `name`, `reference` and `metadata` that a JSON table carried."""


def read_dataset(
    path: Path,
    samples: Path | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    limits: Limits | None = None,
) -> Reading:
    """Read the data at `path`, with the sample sheet or CLS file `samples`. Bad input is an `InputError`."""
    context = Context(options, limits or Limits.from_environment())
    sheet_context = _sheet_context(context)
    with ExitStack() as files, np.errstate(invalid="ignore", over="ignore"):
        sheet = _read_sheet(Path(samples), sheet_context, files) if samples else None
        table, labels = _read_table(files.enter_context(open_unpacked(Path(path), context)), context, sheet)
        dataset = assemble(table, context)
        if not dataset.n_variables:
            raise InputError("The table has no variables beside its ids and annotations.", "no_table")
        if (
            options.normalize or ("cpm" if context.notes.format in counts.COUNT_FORMATS else "none")
        ) == "cpm":
            counts_per_million(dataset, context)
        if sheet:
            dataset = _joined(dataset, sheet, context, sheet_context)
    _check_options_applied(dataset, context)
    return Reading(dataset, describe(dataset, context.notes), labels)


def attach_samples(
    dataset: Dataset,
    description: Description,
    samples: Path,
    options: ReadOptions = DEFAULT_OPTIONS,
    limits: Limits | None = None,
) -> Reading:
    """The same matrix with this sheet in place of any earlier one. `options` apply to the sheet."""
    notes = Provenance.model_validate(description.model_dump(exclude={"sample_sheet"}))
    notes.warnings = [notice for notice in notes.warnings if not notice.detail.startswith(_FROM_SHEET)]
    notes.dropped = [dropped for dropped in notes.dropped if not dropped.reason.startswith(_FROM_SHEET)]
    earlier = description.sample_sheet.columns if description.sample_sheet else []
    own = {name: column for name, column in dataset.annotations.items() if name not in earlier}
    dataset = replace(dataset, annotations=own)
    context = Context(options, limits or Limits.from_environment(), notes)
    sheet_context = _sheet_context(context)
    with ExitStack() as files, np.errstate(invalid="ignore", over="ignore"):
        sheet = _read_sheet(Path(samples), sheet_context, files)
        if sheet.agreement(dataset.names) > sheet.agreement(dataset.sample_labels):
            raise InputError(
                "The sheet's samples are this dataset's variables, so the data were read the wrong way "
                "round. Upload the data again together with the sheet.",
                "wrong_orientation",
            )
        dataset = _joined(dataset, sheet, context, sheet_context)
    return Reading(dataset, describe(dataset, notes))


def _read_table(file: IO[bytes], context: Context, sheet: Sheet | None) -> tuple[Table, dict[str, JsonValue]]:
    start = first_bytes(file)
    if _JSON.match(start):
        return read_json(file, context)
    if start.startswith(_HDF5):
        return read_h5ad(file, context), {}
    if _is_parquet(start):
        return _from_grid(read_parquet(file, context), context, sheet), {}
    return _from_source(_open_source(file, context), context, sheet), {}


def _is_parquet(start: bytes) -> bool:
    """PAR1 is also a gene, but no text goes on with a control character."""
    return start.startswith(_PARQUET + b"\x15")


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
    if not header.is_data:
        return _from_grid(read_grid(source, header), context, sheet)
    grid = read_grid(source, Header(header.line - 1, ["", *map(str, range(1, header.width))], header.width))
    if tool := counts.counting_tool(grid):
        del context.notes.dialect["header_line"]
        return counts.read_counts(grid, tool, False, context)
    raise InputError(
        f"{source.unit.capitalize()} {header.line}, which begins {quoted(header.names[0])}, looks like data "
        f"and not like column names. Add a header or, if this is it, set header_line to {header.line}.",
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


def _sheet_context(context: Context) -> Context:
    """A sheet has a dialect and a layout of its own."""
    shared = context.options.model_dump(include={"missing", "text_columns", "decimal", "samples_id_column"})
    return Context(ReadOptions(worksheet=context.options.samples_worksheet, **shared), context.limits)


@contextmanager
def _blaming_the_sheet() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(_FROM_SHEET + error.detail, error.code) from error


def _read_sheet(path: Path, context: Context, files: ExitStack) -> Sheet:
    with _blaming_the_sheet():
        file = files.enter_context(open_unpacked(path, context))
        start = first_bytes(file)
        if _is_parquet(start):
            return TableSheet(read_parquet(file, context), context)
        source = _open_source(file, context)
        if isinstance(source, DelimitedText) and cls.is_cls(source.text):
            return cls.ClsSheet(source.text, context)
        if geo.is_series_matrix(source):
            return TableSheet(geo.series_matrix_as_sheet(source, context), context, is_metadata=True)
        return TableSheet(read_grid(source, find_header(source)), context)


def _joined(dataset: Dataset, sheet: Sheet, context: Context, sheet_context: Context) -> Dataset:
    with _blaming_the_sheet():
        dataset = join(dataset, sheet, sheet_context)
    notes, of_sheet = context.notes, sheet_context.notes
    notes.sample_sheet = of_sheet.sample_sheet
    for notice in of_sheet.warnings:
        if notice.code != "id_like_columns":  # All of a sheet's columns are annotations anyway.
            notes.warn(notice.code, _FROM_SHEET + notice.detail)
    notes.dropped += [
        item.model_copy(update={"reason": _FROM_SHEET + item.reason}) for item in of_sheet.dropped
    ]
    return dataset


def _check_options_applied(dataset: Dataset, context: Context) -> None:
    """An option that had no effect is refused, not ignored."""
    options, notes = context.options, context.notes
    for option in ("annotations", "text_columns"):
        for name in getattr(options, option):
            dataset.column(name, option)
    applies = {
        "orientation": options.orientation == notes.orientation,
        "id_column": options.id_column == notes.id_column,
        "long": notes.format == "long",
        "repeats": notes.format == "long",
        "samples_id_column": notes.sample_sheet is not None,
        "samples_worksheet": notes.sample_sheet is not None,
        **{name: name in notes.dialect for name in ("worksheet", "quantity", "delimiter", "header_line")},
    }
    for option, applied in applies.items():
        if getattr(options, option) and not applied:
            raise InputError(
                f"{option}: this does not apply to the file, whose format is {notes.format}. Leave it out.",
                "option_not_applicable",
            )
