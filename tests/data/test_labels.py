"""Labels that look like numbers, such as the subjects 1.1 and 1.10, never merge."""

import json

import numpy as np
import pandas as pd
import pytest

from rfselect.arguments import with_data
from rfselect.errors import InputError
from rfselect.problem.problem import make_problem
from rfselect.spec import Analysis
from tests.data.writing import cells, delimited, frame, transposed, warnings, workbook

SUBJECTS = ["1.1", "1.10", "01", "1", "2", "3"] * 2
CLASSES = ["a", "b"] * 6


def table(name, labels=SUBJECTS, position=0, variables=4):
    columns = [[f"g{at}", *(row % 5 + at + 0.5 for row in range(12))] for at in range(variables)]
    columns.insert(position, [name, *labels])
    return transposed([["id", *(f"s{row}" for row in range(12))], ["y", *CLASSES], *columns])


def problem(dataset, **fields):
    return make_problem(dataset, Analysis(**{"outcome": "y", **fields}))


def as_json(rows):
    return json.dumps({"variables": rows[0][1:], "values": [row[1:] for row in rows[1:]]})


def as_long(rows):
    body = [[*row[:3], name, cell] for row in rows[1:] for name, cell in zip("ab", row[3:5], strict=True)]
    return delimited([[*rows[0][:3], "test", "result"], *body])


FORMS = {
    "csv": lambda read, rows: read(delimited(rows)),
    "samples in columns": lambda read, rows: read(delimited(transposed(rows))),
    "xlsx": lambda read, rows: read(workbook(a=rows)),
    "Parquet": lambda read, rows: read(frame(rows).to_parquet()),
    "JSON": lambda read, rows: read(as_json(rows)),
    "long": lambda read, rows: read(as_long(rows), long=["id", "test", "result"]),
    "sheet": lambda read, rows: read(
        delimited([[*row[:2], *row[3:]] for row in rows]), delimited([[row[0], row[2]] for row in rows])
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["subject", "Batch", "class", "tumour_id"])
def test_a_column_named_like_labels_keeps_them_apart(read, form, name):
    reading = FORMS[form](read, table(name))
    assert cells(reading, name) == SUBJECTS
    assert "numbers_as_labels" in warnings(reading)
    assert problem(reading.dataset, groups=name).design.n_subjects == 6


@pytest.mark.parametrize("form", FORMS)
def test_any_other_column_is_numbers_and_is_refused_as_labels(read, form):
    reading = FORMS[form](read, table("Tier"))
    assert cells(reading, "Tier") == list(map(float, SUBJECTS))
    assert problem(reading.dataset, outcome="Tier", task="regression").n == 12
    for fields in [
        {"groups": "Tier"},
        {"strata": "Tier"},
        {"outcome": "Tier"},
        {"outcome": "Tier", "task": "classification"},
        {"categorical": ["Tier"]},
        {"ordered": {"Tier": [1, 1.1, 2, 3]}},
    ]:
        with pytest.raises(InputError, match=r"'01', '1'.*text_columns"):
            problem(reading.dataset, **fields)


def test_text_columns_settles_it(read):
    dataset = read(delimited(table("Tier")), text_columns=["Tier"]).dataset
    assert problem(dataset, groups="Tier").design.n_subjects == 6


def test_the_hash_tells_merged_labels_from_equal_ones(read):
    merged, equal = (read(delimited(table("Tier", [one, "1", "2"] * 4))).dataset for one in ("01", "1"))
    assert np.array_equal(merged.values, equal.values)
    assert merged.sha256 != equal.sha256


def test_a_whole_number_may_be_written_with_a_point(read):
    reading = read(delimited(table("class", ["0", "1.0", "1", "-0.0"] * 3)))
    assert problem(reading.dataset, outcome="class").outcome.classes == ["0", "1"]


def test_ids_too_long_for_a_float_stay_apart(read):
    barcodes = [str(10**17 + row % 6) for row in range(12)]
    assert cells(read(delimited(table("barcode", barcodes))), "barcode") == barcodes


@pytest.mark.parametrize(
    "write",
    [
        delimited,
        lambda rows: delimited(rows, " ", ending="\r\n"),
        lambda rows: delimited(rows, quote_all=True),
        lambda rows: delimited([rows[0], *([*row, None] for row in rows[1:])]),
        lambda rows: delimited(transposed(rows)),
    ],
    ids=["plain", "spaces", "quoted", "trailing delimiters", "samples in columns"],
)
def test_labels_are_found_in_a_wide_table(read, write):
    for position in (1_990, 2_010):
        assert cells(read(write(table("batch", position=position, variables=4_000))), "batch") == SUBJECTS
    assert read(write(table("Tier", position=3_999, variables=4_000))).dataset.twins == {"Tier": ["01", "1"]}


def test_texts_from_python_follow_the_same_rule():
    data = frame(table("subject")).assign(Tier=SUBJECTS)
    dataset, fields = with_data(data, pd.Series(SUBJECTS, data.index), {})
    assert problem(dataset, groups="subject").design.n_subjects == 6
    for refused in ({"groups": "Tier"}, fields):
        with pytest.raises(InputError, match="category"):
            problem(dataset, **refused)
