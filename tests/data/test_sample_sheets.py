import pytest

from rfselect.data.description import Description
from rfselect.data.reading import attach_samples
from rfselect.errors import InputError
from tests.data.writing import cells, warnings, workbook

MATRIX = "gene,007,7,s3\nA,1,2,3\nB,4,5,6\n"


@pytest.mark.parametrize(
    "sheet",
    [
        "id,class\ns3,c\n007,a\n7,b\n",
        "class\ns3 c\n007 a\n7 b\n",
        "id;class;file\nx;c;s3\ny;a;007\nz;b;7\n",
        "id,s3,007,7\nclass,c,a,b\n",
        workbook(a=[["Samples"], ["name", "class"], ["s3", "c"], ["007", "a"], [7, "b"]]),
    ],
    ids=["plain", "write.table", "ids last", "samples in columns", "xlsx"],
)
def test_a_sheet_joins_by_id_and_settles_the_orientation(read, sheet):
    reading = read(MATRIX, sheet)
    assert (reading.dataset.names, reading.description.orientation) == (["A", "B"], "samples_in_columns")
    assert cells(reading, "class") == ["a", "b", "c"]


def test_unmatched_ids_are_listed_on_both_sides(read):
    reading = read(MATRIX, "id,class\n007,a\n7,b\nS3,c\n")
    sheet = reading.description.sample_sheet
    assert (sheet.matched, sheet.only_in_data.names, sheet.only_in_sheet.names) == (2, ["s3"], ["S3"])
    assert cells(reading, "class") == ["a", "b", None]
    assert warnings(reading) == ["unmatched_samples"] * 2


def test_a_corrected_sheet_gives_what_it_would_have_given_at_first(read, save):
    first = read(MATRIX, "Title\nid,class,old\n007,a,1\n7,b,2\nS3,c,3\n")
    stored = Description.model_validate_json(first.description.model_dump_json())
    corrected = "id,class\n007,a\n7,a\ns3,c\n"
    again, direct = attach_samples(first.dataset, stored, save(corrected)), read(MATRIX, corrected)
    assert (again.dataset.sha256, again.description) == (direct.dataset.sha256, direct.description)
    assert cells(first, "class") == ["a", "b", None]


def test_a_later_sheet_reveals_a_wrong_orientation(read, save):
    first = read(MATRIX)
    with pytest.raises(InputError, match="wrong way round"):
        attach_samples(first.dataset, first.description, save("id,class\n007,a\n7,b\n"))


@pytest.mark.parametrize(
    ("code", "matrix", "sheet"),
    [
        ("duplicate_ids", MATRIX, "id,class\n007,a\n7,b\n7,a\n"),
        ("no_header", MATRIX, "s3,c\n007,a\n7,b\n"),
        ("no_matching_ids", MATRIX, "id,class\nx,a\ny,b\nz,a\n"),
        ("no_matching_ids", "id,class,x,y\ns1,a,1,2\ns2,b,3,4\n", "id,class\nS1,a\nS2,b\n"),
        ("no_sample_ids", "A,B\n1.5,2\n2.5,3\n", "id,class\n1,a\n2,b\n"),
        ("conflicting_column", "id,class,x\ns1,a,1\ns2,b,2\n", "id,class\ns1,a\ns2,a\n"),
        ("stray_text", MATRIX, "id,dose\n007,1.5\n7,2\ns3,n.d.\n"),
    ],
)
def test_faults_of_a_sheet(refusal, code, matrix, sheet):
    assert refusal(code, matrix, sheet).startswith("Sample sheet: ")


def test_a_column_that_both_files_have_alike_is_kept_once(read):
    dataset = read("id,class,x\ns1,a,1\ns2,b,2\n", "id,class,age\ns2,b,40\ns1,a,50\n").dataset
    assert (dataset.names, list(dataset.annotations)) == (["class", "x"], ["age"])


def test_a_sheet_shows_that_a_numeric_column_holds_the_ids(read):
    reading = read("Tier,x\n31,1.5\n12,2.5\n", "Tier,class\n12,a\n31,b\n")
    assert (reading.dataset.names, cells(reading, "class")) == (["x"], ["b", "a"])
