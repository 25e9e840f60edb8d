"""Tables as other programs write them, and datasets as plain values. A table is a list of rows."""

import csv
import io
import math
import struct
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pandas as pd
import xlwt


def delimited(rows, delimiter=",", decimal=".", missing="", quote_all=False, ending="\n"):
    def written(cell):
        if cell is None:
            return missing
        return repr(cell).replace(".", decimal) if isinstance(cell, float) else cell

    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows([map(written, row) for row in rows])
    return text.getvalue()


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0]).set_index(rows[0][0])


def cells(reading, name):
    column = reading.dataset.column(name)
    return [
        None if math.isnan(value) else column.levels[int(value)] if column.levels else value
        for value in column.values.tolist()
    ]


def warnings(reading):
    return [notice.code for notice in reading.description.warnings]


def dropped(reading):
    return [name for item in reading.description.dropped for name in item.names]


def xls(**sheets):
    book, content = xlwt.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for row, own in enumerate(rows):
            for column, cell in enumerate(own):
                sheet.write(row, column, cell)
    book.save(content)
    return content.getvalue()


def xlsb(rows):
    """The least that [MS-XLSB] asks of a workbook with one sheet. No library writes the format."""

    def record(kind, body=b""):
        numbers = ([n] if n < 128 else [n % 128 + 128, n // 128] for n in (kind, len(body)))
        return b"".join(map(bytes, numbers)) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def cell(column, value):
        place = struct.pack("<II", column, 0)
        if isinstance(value, str):
            return record(text_cell, place + wide(value))
        return b"" if value is None else record(number_cell, place + struct.pack("<d", value))

    row_start, number_cell, text_cell, sheet_entry, dimensions = 0, 5, 6, 156, 148
    book, sheets, sheet, data = (131, 132), (143, 144), (129, 130), (145, 146)

    def within(part, body):
        return record(part[0]) + body + record(part[1])

    cells = b"".join(
        record(row_start, struct.pack("<I13x", at)) + b"".join(map(cell, range(len(row)), row))
        for at, row in enumerate(rows)
    )
    extent = record(dimensions, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    entry = record(sheet_entry, struct.pack("<II", 0, 1) + wide("rId1") + wide("data"))
    return zipped(
        {
            "xl/workbook.bin": within(book, within(sheets, entry)),
            "xl/_rels/workbook.bin.rels": '<Relationships><Relationship Id="rId1" '
            'Target="worksheets/sheet1.bin"/></Relationships>',
            "xl/worksheets/sheet1.bin": within(sheet, extent + within(data, cells)),
        }
    )


def ods(rows, more=""):
    """`more` is the XML of further rows."""

    def written(cell):
        if isinstance(cell, str):
            text = f"<text:p>{escape(cell)}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return (
            "<table:table-cell"
            + f' office:value-type="float" office:value="{cell}"' * (cell is not None)
            + "/>"
        )

    body = "".join(f"<table:table-row>{''.join(map(written, row))}</table:table-row>" for row in rows) + more
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def matrix_of(reading):
    """A row for each sample, with None for missing."""
    return transposed([cells(reading, name) for name in reading.dataset.names])
