"""One table in every form is one dataset, and gives one selection."""

import bz2
import gzip
import json
import lzma

import numpy as np
import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

import rfselect
from tests.data.writing import cells, delimited, frame, ods, transposed, workbook, xls, xlsb, zipped


def make_table():
    random = np.random.default_rng(5)
    names = ["Na", "HLA-DRB1", "Größe µg", "P1;P2", "PC(34:1), total", *(f"g{i}" for i in range(250))]
    values = random.normal(size=(30, len(names)))
    values[::2, :3] += 3
    rows = [
        [f"{sample + 1:03}", ("tumor", "normal")[sample % 2], *row]
        for sample, row in enumerate(values.round(5).tolist())
    ]
    rows[3][4] = rows[8][-1] = rows[9][10] = rows[9][11] = None
    return [["sample_id", "class", *names], *rows]


def as_json(rows):
    ids, *columns = transposed(rows[1:])
    return json.dumps({"variables": rows[0][1:], "sample_ids": ids, "values": transposed(columns)})


TABLE = make_table()
CLEAN = delimited(TABLE)
BLANKS = [None] * (len(TABLE[0]) - 1)
SAME_DATASET = {
    "tabs": lambda: delimited(TABLE, "\t"),
    "semicolons": lambda: delimited(TABLE, ";"),
    "spaces": lambda: delimited(TABLE, " ", missing="NA"),
    "aligned spaces": lambda: delimited(TABLE, " ", missing="NA").replace(" -", "    -"),
    "decimal commas": lambda: delimited(TABLE, ";", ","),
    "quoted decimal commas": lambda: delimited(TABLE, ",", ","),
    "all quoted": lambda: delimited(TABLE, quote_all=True),
    "CRLF": lambda: delimited(TABLE, ending="\r\n"),
    "CR": lambda: delimited(TABLE, ending="\r"),
    "BOM": lambda: CLEAN.encode("utf-8-sig"),
    "Excel on Windows": lambda: ("sep=;\r\n" + delimited(TABLE, ";", ",", ending="\r\n")).encode("cp1252"),
    "Excel's Unicode text": lambda: delimited(TABLE, "\t", ending="\r\n").encode("utf-16"),
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "bzip2": lambda: bz2.compress(CLEAN.encode()),
    "xz": lambda: lzma.compress(CLEAN.encode()),
    "zip": lambda: zipped({"table.csv": CLEAN}),
    "xlsx": lambda: workbook(data=TABLE),
    "xlsx with margins": lambda: workbook(notes=[["hi"]], data=[["Title"], [], *([None, *r] for r in TABLE)]),
    "gzipped xlsx": lambda: gzip.compress(workbook(data=transposed(TABLE))),
    "xls": lambda: xls(data=transposed(TABLE)),
    "xlsb": lambda: xlsb(TABLE),
    "ods": lambda: ods(TABLE),
    "titles": lambda: "Study 12, final\nExported,2024-01-05\n\n" + CLEAN,
    "padded titles": lambda: delimited([["Study 12", *BLANKS], [None, *BLANKS], *TABLE]),
    "comments": lambda: '# made by a 5" tool, v2\n# another\n' + CLEAN + "# end\n",
    "empty rows": lambda: delimited([*TABLE[:5], [], [None, *BLANKS], *TABLE[5:], [None, *BLANKS]]),
    "empty columns": lambda: delimited([[None, *row[:3], None, *row[3:], None] for row in TABLE]),
    "trailing delimiters": lambda: delimited([TABLE[0], *([*row, None] for row in TABLE[1:])]),
    "spaces around cells": lambda: delimited(TABLE, "\t").replace("\t", " \t "),
    "units": lambda: delimited([TABLE[0], [None, None, *["mg/L"] * 255], *TABLE[1:]]),
    "total and note": lambda: delimited([*TABLE, ["Total", None, *[1.5] * 255], ["By AB", *BLANKS]]),
    **{
        f"missing as {text}": lambda text=text: delimited(TABLE, missing=text)
        for text in ["NA", "n/a", "NaN", "NULL", "#N/A", "[Not Available]"]
    },
    "write.table": lambda: delimited([TABLE[0][1:], *TABLE[1:]], " ", missing="NA", quote_all=True),
    "write.csv": lambda: delimited([["", *TABLE[0][1:]], *TABLE[1:]], missing="NA"),
    "write.csv with row numbers": lambda: delimited([[str(n or ""), *row] for n, row in enumerate(TABLE)]),
    "ids last": lambda: delimited([[*row[1:], row[0]] for row in TABLE]),
    "samples in columns": lambda: delimited(transposed(TABLE)),
    "Parquet": lambda: frame(TABLE).to_parquet(),
    "JSON": lambda: as_json(TABLE),
}
MATRIX = [[row[0], *row[2:]] for row in TABLE]
SHEET = delimited([row[:2] for row in [TABLE[0], *TABLE[:0:-1]]])
LONG = [[*row[:2], name, cell] for row in TABLE[1:] for name, cell in zip(TABLE[0][2:], row[2:], strict=True)]
SAME_SELECTION = {
    "sheet": lambda read: read(delimited(MATRIX), SHEET),
    "sheet, samples in columns": lambda read: read(delimited(transposed(MATRIX), "\t"), SHEET),
    "one workbook": lambda read: read(workbook(genes=transposed(MATRIX), about=[row[:2] for row in TABLE])),
    "long": lambda read: read(
        delimited([["id", "class", "test", "result"], *(row for row in LONG[::-1] if row[3] is not None)]),
        long=["id", "test", "result"],
    ),
}


def select(reading):
    result = rfselect.select(reading.dataset, outcome="class", method="vita", forest={"trees": 200}, seed=1)
    return result.selected, dict(zip(result.table["name"], result.table["importance"], strict=True))


@pytest.fixture(scope="module")
def clean(read):
    reading = read(CLEAN)
    assert reading.dataset.sample_ids == [row[0] for row in TABLE[1:]]
    assert [[name, *cells(reading, name)] for name in reading.dataset.names] == transposed(TABLE)[1:]
    selected, importances = select(reading)
    assert {"Na", "HLA-DRB1", "Größe µg"} <= set(selected)
    return reading.dataset.sha256, (selected, importances)


@pytest.mark.parametrize("form", SAME_DATASET)
def test_every_form_gives_the_same_dataset_and_selection(form, read, clean):
    reading = read(SAME_DATASET[form]())
    assert (reading.dataset.sha256, select(reading)) == clean


@pytest.mark.parametrize("form", SAME_SELECTION)
def test_an_outcome_among_the_annotations_gives_the_same_selection(form, read, clean):
    assert select(SAME_SELECTION[form](read)) == clean[1]


NAMES = st.builds(
    str.__add__,
    st.sampled_from(["g", "NAT", "µ", "x nAn", "P1;", "3'"]),
    st.text("abN019 ,;.-/()\"'|#é\n", max_size=6),
).map(str.strip)
NUMBERS = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False), st.floats(-9, 9), st.integers(-999, 999).map(float)
)
LABELS = st.lists(NAMES, min_size=2, max_size=3, unique=True)


@st.composite
def tables(draw):
    count = draw(st.integers(4, 7))
    ids = draw(
        st.lists(
            NAMES | st.from_regex(r"0[0-9]{2}", fullmatch=True), min_size=count, max_size=count, unique=True
        )
    )
    labels = draw(LABELS)
    columns = [["sample", *ids], ["class", *(labels[row % len(labels)] for row in range(count))]]
    for name in draw(st.lists(NAMES, min_size=2, max_size=5, unique=True)):
        first = NUMBERS if len(columns) == 2 else st.none() | NUMBERS
        columns.append([name, *draw(st.lists(first, min_size=count, max_size=count))])
    return transposed(columns)


@settings(max_examples=300, phases=[Phase.generate])  # The tables are small enough without shrinking.
@given(
    table=tables(),
    delimiter=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    missing=st.sampled_from(["", "NA", "na", "N/A", "NaN", "null", "#N/A"]),
    quote_all=st.booleans(),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "Results\n", "# a comment, with; marks\n\n"]),
    corner=st.sampled_from([["sample"], [""], []]),
    in_columns=st.booleans(),
    packed=st.booleans(),
)
def test_random_tables_in_random_dialects_read_back(
    read, table, delimiter, decimal, missing, quote_all, ending, encoding, title, corner, in_columns, packed
):
    header, *body = transposed(table) if in_columns else table
    if delimiter == " ":
        missing, corner = missing or "NA", corner if corner != [""] else []
    if not corner:
        missing = missing or "NA"  # Else an empty last column is a trailing delimiter.
    text = title + delimited([[*corner, *header[1:]], *body], delimiter, decimal, missing, quote_all, ending)
    note(repr(text))
    content = text.encode(encoding)
    # Two things can be ambiguous in so small a table: a lone 1,234, and whether `1,5 2,5` is cut at commas.
    options = {"decimal": "comma" if decimal == "," else "point"}
    if (delimiter, decimal) == (" ", ","):
        options["delimiter"] = "space"
    reading = read(gzip.compress(content) if packed else content, **options)
    assert reading.dataset.sample_ids == [row[0] for row in table[1:]]
    assert [[name, *cells(reading, name)] for name in reading.dataset.names] == transposed(table)[1:]


@pytest.mark.parametrize(("delimiter", "decimal"), [(",", "."), (";", ","), (" ", ".")])
@pytest.mark.parametrize("missing", ["NA", "", "#N/A"])
def test_a_table_of_many_blocks_is_parsed_exactly(read, delimiter, decimal, missing):
    random = np.random.default_rng(2)
    numbers = random.normal(size=(1200, 20)) * 10.0 ** random.integers(-30, 30, (1200, 20))
    rows = np.where(random.random(numbers.shape) < 0.3, None, numbers).tolist()
    labels = random.choice(
        np.array(["NAT", "a,,b;;c", "1.5, 2", "+nAn x", None]), 1200, p=[0.3, 0.3, 0.2, 0.001, 0.199]
    )
    table = [
        ["id", *"abcdefghijklmnopqrst", "site"],
        *([f"NA.{n}", *row, labels[n]] for n, row in enumerate(rows)),
    ]
    reading = read(delimited(table, delimiter, decimal, missing or ("NA" if delimiter == " " else "")))
    assert reading.dataset.sample_ids == [row[0] for row in table[1:]]
    assert [[name, *cells(reading, name)] for name in reading.dataset.names] == transposed(table)[1:]
