import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfselect.data.description import Description
from rfselect.data.options import ReadOptions
from rfselect.data.reading import attach_samples
from rfselect.errors import InputError
from tests.data.writing import cells, delimited, dropped, warnings, workbook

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
    first = read(MATRIX, orientation="samples_in_rows")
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


def joined(read, ids, listed):
    """The sheet comes in reverse, and gives each of its ids its position in `listed`."""
    matrix = delimited([["gene", *ids], ["A", *[1.5] * len(ids)], ["B", *[2.5] * len(ids)]])
    return read(matrix, delimited([["sample", "place"], *[[name, n] for n, name in enumerate(listed)][::-1]]))


@pytest.mark.parametrize(
    ("ids", "listed", "rule"),
    [
        ("E:\\x\\a1.d E:\\y\\a2.d E:\\z\\a10.d", "a1 a2 a10", "folder and extension"),
        ("a1 a2 a10", "/in/a1.fq.gz /to/a2.fastq.gz a10.fq", "the sheet's ids lose their folder"),
        ("a1.mzML a2.mzML a10.mzML", "a1.raw a2.raw a10.raw", "extension"),
        ("s1_cpm s2_cpm s10_cpm", "s1 s2 s10", "suffix '_cpm'"),
        ("run7-s1 run7-s2 run7-s10", "s1 s2 s10", "prefix 'run7-'"),
        ("Sample1 Sample2 Sample3", "1 2 3", "prefix 'Sample'"),
        ("X1.a X2.b c.3", "1-a 2+b c-3", "R's"),
        ("X12 X7 b", "12 7 b", "R's"),
        ("LFQ.1.a LFQ.2.b LFQ.c.3", "1-a 2-b c-3", "R's changes to names are ignored; the data's ids lose"),
        ("P-1-01A P-2-01B P-10-06A", "P-1 P-2 P-10", "patient"),
        ("0301_P1_x 0302_P2_y 0302_P10_z", "P1 P2 P10", "part of the data's"),
        ("P1 P2 P10", "P1-a P2-b P10-c", "part of the sheet's"),
    ],
)
def test_ids_that_a_tool_has_dressed_up_join_by_a_rule_that_is_named(read, ids, listed, rule):
    reading = joined(read, ids.split(), listed.split())
    assert (cells(reading, "place"), reading.dataset.sample_ids) == ([0, 1, 2], ids.split())
    assert rule in reading.description.sample_sheet.rule
    assert warnings(reading) == ["ids_matched_by_rule"]


@pytest.mark.parametrize(
    ("ids", "listed"),
    [
        ("/ill/1.bam /well/1.bam /ill/2.bam /well/2.bam", "1 2 3 4"),
        ("ill_1 ill_2 ill_3 well_1", "1 2 3 4"),
        ("M1 M2 M3", "3 2 1"),
        ("S1 S2 S3", "P1 P2 P3"),
        ("110 120 130", "11 12 13"),
        ("X1.a X2.a", "1-a 1+a 2-a 2+a"),
        ("x_P1_P2 x_P2_P3 x_P3_P1", "P1 P2 P3"),
        ("007 008 009", "7 8 9"),
    ],
)
def test_ids_that_could_pair_by_chance_or_in_two_ways_are_refused(read, ids, listed):
    with pytest.raises(InputError, match="no rule pairs them"):
        joined(read, ids.split(), listed.split())


def test_a_rule_does_not_stretch_beyond_exact_matches(read):
    assert cells(joined(read, ["P1", "P2", "P1_blank"], ["P1", "P2", "P3"]), "place") == [0, 1, None]


def test_groups_are_not_patients(refusal):
    refusal(
        "no_matching_ids", "gene,ko_1,ko_2,wt_1\nA,1,2,3\nB,4,5,6\n", "line,day\nko,1\nko,1\nwt,2\nwt,2\n"
    )


@given(
    names=st.lists(
        st.from_regex(r"[a-c]{1,2}[0-9]{1,2}(_[12])?", fullmatch=True), min_size=2, max_size=8, unique=True
    ),
    prefix=st.sampled_from(["", "/runs/x/", "D:\\ms\\", "LFQ "]),
    suffix=st.sampled_from(["", ".raw", "_profile", ".mzML Peak area", "-01"]),
)
def test_a_shared_prefix_and_suffix_never_pair_the_wrong_ids(read, names, prefix, suffix):
    reading = joined(read, [prefix + name + suffix for name in names], names)
    assert cells(reading, "place") == list(range(len(names)))


def test_samples_of_one_patient_get_the_patients_id_and_a_warning(read):
    reading = joined(read, ["P1-T", "P1-N", "P2-T"], ["P1", "P2"])
    assert (cells(reading, "place"), cells(reading, "sample")) == ([0, 0, 1], ["P1", "P1", "P2"])
    assert "samples_share_a_row" in warnings(reading)


def test_a_failed_join_shows_the_closest_samples_and_no_genes(refusal):
    matrix = "id,liver1,liver2\nTP53,1,2\nMYC,3,4\nEGFR,5,6\n"
    message = refusal("no_matching_ids", matrix, "id,class\nLiver 2,a\nLiver 1,b\n")
    assert "'liver1' and 'Liver 1'; 'liver2' and 'Liver 2'" in message
    assert "TP53" not in message


def test_rows_for_lanes_are_merged(read):
    reading = read(MATRIX, "sample,fastq,batch\n007,a1,\n7,b1,02\n007,a2,x\ns3,c1,x\n7,b2,02\n")
    assert (cells(reading, "batch"), dropped(reading)) == (["x", "02", "x"], ["fastq"])
    assert warnings(reading) == ["rows_merged"]


@pytest.mark.parametrize(
    "sheet",
    [
        "#SampleID,cage,dose\n#q2:types,categorical,numeric\n007,30,1\n7,4,2\ns3,30,3\n",
        "Study 3\n#Sample,Cage,Dose\n#Which,Where,How much\n#STRING,STRING,NUMBER\n#1,1,1\n"
        "SAMPLE_ID,cage,dose\n007,30,1\n7,4,2\ns3,30,3\n",
    ],
    ids=["QIIME 2", "cBioPortal"],
)
def test_a_row_of_types_gives_the_columns_types(read, sheet):
    reading = read(MATRIX, sheet)
    assert (cells(reading, "cage"), cells(reading, "dose")) == (["30", "4", "30"], [1, 2, 3])
    assert warnings(reading) == []


def test_a_comment_among_a_sheets_rows_is_no_sample(read):
    reading = read(MATRIX, "id,class\n007,a\n# redone in May,see notes\n7,b\ns3,c\n")
    assert reading.description.sample_sheet.only_in_sheet.count == 0


def test_a_sheets_header_line_can_be_given(read, save):
    sheet = "id,study\nid,class\n007,a\n7,b\ns3,c\n"
    direct, first = read(MATRIX, sheet, samples_header_line=2), read(MATRIX)
    later = attach_samples(first.dataset, first.description, save(sheet), ReadOptions(header_line=2))
    assert cells(direct, "class") == ["a", "b", "c"]
    assert later.description == direct.description
