"""Excel workbooks (xlsx) as a source of rows."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from typing import IO
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from rfselect.data.cells.lexicon import Decimal
from rfselect.data.context import Context, library_failures, quoted
from rfselect.data.labels import as_cell, as_label
from rfselect.data.rows.dialect import settle_decimal
from rfselect.data.rows.source import Record, Source, take_head
from rfselect.data.unpacking import BLOCK_BYTES
from rfselect.errors import InputError, listing

_CELL = rb"""<(?:\w{1,20}:)?c\s(?=[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,12}))"""
_FILLED_CELL = re.compile(_CELL + rb"[^<>]*(?<!/)>")
_ERROR_CELL = re.compile(_CELL + rb"""(?=[^<>]*?\bt=["']e["'])[^<>]*(?<!/)>[^#]{0,9000}?>(#[^<]{1,20})<""")


@dataclass
class _Survey:
    """What calamine cannot tell before it loads a sheet as a dense block, and the errors that it blanks."""

    height: int = 0
    width: int = 0
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


class Worksheet(Source):
    unit = "row"

    def __init__(self, file: IO[bytes], context: Context) -> None:
        super().__init__(context)
        with library_failures("an Excel workbook"):
            archive = zipfile.ZipFile(file)
            unpacked = sum(member.file_size for member in archive.infolist())
            context.limits.check("max_unpacked_bytes", unpacked, "unpacked bytes")
            context.limits.check("max_workbook_bytes", unpacked, "unpacked bytes in the workbook")
            name, survey = _choose_sheet(archive, context)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            self._sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        context.notes.format = "xlsx"
        context.notes.dialect["worksheet"] = name
        self._errors = survey.errors
        self._mark = "."
        self.n_lines = self._sheet.end[0] + 1 if self._sheet.end else 0
        rows = (record for record in self.records(context.options.header_line or 1) if any(record.cells))
        head = take_head((line, "\0".join(cells)) for line, cells in rows)
        self.head = [Record(line, [cell.strip() for cell in text.split("\0")]) for line, text in head]

    def decimal(self, first: int) -> Decimal | None:
        """The mark of numbers that are stored as text. True numbers are then written with it too."""
        rows = islice(enumerate(self._sheet.iter_rows(), 1), first - 1, first + 59) if self.n_lines else []
        body = [
            Record(line, ["", *(c.strip() if isinstance(c, str) else "" for c in row[1:])])
            for line, row in rows
        ]
        decimal = settle_decimal(body, "tab", self.context.options.decimal)
        self._mark = "," if decimal == "comma" else "."
        return decimal

    def records(self, first: int = 1, cells_needed: int = -1) -> Iterator[Record]:
        if self._sheet.start is None:
            return
        margin = [""] * self._sheet.start[1]
        for line, row in enumerate(self._sheet.iter_rows(), 1):
            if line >= first:
                cells = margin + [
                    _text(cell, self._mark) for cell in (row[:cells_needed] if cells_needed > 0 else row)
                ]
                for column, error in self._errors.get(line, {}).items():
                    cells[column : column + 1] = [error] * (column < len(cells))
                yield Record(line, cells)


def _text(cell: object, decimal_mark: str) -> str:
    return as_label(cell).replace(".", decimal_mark) if isinstance(cell, float) else as_cell(cell)


def _choose_sheet(archive: zipfile.ZipFile, context: Context) -> tuple[str, _Survey]:
    def elements(member: str, tag: str) -> list[dict[str, str]]:
        found = ElementTree.fromstring(archive.read(member)).iterfind(f".//{{*}}{tag}")
        return [{key.rpartition("}")[2]: value for key, value in element.items()} for element in found]

    targets = {link["Id"]: link["Target"] for link in elements("xl/_rels/workbook.xml.rels", "Relationship")}
    sheets = elements("xl/workbook.xml", "sheet")
    names = [sheet["name"] for sheet in sheets]
    wanted = context.options.worksheet
    if wanted is not None and wanted not in names:
        raise InputError(
            f"The workbook has no sheet {quoted(wanted)}, only {listing(names)}.", "unknown_worksheet"
        )
    surveys = {
        sheet["name"]: _survey(archive, "xl/" + re.sub(r"^/?xl/", "", targets[sheet["id"]]), context)
        for sheet in sheets
        if sheet["name"] == wanted or (wanted is None and sheet.get("state", "visible") == "visible")
    }
    tables = [name for name, survey in surveys.items() if survey.height > 2 and survey.width > 1]
    if len(tables) > 1:
        raise InputError(
            f"Several sheets of the workbook hold a table: {listing(tables, 10)}. Name one in worksheet "
            "(for a sample sheet, in samples_worksheet).",
            "ambiguous_worksheet",
        )
    name = tables[0] if tables else max(surveys, key=lambda name: surveys[name].height * surveys[name].width)
    context.notes.drop(
        "worksheets", [other for other in names if other != name], "not the one with the table"
    )
    return name, surveys[name]


def _survey(archive: zipfile.ZipFile, member: str, context: Context) -> _Survey:
    survey = _Survey()
    with archive.open(member) as stream:
        overlap = b""
        while block := stream.read(BLOCK_BYTES):
            xml, overlap = overlap + block, block[-10_000:]
            if cells := _FILLED_CELL.findall(xml):
                columns, rows = map(set, zip(*cells, strict=True))
                survey.width = max(survey.width, *map(_column_number, columns))
                survey.height = max(survey.height, *map(int, rows))
            size = f"cells in the worksheet ({survey.height:,} rows by {survey.width:,} columns)"
            context.limits.check("max_workbook_cells", survey.height * survey.width, size)
            for column, row, error in _ERROR_CELL.findall(xml) if b">#" in xml else []:
                survey.errors[int(row)][_column_number(column) - 1] = error.decode()
    return survey


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)
