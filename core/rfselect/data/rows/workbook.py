"""Workbooks (xlsx, xlsb, xls and ods), through calamine, as sources of rows."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import IO, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from rfselect.data.cells.lexicon import Decimal
from rfselect.data.context import Context, library_failures
from rfselect.data.isolation import Loaded, allow_memory, allow_time, load_isolated
from rfselect.data.labels import as_cell, as_label
from rfselect.data.rows.dialect import settle_decimal
from rfselect.data.rows.source import Record, Source, take_head
from rfselect.data.rows.xlsx import Extent, XlsxPackage, check_cells
from rfselect.data.unpacking import ZIP, first_bytes, workbook_format
from rfselect.errors import InputError, cited, listing, remedy

_XLS = b"\xd0\xcf\x11\xe0"
_KIND = "a workbook"
_MEMORY_PER_CELL = 100
_LEAST_MEMORY = 1 << 28
_ODS_WITHOUT_RESULT = re.compile(
    rb"<table:table-cell(?=[^<>]*table:formula=)(?![^<>]*value-type=)[^<>]*(/>|>\s*(<text:p/>)?\s*</)"
)
_ODS_ERROR = re.compile(rb'office:string-value=""(?=[^<>]*value-type="error")')


class _Cells(NamedTuple):
    """From the worksheet's first row and column on."""

    height: int
    rows: Callable[[], Iterable[Sequence[object]]]


def is_workbook(start: bytes) -> bool:
    return start.startswith((ZIP, _XLS))


class Workbook:
    def __init__(self, file: IO[bytes], context: Context) -> None:
        self._extent: Callable[[str], Extent]
        self._cells: Callable[[str], _Cells]
        with library_failures(_KIND):
            archive = zipfile.ZipFile(file) if first_bytes(file).startswith(ZIP) else None
            self._format = workbook_format(archive) if archive else "xls"
            unpacked = sum(member.file_size for member in archive.infolist()) if archive else file.seek(0, 2)
            context.limits.check("max_unpacked_bytes", unpacked, "unpacked bytes")
            context.limits.check("max_workbook_bytes", unpacked, "unpacked bytes in the workbook")
            if archive and self._format == "xlsx":
                self._open_xlsx(file, XlsxPackage(archive, context))
            else:
                self._load(file, context)

    def _open_xlsx(self, file: IO[bytes], package: XlsxPackage) -> None:
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        self.names, self._visible = book.sheet_names, _visible_sheets(book)
        self._extent = cache(package.extent)
        self._cells = cache(lambda name: _cells_of(book, name))

    def _load(self, file: IO[bytes], context: Context) -> None:
        about, _ = load_isolated(load_workbook, file, _KIND, context)
        self.names, self._visible = list(about["sheets"]), about["visible"]
        self._extent = lambda name: Extent(len(rows := about["sheets"][name]), len(rows[0]) if rows else 0)
        self._cells = lambda name: _Cells(len(about["sheets"][name]), lambda: about["sheets"][name])

    def size(self, name: str) -> int:
        with library_failures(_KIND):
            return self._extent(name).height * self._extent(name).width

    @cached_property
    def tables(self) -> list[str]:
        """The visible worksheets that are large enough to hold a table or, failing that, the largest."""
        with library_failures(_KIND):
            found = [
                name
                for name in self._visible
                if self._extent(name).height > 2 and self._extent(name).width > 1
            ]
            return found or [max(self._visible, key=self.size)]

    def worksheet(self, name: str, context: Context) -> "Worksheet":
        if name not in self.names:
            raise InputError(
                f"The workbook has no sheet {cited(name)}, only {listing(self.names)}.",
                "unknown_worksheet",
                remedy("worksheet", *self.names),
            )
        with library_failures(_KIND):
            if cell := self._extent(name).uncalculated:
                raise _uncalculated(f"Cell {cell} of {cited(name)}")
            worksheet = Worksheet(self._cells(name), context)
        context.notes.format = self._format or "xlsx"
        context.notes.dialect["worksheet"] = name
        return worksheet


def load_workbook(file: IO[bytes], context: Context) -> Loaded:
    """In the child process, for the formats whose worksheets have no size until they are loaded."""
    allow_time(10 * file.seek(0, 2), context)
    allow_memory(_LEAST_MEMORY + _MEMORY_PER_CELL * context.limits.max_workbook_cells)
    if first_bytes(file).startswith(ZIP) and workbook_format(archive := zipfile.ZipFile(file)) == "ods":
        file = _ods_with_errors_shown(archive)
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
    except CalamineError as error:
        raise InputError(
            f"The file is a workbook with a password, a damaged one, or another Office document "
            f"({cited(str(error))}). Save the table again as xlsx, without a password.",
            "unsupported_format",
        ) from error
    sheets = {}
    for name in book.sheet_names:
        last_row, last_column = book.get_sheet_by_name(name, load_merged_cells=False).end or (0, 0)
        check_cells(last_row + 1, last_column + 1, context)
        sheets[name] = [
            [c if isinstance(c, float) else _text(c, ".") for c in row]
            for row in _cells_of(book, name).rows()
        ]
    return {"sheets": sheets, "visible": _visible_sheets(book)}, []


def _ods_with_errors_shown(archive: zipfile.ZipFile) -> IO[bytes]:
    """A cell such as #DIV/0! has a blank value beside its text, and calamine would take the blank."""
    content, file = archive.read("content.xml"), io.BytesIO()
    if _ODS_WITHOUT_RESULT.search(content):
        raise _uncalculated("A cell")
    with zipfile.ZipFile(file, "w") as copy:
        copy.writestr("content.xml", _ODS_ERROR.sub(b"", content))
        for name in {"mimetype", "META-INF/manifest.xml"}.intersection(archive.namelist()):
            copy.writestr(name, archive.read(name))
    return file


def _uncalculated(place: str) -> InputError:
    return InputError(
        f"{place} holds a formula, and the file does not hold its result. Open the workbook in Excel or "
        "LibreOffice, let it calculate, and save it.",
        "uncalculated_formula",
    )


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def _cells_of(book: CalamineWorkbook, name: str) -> _Cells:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None or sheet.end is None:
        return _Cells(0, list)
    margin: list[object] = [""] * sheet.start[1]
    return _Cells(
        sheet.end[0] + 1, lambda: ([*margin, *row] for row in sheet.iter_rows(preserve_errors=True))
    )


class Worksheet(Source):
    unit = "row"

    def __init__(self, cells: _Cells, context: Context) -> None:
        super().__init__(context)
        self.n_lines, self._rows = cells
        self._mark = "."
        filled = (record for record in self.records(context.options.header_line or 1) if any(record.cells))
        head = take_head((line, "\0".join(cells)) for line, cells in filled)
        self.head = [Record(line, [cell.strip() for cell in text.split("\0")]) for line, text in head]

    def decimal(self, first: int, usual: Decimal | None = None) -> Decimal | None:
        """The mark of numbers that are stored as text. True numbers are then written with it too."""
        body = [
            Record(line, ["", *(c.strip() if isinstance(c, str) else "" for c in row[1:])])
            for line, row in islice(enumerate(self._rows(), 1), first - 1, first + 59)
        ]
        decimal = settle_decimal(body, "tab", self.context.options.decimal or usual)
        self._mark = "," if decimal == "comma" else "."
        return decimal

    def records(self, first: int = 1, cells_needed: int = -1) -> Iterator[Record]:
        for line, row in islice(enumerate(self._rows(), 1), max(first - 1, 0), None):
            yield Record(
                line, [_text(cell, self._mark) for cell in (row[:cells_needed] if cells_needed > 0 else row)]
            )


def _text(cell: object, decimal_mark: str) -> str:
    if isinstance(cell, float):
        return as_label(cell).replace(".", decimal_mark)
    return cell.value if isinstance(cell, CellError) else as_cell(cell)
