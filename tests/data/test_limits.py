import gzip
import tempfile
import tracemalloc

import pandas as pd
import pytest

from rfselect.data.options import Limits
from rfselect.errors import LimitError
from tests.data import examples
from tests.data.writing import workbook

TABLE = "id,class,a,b\ns1,u,1,2\ns2,v,3,4\ns3,u,5,6\n"


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("max_bytes", TABLE),
        ("max_unpacked_bytes", gzip.compress(TABLE.encode(), mtime=0)),
        ("max_json_bytes", examples.JSON),
        ("max_workbook_bytes", workbook(a=[["id", "x"], ["a", 1]])),
        ("max_cells", TABLE),
        ("max_cells", examples.JSON),
        ("max_cells", pd.DataFrame({"x": [1, 2, 3]}).to_parquet()),
        ("max_variables", TABLE),
        ("max_samples", TABLE),
        ("max_annotations", examples.PLINK),
        ("max_texts", TABLE),
        ("max_line_length", TABLE),
        ("max_name_length", TABLE),
    ],
    ids=lambda value: value if str(value).startswith("max_") else "",
)
def test_past_a_limit_the_refusal_names_its_setting(read, limit, content):
    with pytest.raises(LimitError, match=f"RFSELECT_{limit.upper()}"):
        read(content, limits={limit: 2})


def test_a_sparse_matrix_counts_at_its_dense_size(refusal, tmp_path):
    refusal("limit_exceeded", examples.h5ad(tmp_path / "a.h5ad"), limits={"max_cells": 5})


def test_a_long_table_counts_at_its_wide_size(refusal):
    table = "s,t,v\n" + "".join(f"s{n},t{n},1\n" for n in range(100))
    refusal("limit_exceeded", table, limits={"max_cells": 1_000}, long=["s", "t", "v"])


def test_a_far_cell_in_a_worksheet_is_refused_before_loading(refusal):
    refusal("limit_exceeded", workbook(a=[["id", "x"], *[[]] * 5_000, {"XFD": 1}]))


@pytest.mark.parametrize(
    ("line", "limits"),
    [
        (b"1," * 500 + b"1\n", {"max_cells": 1_000_000}),
        (b"1," * 500 + b"1\n", {"max_variables": 1_000, "max_samples": 1_000}),
        (b"1," * 500, {"max_line_length": 100_000}),
    ],
    ids=["cells", "rows", "line"],
)
def test_a_refusal_takes_little_memory_and_leaves_no_file(refusal, line, limits, tmp_path, monkeypatch):
    packed = gzip.compress(b"id," + b"x," * 499 + b"y\n" + line * 30_000, 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    tracemalloc.start()
    try:
        refusal("limit_exceeded", packed, limits=limits)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10_000_000
    assert not list(tmp_path.iterdir())


def test_a_packed_table_is_refused_before_its_end_is_reached(refusal):
    packed = gzip.compress(b"id," + b"x," * 499 + b"y\n" + (b"1," * 500 + b"1\n") * 30_000, 1)
    cut_short = packed[: len(packed) // 2]
    refusal("damaged_file", cut_short)
    assert "RFSELECT_MAX_CELLS" in refusal("limit_exceeded", cut_short, limits={"max_cells": 2_000_000})


def test_a_packed_table_just_within_the_limit_is_read_whole(read):
    content = ("id,x\n" + "".join(f"s{row:0200},{row}.5\n" for row in range(20_000))).encode()
    packed = read(gzip.compress(content, 1), limits={"max_cells": 40_000})
    assert packed.dataset.sha256 == read(content).dataset.sha256


def test_limits_are_generous_and_follow_the_environment(monkeypatch):
    assert Limits().max_cells >= 500_000_000
    assert Limits().max_variables >= 1_000_000
    monkeypatch.setenv("RFSELECT_MAX_CELLS", "12")
    assert Limits.from_environment().max_cells == 12
