"""Tables as other programs write them, and datasets as plain values. A table is a list of rows."""

import csv
import io
import math

import openpyxl
import pandas as pd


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
