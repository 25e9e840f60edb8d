import gzip
import hashlib

import numpy as np
import pytest

import rfselect
from rfselect.data.options import ReadOptions
from rfselect.data.reading import attach_samples
from rfselect.errors import RfselectWarning

TABLE = b"id,a,b\ns1,1,n.d.\ns2,3,4\ns3,5,6\n"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def file(tmp_path):
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(TABLE))
    return tmp_path / "table.csv.gz"


def test_a_dataset_keeps_how_it_was_read(file):
    options = {"missing": ["n.d."], "normalize": "cpm"}
    with pytest.warns(RfselectWarning, match="counts per million") as caught:
        record = rfselect.read_dataset(str(file), options=options).dataset.reading
    assert (caught[0].filename, caught[0].message.code) == (__file__, "normalized")
    assert (record.format, record.options, record.normalize) == ("table", options, "cpm")
    assert [notice.code for notice in record.warnings] == ["normalized"]
    assert (record.file_sha256, record.samples_sha256) == (sha256(file), None)
    assert record == rfselect.read_dataset(file, options=ReadOptions(**options)).dataset.reading


@pytest.mark.parametrize("options", [{"normalise": "none"}, {"normalize": "tpm"}, "none"])
def test_bad_options_are_bad_input(file, options):
    with pytest.raises(rfselect.InputError, match=r"normali|dictionary"):
        rfselect.read_dataset(file, options=options)


def test_a_later_sheet_joins_the_record_so_that_one_reading_repeats_both(file, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("sample,dose\ns1,1\ns2,2\ns3,unknown\n")
    first = rfselect.read_dataset(file, options={"missing": ["n.d."]})
    joined = attach_samples(first.dataset, first.description, sheet, ReadOptions(missing=["unknown"])).dataset
    assert (joined.reading.file_sha256, joined.reading.samples_sha256) == (sha256(file), sha256(sheet))
    assert rfselect.read_dataset(file, sheet, joined.reading.options).dataset.sha256 == joined.sha256


def test_a_hash_follows_the_callers_array(file):
    values = np.zeros((3, 2))
    read = rfselect.read_dataset(file, options={"missing": ["n.d."]}).dataset
    for dataset, array in [(rfselect.Dataset(["a", "b"], values), values), (read, read.matrix.values)]:
        before = dataset.sha256
        array[1, 1] = 7
        assert dataset.sha256 != before
