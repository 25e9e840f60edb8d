"""BIOM, mothur and 10x. Their counts are read as they are."""

import gzip

from hypothesis import given
from hypothesis import strategies as st

from rfselect.data.reading import read_dataset
from tests.data import examples
from tests.data.writing import cells, matrix_of, warnings, zipped

ARTIFACT = "0b1c2d3e-0000-4000-8000-123456789abc"


def assert_counts(reading, kind):
    assert (reading.dataset.sample_ids, reading.dataset.names) == (["s0", "s1", "s2"], ["t0", "t1"])
    assert (reading.description.format, matrix_of(reading)) == (kind, examples.COUNTS)


@given(
    counts=st.lists(
        st.lists(st.sampled_from([0, 0, 1, 7, 0.25]), min_size=3, max_size=3), min_size=1, max_size=5
    ),
    layout=st.sampled_from(["sparse", "dense"]),
)
def test_random_counts_read_back_from_biom_1(read, counts, layout):
    reading = read(examples.biom_json(counts, layout))
    assert (matrix_of(reading), cells(reading, "site")[0]) == (counts, "u")


def test_biom_2_inside_a_qiime_artifact(read, refusal, tmp_path):
    table, version = examples.counts_in_hdf5(tmp_path / "a", "biom"), {f"{ARTIFACT}/VERSION": "QIIME 2"}
    reading = read(zipped(version | {f"{ARTIFACT}/data/feature-table.biom": table}))
    assert_counts(reading, "biom")
    assert cells(reading, "site") == ["u", "v", "u"]
    assert "qiime tools export" in refusal(
        "unsupported_format", zipped(version | {f"{ARTIFACT}/data/tree.nwk": ""})
    )


def test_an_entry_outside_a_biom_table_is_refused(refusal):
    refusal("damaged_file", examples.biom_json(examples.COUNTS).replace("[0, 1, 7]", "[0, 3, 7]"))


def test_mothur_has_a_matrix_for_each_label(read, refusal):
    assert "'unique', '0.03'" in refusal("ambiguous_layer", examples.MOTHUR)
    reading = read(examples.MOTHUR, layer="0.03")
    assert (reading.dataset.sample_ids, matrix_of(reading)) == (["01", "02"], [[6, 0], [1, 7]])
    assert read(examples.MOTHUR.split("0.03")[0]).dataset.names == ["Otu1", "Otu2", "Otu3"]


def test_10x_as_a_zip_a_folder_and_h5(read, tmp_path):
    packed = {
        name.replace("run/", "GSM1_") + ".gz": gzip.compress(text.encode())
        for name, text in examples.TENX.items()
    }
    for name, content in packed.items():
        (tmp_path / name).write_bytes(content)
    assert_counts(read_dataset(tmp_path), "10x")
    assert_counts(read(zipped({f"out/{name}": content for name, content in packed.items()})), "10x")
    assert_counts(read(examples.counts_in_hdf5(tmp_path / "a", "10x")), "10x")


def test_a_matrix_without_its_names_says_so(read):
    reading = read(examples.TENX["run/matrix.mtx"])
    assert (matrix_of(reading), set(warnings(reading))) == (examples.COUNTS, {"unnamed_matrix"})


def test_names_must_fit_the_matrix(refusal):
    refusal("size_mismatch", zipped(examples.TENX | {"run/barcodes.tsv": "s0\ns1\n"}))
