"""Tables as other programs write them, and datasets as plain values. A table is a list of rows."""

import csv
import io
import math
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
