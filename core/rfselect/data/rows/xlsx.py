"""What calamine cannot tell of an xlsx worksheet before it loads it as a dense block."""

import re
import zipfile
from functools import reduce
from typing import NamedTuple
from xml.etree import ElementTree

from rfselect.data.context import Context
from rfselect.data.unpacking import BLOCK_BYTES

_TAG = rb"(?:\w{1,20}:)?"
_CELL = rb"<" + _TAG + rb"""c\s(?=[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,12}))"""
_FILLED_CELL = re.compile(_CELL + rb"[^<>]*(?<!/)>")
_HAS_FORMULA = re.compile(rb"[<:]f[ >]")
_FORMULA = re.compile(
    rb"%s([^<>]*)>\s*<%sf\b(?:[^<>]*/>|[^<>]*>[^<]*</%sf>)\s*(?:<%sv\s*/>|<%sv\b[^<>]*>([^<]*)</%sv>)?\s*</"
    % (_CELL, *[_TAG] * 5)
)


class Extent(NamedTuple):
    height: int
    width: int
    uncalculated: str | None = None
    """A cell with a formula whose result the file does not hold."""


class XlsxPackage:
    def __init__(self, archive: zipfile.ZipFile, context: Context) -> None:
        self._archive, self._context = archive, context
        links = self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        targets = {link["Id"]: "xl/" + re.sub(r"^/?xl/", "", link["Target"]) for link in links}
        self._members = {
            sheet["name"]: targets[sheet["id"]] for sheet in self._elements("xl/workbook.xml", "sheet")
        }
        settings = self._elements("xl/workbook.xml", "calcPr")
        self._awaits_calculation = any(own.get("fullCalcOnLoad") in ("1", "true") for own in settings)

    def _elements(self, member: str, tag: str) -> list[dict[str, str]]:
        found = ElementTree.fromstring(self._archive.read(member)).iterfind(f".//{{*}}{tag}")
        return [{key.rpartition("}")[2]: value for key, value in element.items()} for element in found]

    def extent(self, name: str) -> Extent:
        height = width = 0
        blank = zero = None
        has_results = False
        with self._archive.open(self._members[name]) as stream:
            overlap = b""
            while block := stream.read(BLOCK_BYTES):
                xml, overlap = overlap + block, block[-10_000:]
                if cells := _FILLED_CELL.findall(xml):
                    columns, rows = map(set, zip(*cells, strict=True))
                    width, height = max(width, *map(_column_number, columns)), max(height, *map(int, rows))
                check_cells(height, width, self._context)
                for column, row, attributes, result in (
                    _FORMULA.findall(xml) if _HAS_FORMULA.search(xml) else []
                ):
                    # A formula may well give an empty text, and is then typed as one.
                    if not result and not re.search(rb"""\bt=["']str""", attributes):
                        blank = blank or (column + row).decode()
                    elif result == b"0":
                        zero = zero or (column + row).decode()
                    else:
                        has_results = True
        # XlsxWriter puts 0 for every result, and asks the spreadsheet to calculate them.
        return Extent(
            height, width, blank or (zero if self._awaits_calculation and not has_results else None)
        )


def check_cells(height: int, width: int, context: Context) -> None:
    size = f"cells in the worksheet ({height:,} rows by {width:,} columns)"
    context.limits.check("max_workbook_cells", height * width, size)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0)
