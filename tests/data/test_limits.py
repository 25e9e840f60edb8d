import gzip
import tempfile
import tracemalloc
from itertools import product

import pandas as pd
import pytest

from rfselect.data.options import Limits
from rfselect.errors import LimitError
from tests.data import examples
from tests.data.writing import ods, workbook, xls, xlsb, zipped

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
        ("max_cells", zipped(examples.bed([[0, 1, 2, 1, 0]] * 4))),
        ("max_cells", zipped(examples.TENX)),
        ("max_cells", examples.ADAT),
        ("max_cells", examples.OLINK_WIDE),
        ("max_cells", examples.METABOLON_TEXT),
        ("max_cells", examples.MOTHUR.split("0.03")[0]),
        ("max_variables", examples.VCF),
        ("max_json_bytes", examples.biom_json(examples.COUNTS)),
        ("max_unpacked_bytes", zipped(examples.TENX)),
        ("max_workbook_cells", xls(a=[["id", "x"], ["a", 1]])),
        ("max_workbook_cells", ods([["id", "x"], ["a", 1]])),
        ("max_workbook_cells", xlsb([["id", "x"], ["a", 1]])),
        ("max_annotations", examples.OLINK_LONG),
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


@pytest.mark.parametrize("name", ["MAXQUANT", "FRAGPIPE", "DIANN", "OLINK_WIDE", "OLINK_LONG"])
@pytest.mark.parametrize(
    "limit", ["bytes", "cells", "variables", "samples", "texts", "line_length", "name_length"]
)
def test_the_limits_hold_for_the_tables_of_proteins(read, name, limit):
    with pytest.raises(LimitError, match=f"RFSELECT_MAX_{limit.upper()}"):
        read(getattr(examples, name), limits={f"max_{limit}": 1})


def test_a_long_olink_export_counts_at_its_wide_size(read, refusal):
    table = "SampleID,OlinkID,NPX\n" + "".join(f"s{n},OID{n},1.5\n" for n in range(100))
    assert read(table, limits={"max_cells": 10_000}).description.format == "olink_long"
    refusal("limit_exceeded", table, limits={"max_cells": 9_999})


def test_a_compact_matrix_counts_by_its_bytes(read, refusal, tmp_path):
    genotypes = zipped(examples.bed([[0, 1] * 20] * 80))
    assert read(genotypes, limits={"max_cells": 480}).description.n_samples in (40, 80)
    refusal("limit_exceeded", genotypes, limits={"max_cells": 399})
    refusal("limit_exceeded", examples.VCF + examples.VCF.splitlines(True)[-1] * 20, limits={"max_cells": 4})
    refusal("limit_exceeded", examples.h5ad(tmp_path / "a.h5ad"), limits={"max_cells": 2})


def test_a_few_bytes_cannot_stand_for_a_vast_table(refusal, tmp_path):
    refusal("limit_exceeded", "%%MatrixMarket matrix coordinate integer general\n90000 90000 1\n1 1 1\n")
    refusal("damaged_file", "%%MatrixMarket matrix coordinate integer general\n9 9 90000000000\n1 1 1\n")
    refusal("limit_exceeded", examples.counts_in_hdf5(tmp_path / "a", "biom"), limits={"max_cells": 2})


def test_a_long_table_may_have_more_rows_than_there_may_be_samples(read):
    limits = {"max_samples": 2, "max_variables": 3, "max_annotations": 2}
    table = "sample,test,result\n" + "".join(
        f"{s},{t},{n}.5\n" for n, (s, t) in enumerate(product("ab", "xyz"))
    )
    assert read(table + "\n" * 9, limits=limits).dataset.values.shape == (2, 3)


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
