"""Which worksheet of a workbook holds the data, and which its sample sheet."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rfselect.data.cells.names import OUTCOME_NAME, VARIABLE_ID
from rfselect.data.context import Context
from rfselect.data.options import ReadOptions
from rfselect.data.rows.workbook import Workbook
from rfselect.data.table.header import find_header
from rfselect.errors import InputError, listing, remedy

_ABOUT_SAMPLES = re.compile(
    r"sample|meta ?data|clinical|pheno|design|patient|subject|group|coldata", re.IGNORECASE
)
_WIDEST_UNNAMED_SHEET = 30


class Worksheets(NamedTuple):
    data: str
    samples: str | None = None
    """Unless an option named it, this is a guess that its ids have yet to bear out."""
    rests_on_guess: bool = False
    """If the guess fails, `data` is in doubt too."""


def choose_worksheets(workbook: Workbook, context: Context, usual: Sequence[str] = ()) -> Worksheets:
    """The data are in the one that is named, else the first of the `usual` ones, else the only table."""
    options = context.options
    if data := options.worksheet or next(filter(workbook.names.__contains__, usual), None):
        named = [name for name in workbook.names if name != data and _ABOUT_SAMPLES.search(name)]
        is_clear = len(named) == 1 and _describes_samples(workbook, named[0], context)
        return Worksheets(data, options.samples_worksheet or (named[0] if is_clear else None))
    samples = options.samples_worksheet
    tables = [name for name in workbook.tables if name != samples] or workbook.tables
    if len(tables) == 2 and not samples and (samples := _sample_sheet_among(workbook, tables, context)):
        tables.remove(samples)
    if len(tables) > 1:
        raise several_tables(workbook)
    return Worksheets(tables[0], samples, rests_on_guess=True)


def choose_sample_worksheet(workbook: Workbook, context: Context) -> str:
    """In a workbook that was given as the sample sheet."""
    if given := context.options.worksheet:
        return given
    tables = workbook.tables
    if name := tables[0] if len(tables) == 1 else _sample_sheet_among(workbook, tables, context):
        return name
    raise several_tables(workbook)


def several_tables(workbook: Workbook) -> InputError:
    return InputError(
        f"Several sheets of the workbook hold a table: {listing(workbook.tables, 10)}. Name the data's in "
        "worksheet, and a sample sheet's in samples_worksheet.",
        "ambiguous_worksheet",
        remedy("worksheet", *workbook.tables),
        remedy("samples_worksheet", *workbook.tables),
    )


def _sample_sheet_among(workbook: Workbook, tables: list[str], context: Context) -> str | None:
    named = list(filter(_ABOUT_SAMPLES.search, tables))
    if len(named) != 1 and len(tables) == 2 and workbook.size(tables[0]) != workbook.size(tables[1]):
        named = [min(tables, key=workbook.size)]
    return named[0] if len(named) == 1 and _describes_samples(workbook, named[0], context) else None


def _describes_samples(workbook: Workbook, name: str, context: Context) -> bool:
    """A second matrix, or a table about the genes, must not pass for a sample sheet."""
    try:
        header = list(
            filter(None, find_header(workbook.worksheet(name, Context(ReadOptions(), context.limits))).names)
        )
    except InputError:
        return False
    if not header or VARIABLE_ID.fullmatch(header[0][:100]):
        return False
    has_outcome = len(header) <= _WIDEST_UNNAMED_SHEET and any(map(OUTCOME_NAME.fullmatch, header))
    return has_outcome or bool(_ABOUT_SAMPLES.search(name))
