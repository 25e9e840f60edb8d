import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rfselect.report.export import write_csv


def written(**table):
    stream = io.StringIO(newline="")
    write_csv(table, stream)
    return list(csv.reader(io.StringIO(stream.getvalue(), newline="")))


def test_names_cannot_run_as_formulas():
    formulas = ["=1+1", "@x", "+1+1", "-1+1", "\t=1", " =1", "\r=1"]
    harmless = ["HLA-DRB1", "-1.5", 'a,"b"\n=c']
    rows = written(**{"=name": np.array(formulas + harmless, object)})
    assert [row[0] for row in rows] == ["'=name", *("'" + name for name in formulas), *harmless]


def test_a_formula_cannot_hide_behind_another_delimiter():
    stream = io.StringIO()
    write_csv({"name": np.array(["a;=1+1", "a\t=1+1"], object), "x": np.array([1.0, 2.0])}, stream)
    assert stream.getvalue().splitlines()[1:] == ['"a;=1+1",1.0', '"a\t=1+1",2.0']


def test_nulls_flags_and_whole_numbers():
    rows = written(rank=np.array([1, np.nan]), selected=np.array([True, False]), note=np.array(["a", None]))
    assert rows[1:] == [["1", "true", "a"], ["", "false", ""]]


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_floats_read_back_exactly(numbers):
    assert [float(row[0]) for row in written(importance=np.array(numbers))[1:]] == numbers


def test_a_long_table_keeps_every_row():
    assert [row[0] for row in written(rank=np.arange(120_000.0))[1:]] == list(map(str, range(120_000)))
