import re

import pytest

from tests.data.writing import cells, dropped, ods, unzipped, workbook, xls, zipped

GENES = [["gene", "a", "b", "c"], ["A", 1, 2, 3], ["B", 4, 5, 6], ["C", 7, 8, 9]]
SAMPLES = [["id", "group"], ["c", "u"], ["b", "v"], ["a", "v"]]


def test_a_workbook_with_several_tables_needs_a_choice(read, refusal):
    book = workbook(data=[["id", "x"], ["a", 1], ["b", 2]], about=[["id", "ill"], ["b", True], ["a", False]])
    assert "'about'" in refusal("ambiguous_worksheet", book)
    refusal("unknown_worksheet", book, worksheet="other")
    for sheet in (book, None):
        reading = read(book, sheet, worksheet="data", samples_worksheet="about")
        assert cells(reading, "ill") == ["FALSE", "TRUE"]


@pytest.mark.parametrize("options", [{}, {"worksheet": "Counts"}, {"samples_worksheet": "Samples"}])
def test_one_workbook_can_hold_the_matrix_and_the_sheet(read, options):
    reading = read(workbook(Samples=SAMPLES, Counts=GENES), **options)
    assert (reading.dataset.names, cells(reading, "group")) == (["A", "B", "C"], ["v", "v", "u"])
    assert (reading.description.dialect["samples_worksheet"], dropped(reading)) == ("Samples", [])


def test_the_workbook_may_be_given_as_its_own_sheet_or_with_another(read):
    book = workbook(Counts=GENES, Samples=SAMPLES)
    assert cells(read(book, book), "group") == ["v", "v", "u"]
    assert list(read(book, "id,age\na,1\nb,2\nc,3\n").dataset.annotations) == ["age"]


@pytest.mark.parametrize(
    "other",
    [
        [["gene", "class"], ["A", "kinase"], ["B", "kinase"]],
        GENES[:3],
        [["id", "group"], ["x", "u"], ["y", "v"]],
    ],
    ids=["about the genes", "a second matrix", "other samples"],
)
def test_not_every_second_worksheet_is_a_sample_sheet(read, refusal, other):
    book = workbook(Counts=GENES, Metadata=other)
    refusal("ambiguous_worksheet", book)
    assert read(book, worksheet="Counts").dataset.annotations == {}


def test_a_workbooks_error_cells_are_not_silently_missing(read, refusal):
    book = workbook(a=[["id", "x"], ["a", 1], ["b", "#DIV/0!"], ["c", "#N/A"], ["d", 2]])
    assert "Row 3, column 2" in refusal("stray_text", book)
    assert cells(read(book, missing=["#DIV/0!"]), "x") == [1, None, None, 2]


def test_a_workbooks_numbers_stored_as_text_follow_their_own_mark(read):
    book = workbook(a=[["id", "x"], ["a", "1.234,5"], ["b", "12.674"], ["c", 1.125]])
    assert cells(read(book), "x") == [1234.5, 12674, 1.125]


def with_result(attributes, result):
    members = unzipped(workbook(a=[["id", "x"], ["a", 1], ["b", "=B2+1"], ["c", 3]]))
    name, cell = "xl/worksheets/sheet1.xml", f'<c r="B3"{attributes}><f>B2+1</f>{result}</c>'
    return zipped(members | {name: re.sub('<c r="B3".*?</c>', cell, members[name].decode())})


@pytest.mark.parametrize("result", ["", "<v/>", "<v></v>", "<v>0</v>"])
def test_a_formula_without_its_result_is_refused(refusal, result):
    assert "Cell B3" in refusal("uncalculated_formula", with_result("", result))


def test_a_formula_is_read_by_its_stored_result(read):
    assert cells(read(with_result("", "<v>2</v>")), "x") == [1, 2, 3]
    assert cells(read(with_result(' t="str"', "<v></v>")), "x") == [1, None, 3]


def test_a_formula_without_its_result_in_ods(refusal):
    row = '<table:table-row><table:table-cell table:formula="of:=1+1"/></table:table-row>'
    refusal("uncalculated_formula", ods(GENES, row))


def test_an_error_cell_in_ods_is_not_silently_missing(refusal):
    row = (
        '<table:table-row><table:table-cell office:value-type="string"><text:p>c</text:p></table:table-cell>'
        '<table:table-cell table:formula="of:=1/0" office:value-type="string" office:string-value="" '
        'calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell></table:table-row>'
    )
    assert "#DIV/0!" in refusal("stray_text", ods([["sample", "x"], ["a", 1], ["b", 2]], row))


def test_xls_with_two_worksheets(read):
    reading = read(xls(Counts=GENES, Samples=SAMPLES))
    assert (reading.description.format, cells(reading, "group")) == ("xls", ["v", "v", "u"])
