import sys

import h5py
import numpy as np
import pandas as pd
import pytest

from rfselect.problem.problem import make_problem
from rfselect.spec import Analysis
from tests.data import examples
from tests.data.writing import cells, dropped, warnings

LONG_COLUMNS = ["sample", "test", "result"]


def test_geo_characteristics_are_read_by_key(read):
    reading = read(examples.GEO)
    assert reading.dataset.names == ["1007_s_at", "0117"]
    assert cells(reading, "1007_s_at") == [1.5, None, 3]
    assert cells(reading, "state") == ["well", "ill", "ill"]
    assert cells(reading, "age") == [50, None, 70]
    assert cells(reading, "time") == [None, "10:30", None]


def test_a_series_matrix_without_a_table_serves_as_a_sheet(read, refusal):
    empty = "".join(line for line in examples.GEO.splitlines(True) if not line.startswith(('"1007', '"0117')))
    assert "sample sheet" in refusal("no_table", empty)
    assert cells(read("gene,three,one\nA,1,2\nB,3,4\n", empty), "age") == [70, 50]


def test_a_series_matrix_that_is_cut_short_is_refused(refusal):
    refusal("damaged_file", examples.GEO.removesuffix("!series_matrix_table_end\n"))


@pytest.mark.parametrize("mark", ["\r", "\r\n", "\r\r"])
def test_a_geo_cell_may_hold_a_line_break(read, mark):
    reading = read(
        examples.GEO.replace('"two"', f'"two{mark}parts"').replace('"age: 70"', f'"age: 70{mark}"')
    )
    assert (cells(reading, "title")[1].split(), cells(reading, "age")) == (["two", "parts"], [50, None, 70])


def test_gct_3s_code_for_missing(read):
    reading = read(examples.GCT_3.replace("u\tv\tu", "u\t-666\tv").replace("1\t2\t3", "1\t-666\t3"))
    assert [cells(reading, name)[1] for name in ("type", "dose", "G1")] == [None] * 3
    assert cells(read(examples.GCT_2.replace("1\t2\t3", "1\t-666\t3")), "G1") == [1, -666, 3]


def test_gct_3_has_annotation_rows_and_columns(read):
    reading = read(examples.GCT_3)
    assert (reading.dataset.names, reading.dataset.sample_ids) == (["G1", "G2"], ["a", "b", "c"])
    assert (cells(reading, "type"), cells(reading, "dose")) == (["u", "v", "u"], [1, 2, 3])
    assert read(examples.GCT_3, id_column="symbol").dataset.names == ["X", "Y"]


@pytest.mark.parametrize("labels", ["AML ALL AML", "1 0 1"])
def test_cls_labels_are_names_or_their_numbers(read, labels):
    assert cells(read(examples.GCT_2, f"3 2 1\n# ALL AML\n{labels}\n"), "class") == ["AML", "ALL", "AML"]


def test_cls_may_be_numeric(read):
    assert cells(read(examples.GCT_2, "#numeric\n#dose\n1.5 2 3\n"), "dose") == [1.5, 2, 3]


def test_sizes_of_gct_and_cls_are_checked(refusal):
    refusal("size_mismatch", examples.GCT_2.replace("2\t3\n", "3\t3\n", 1))
    refusal("size_mismatch", examples.GCT_2, "4 2 1\n# a b\na a b b\n")
    refusal("size_mismatch", examples.GCT_2, "3 2 1\n# a b\na b\n")


@pytest.mark.parametrize("tool", ["featurecounts", "htseq", "star"])
def test_count_formats_keep_their_counts_unless_asked(read, tool):
    content = getattr(examples, tool.upper())
    reading = read(content)
    assert (reading.description.format, reading.description.normalize) == (tool, "none")
    assert reading.dataset.values.tolist() == [[10, 30], [60, 20]]
    scaled = read(content, normalize="cpm")
    assert scaled.dataset.values.tolist() == [[250_000, 750_000], [750_000, 250_000]]
    assert "normalized" in warnings(scaled)


def test_bam_paths_match_a_sheet_by_sample_name(read):
    reading = read(examples.FEATURECOUNTS, "sample,class\nb,ill\na,well\n")
    assert (reading.dataset.sample_ids[0], cells(reading, "class")) == ("/run/a.bam", ["well", "ill"])


@pytest.mark.parametrize(
    "line", ["G1,1O,60", "G1,10", "G1,x,y", "G1", "G1,,", ",10,60", "G1 10 60", "A1BG,10,6O", "A1BG,NA,n.d."]
)
def test_a_damaged_first_gene_is_neither_a_header_nor_a_title(refusal, line):
    content = examples.HTSEQ.replace("G1\t10\t60", examples.tabbed(line))
    message = refusal("no_header", content)
    assert "Line 1" in message
    assert "damaged" in message


def test_the_first_gene_of_one_sample_may_be_damaged_too(refusal):
    refusal("no_header", examples.tabbed("A1BG,1O\nA2M,30\nNAT1,5\n__no_feature,500\n"))


@pytest.mark.parametrize(
    ("header", "options"),
    [("gene,a,7", {}), (",a,7", {}), ("a,7", {"header_line": 1}), ("G0,a,7", {"header_line": 1})],
)
def test_htseq_counts_may_have_a_header(read, header, options):
    dataset = read(examples.tabbed(header + "\n") + examples.HTSEQ, **options).dataset
    assert (dataset.sample_ids, dataset.names) == (["a", "7"], ["G1", "G2"])


@pytest.mark.parametrize("names", [("TP53", "MYC"), ("", "MYC"), ("7", "7")])
def test_htseq_counts_may_have_gene_names_and_no_header(read, names):
    content = "G1,{},10,60\nG2,{},30,20\n__no_feature,,500,7\n__ambiguous,,3,4\n".format(*names)
    dataset = read(examples.tabbed(content), normalize="none").dataset
    assert (dataset.sample_ids, dataset.values.tolist()) == (["1", "2"], [[10, 30], [60, 20]])


@pytest.mark.parametrize(
    ("command", "samples"), [('"--extraAttributes" "level,tag"', "a\tb"), ("", "a.bam\tb.bam")]
)
def test_featurecounts_extra_attributes_are_no_samples(read, command, samples):
    content = (
        f'# Program:featureCounts; Command:"featureCounts" {command} "-a" "genes.gtf"\n'
        + examples.tabbed(
            f"Geneid,Chr,Start,End,Strand,Length,level,tag,{samples}\nG1,1,1,9,+,9,2,5,10,60\nG2,1,1,9,+,9,1,6,3,2\n"
        )
    )
    assert read(content).dataset.sample_ids == samples.split()


def test_stars_strands_are_not_samples(refusal):
    refusal("single_sample", "N_unmapped\t5\t5\t5\nN_noFeature\t9\t90\t8\nG1\t10\t0\t10\n")


def test_cpm_spares_the_outcome_and_refuses_what_is_no_count(read, refusal):
    assert read("id,y,a,b\ns,1,1,3\nt,0,2,2\n", normalize="cpm").dataset.values[0].tolist() == [1, 25e4, 75e4]
    refusal("not_counts", "id,a,b\ns,-1,3\nt,2,2\n", normalize="cpm")


def test_an_absent_pair_of_a_long_table_is_missing(read, refusal):
    reading = read(examples.LONG, long=LONG_COLUMNS)
    assert (reading.dataset.sample_ids, reading.dataset.names) == (["007", "7"], ["Na", "K"])
    assert (cells(reading, "K"), cells(reading, "group"), dropped(reading)) == (
        [4, None],
        ["a", "b"],
        ["run"],
    )
    assert "long" in refusal("duplicate_ids", examples.LONG)


@pytest.mark.parametrize(
    ("rule", "value"), [("mean", 5), ("median", 4), ("sum", 15), ("first", 4), ("last", 2)]
)
def test_a_repeated_pair_needs_a_rule(read, refusal, rule, value):
    table = examples.LONG + "007,a,K,9,4\n007,a,K,2,5\n007,a,K,NA,6\n"
    assert "Lines 3 and 5" in refusal("repeated_pair", table, long=LONG_COLUMNS)
    assert cells(read(table, long=LONG_COLUMNS, repeats=rule), "K") == [value, None]


def test_stray_text_is_not_averaged_away(refusal):
    assert "Line 5" in refusal(
        "stray_text", examples.LONG + "7,b,Na,<5,4\n", long=LONG_COLUMNS, repeats="mean"
    )


def test_a_sample_with_two_groups_in_a_long_table_is_reported(read):
    reading = read(examples.LONG + "7,a,K,5,4\n", long=LONG_COLUMNS)
    assert (warnings(reading), reading.dataset.annotations) == (["inconsistent_annotation"], {})


def test_parquet_types(read):
    table = pd.DataFrame(
        {"n": pd.array([1, None]), "ok": [True, False], "c": pd.Categorical(["u", "v"])}, index=[7, 3]
    )
    reading = read(table.assign(lists=[[1], [2]]).rename_axis("id").to_parquet())
    assert (reading.dataset.sample_ids, dropped(reading)) == (["7", "3"], ["lists"])
    assert [cells(reading, name) for name in ("n", "ok", "c")] == [[1, None], ["TRUE", "FALSE"], ["u", "v"]]


def test_parquets_categories_stay_categories_in_their_order(read):
    random = np.random.default_rng(1)
    stages = pd.Categorical(random.choice(["low", "mid", "high"], 60), ["low", "mid", "high"], ordered=True)
    table = pd.DataFrame(
        {"cluster": pd.Categorical(np.arange(60) % 12), "stage": stages, "x": random.random(60)}
    )
    dataset = read(table.assign(site=stages.as_unordered()).to_parquet()).dataset
    assert dataset.levels["cluster"] == list(map(str, range(12)))
    assert dataset.levels["stage"] == dataset.levels["site"] == ["low", "mid", "high"]
    predictors = make_problem(dataset, Analysis(outcome="cluster")).predictors
    assert predictors.categorical[[dataset.positions["stage"], dataset.positions["site"]]].tolist() == [
        False,
        True,
    ]


def test_a_missing_library_gives_the_install_command(refusal, monkeypatch):
    content = pd.DataFrame({"x": [1]}).to_parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install 'rfselect[parquet]'" in refusal("missing_extra", content)


def test_h5ad(read, tmp_path):
    reading = read(examples.h5ad(tmp_path / "a.h5ad"))
    assert (reading.dataset.sample_ids, reading.dataset.names) == (["01", "b", "c"], ["G0", "G1"])
    assert reading.dataset.values.tolist() == [[0, 1], [2, 0], [0, 0]]
    assert (cells(reading, "type"), cells(reading, "depth")) == (["T", None, "B"], [1.5, 2, 3])
    assert (reading.dataset.column("leiden").levels, reading.description.ordered) == (
        ["2", "10", "1"],
        ["leiden"],
    )


def test_h5ads_raw_and_layers_can_be_chosen(read, refusal, tmp_path):
    content = examples.h5ad(tmp_path / "a.h5ad")
    assert cells(read(content, layer="raw"), "R") == [4, 5, 6]
    assert cells(read(content, layer="doubled"), "G0") == [0, 4, 0]
    assert "'X', 'raw', 'doubled'" in refusal("unknown_layer", content, layer="counts")


def test_any_nan_of_a_binary_format_is_missing(read, tmp_path):
    odd_nan = np.array([0x7FF8_0000_0000_07A2], np.int64).view(np.float64)[0]
    assert cells(read(examples.h5ad(tmp_path / "a.h5ad", np.array([[1], [odd_nan], [2]]))), "G0") == [
        1,
        None,
        2,
    ]


def test_h5ad_may_not_read_other_files(refusal, tmp_path):
    examples.h5ad(tmp_path / "other.h5ad")
    examples.h5ad(path := tmp_path / "a.h5ad")
    with h5py.File(path, "r+") as store:
        del store["X"]
        store["X"] = h5py.ExternalLink(str(tmp_path / "other.h5ad"), "X")
    assert "other files" in refusal("unsupported_format", path.read_bytes())


def test_json(read, refusal):
    reading = read(examples.JSON)
    assert (reading.dataset.sample_ids, reading.labels) == (["007", "8"], {"reference": "order 5"})
    assert [cells(reading, name) for name in ("x", "site", "ill")] == [
        [0.1, None],
        ["a", "b"],
        ["TRUE", "FALSE"],
    ]
    assert "values.1" in refusal("size_mismatch", examples.JSON.replace(', "b"', ""))
    assert "extra" in refusal("invalid_json", examples.JSON.replace("reference", "extra"))
    refusal("invalid_json", '{"values": ' + "[" * 100_000)
