import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfselect.data.reading import read_dataset
from tests.data import examples
from tests.data.writing import cells, dropped, matrix_of, zipped

CALLS = [[0, 1], [2, None], [1, 1], [0, 0], [2, 2]]


def test_plink_pedigree_columns_are_annotations(read):
    reading = read(examples.PLINK)
    assert (reading.dataset.names, reading.dataset.sample_ids) == (
        ["rs1_A", "rs2_G"],
        ["01", "02", "03", "04"],
    )
    assert cells(reading, "PHENOTYPE") == [1, 2, None, None]
    assert cells(read(examples.PLINK.replace("2 2 1 2", "2 2.5 1 2")), "PHENOTYPE") == [1, 2.5, 0, None]


def test_plink_2s_none_is_no_class(read):
    raw = "FID IID PAT MAT SEX PHENOTYPE rs1_A\nf a 0 0 1 mild 0\nf b 0 0 NA NONE 1\nf c 0 0 2 severe 2\n"
    assert cells(read(raw), "PHENOTYPE") == ["mild", None, "severe"]
    assert cells(read(examples.VCF, "#IID\tFORM\na\tmild\nb\tNONE\nc\tsevere\n"), "FORM") == [
        "mild",
        None,
        "severe",
    ]


@given(
    st.integers(1, 3).flatmap(
        lambda width: st.lists(
            st.lists(st.sampled_from([0, 1, 2, None]), min_size=width, max_size=width), min_size=1, max_size=9
        )
    )
)
def test_random_calls_read_back_from_bed_and_vcf(read, calls):
    for reading in read(zipped(examples.bed(calls))), read(examples.vcf(calls)):
        assert matrix_of(reading) == calls
        assert (reading.dataset.names[0], reading.dataset.sample_ids[-1]) == ("rs0", f"s{len(calls) - 1}")


def test_a_bed_file_finds_its_companions_by_path(tmp_path):
    for name, content in examples.bed(CALLS).items():
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    for path in (tmp_path / "study.bed", tmp_path):
        reading = read_dataset(path)
        assert (matrix_of(reading), cells(reading, "PHENOTYPE")) == (CALLS, [1, 2, None, 1, 2])
        assert cells(reading, "SEX") == [None, 1, 2, None, 1]


def test_a_bed_file_needs_its_own_companions(refusal):
    files = examples.bed(CALLS)
    assert "zip" in refusal("missing_companion", files["study.bed"])
    refusal("size_mismatch", zipped(files | {"study.bim": files["study.bim"] + "1 rs9 0 9 A G\n"}))
    refusal("damaged_file", zipped(files | {"study.fam": "s0 1\n"}))


def test_a_bed_files_options_apply_to_the_whole(read):
    reading = read(zipped(examples.bed(CALLS)), annotations=["rs1"], id_column="FID")
    assert (reading.dataset.names, reading.dataset.sample_ids[0]) == (["rs0"], "F0")


def test_vcf_counts_each_alternate_allele(read):
    blocks = gzip.compress(examples.VCF[:99].encode()) + gzip.compress(examples.VCF[99:].encode())
    reading = read(blocks)
    assert reading.dataset.names == ["rs1", "1:20:C:T", "rs3_G", "rs3_T", "rs5"]
    assert matrix_of(reading) == [[0, None, 1, 1, 1], [1, 2, 0, 2, 1], [2, None, 0, 0, None]]
    assert dropped(reading) == ["rs4"]


def test_vcf_dosages(read):
    assert matrix_of(read(examples.VCF, quantity="DS")) == [[None], [1.9], [0.5]]


@pytest.mark.parametrize(
    ("code", "call"), [("damaged_file", "\t1/2"), ("damaged_file", "\tA/G"), ("ragged_row", "")]
)
def test_a_damaged_call_is_refused_with_its_line(refusal, code, call):
    assert "Line 4" in refusal(code, examples.VCF.replace("0|1\t1/1", "0|1" + call))
