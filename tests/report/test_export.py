import csv
import io
import os
import subprocess

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from rfselect.report.export import write_csv
from tests.service.servers import program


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


def test_letters_beyond_ascii_get_the_mark_that_excel_needs_and_read_back_in_pandas_and_r(tmp_path):
    names, path = ["TNF-α", "IL-1β"], tmp_path / "variables.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        write_csv({"name": np.array(names, object), "x": np.array([1.0, 2.0])}, stream)
    assert path.read_bytes().startswith(b"\xef\xbb\xbfname,")
    assert pd.read_csv(path)["name"].tolist() == names
    script = f"t <- read.csv('{path}'); cat(names(t), t$name)"
    in_r = subprocess.check_output([program("Rscript"), "-e", script], env=os.environ | {"LC_ALL": "C.UTF-8"})
    assert in_r.decode().split() == ["name", "x", *names]
