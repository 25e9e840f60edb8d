"""The traps of plain tables."""

import datetime

import pytest

import rfselect
from rfselect.errors import InputError
from tests.data.writing import cells, delimited, dropped, transposed, warnings, workbook


def with_column(*column, name="x", delimiter=","):
    rows = [[f"s{row}", "ab"[row % 2], cell] for row, cell in enumerate(column)]
    return delimited([["id", "class", name], *rows], delimiter)


@pytest.mark.parametrize("text", ["<0.01", "n.d.", "#DIV/0!", "1_000", "12 mg", "-"])
def test_stray_text_is_named_with_the_options_that_settle_it(read, refusal, text):
    table = with_column("1.5", "2.5", text, "01")
    message = refusal("stray_text", table)
    assert all(part in message for part in ["Line 4, column 3", repr(text), "missing", "text_columns"])
    assert cells(read(table, missing=[text]), "x") == [1.5, 2.5, None, 1]
    assert cells(read(table, text_columns=["x"]), "x") == ["1.5", "2.5", text, "01"]


def test_an_analyte_mostly_below_its_limit_is_not_categorical(read, refusal):
    table = with_column("<0.01", "<0.02", "<0.01", "0.4")
    refusal("stray_text", table)
    assert cells(read(table, missing=["<*"]), "x") == [None, None, None, 0.4]


@pytest.mark.parametrize("text", ["not detected", "Below LOD", "nicht nachweisbar"])
def test_a_column_that_is_mostly_one_word_is_not_categorical(read, refusal, text):
    table = with_column(*[text] * 9, "0.4", "1.7")
    assert repr(text) in refusal("stray_text", table)
    assert cells(read(table, missing=[text]), "x")[-3:] == [None, 0.4, 1.7]


def test_doses_beside_a_control_are_categories(read):
    column = ["control"] * 5 + ["0.5", "0.5", "2", "2"]
    assert cells(read(with_column(*column)), "x") == column


@pytest.mark.parametrize("style", ["%d.%m.%Y", "%d.%m.%y", "%Y.%m.%d", "%Y-%m-%d"])
def test_dates_are_not_damaged_numbers(read, style):
    dates = [datetime.date(2024, 1, 1 + row % 15).strftime(style) for row in range(30)]
    assert cells(read(with_column(*dates, delimiter=";")), "x") == dates


def test_infinite_values_are_counted_with_the_option_that_blanks_them(read):
    table = with_column("-Inf", "1.5", "-inf", "2.5", "3", "-Inf")
    with pytest.raises(InputError, match=r"3 infinite values in 1 variable.*--missing=-Inf"):
        rfselect.select(read(table).dataset, outcome="class")
    assert cells(read(table, missing=["-Inf"]), "x") == [None, 1.5, None, 2.5, 3, None]


def test_a_column_of_percentages_is_not_categorical(refusal):
    refusal("stray_text", with_column(*(f"{number % 15}.5%" for number in range(30))))


def test_types_come_from_the_whole_column(refusal):
    assert "Line 30002" in refusal("stray_text", with_column(*["1"] * 30_000, "failed"))


def test_categories_keep_their_spelling(read):
    column = ["1-3", ">=4", "00", "1-3", "INF"]
    assert cells(read(with_column(*column)), "x") == column


def test_a_numeric_code_for_missing_matches_any_spelling_of_it(read):
    assert cells(read(with_column("-999", "1", "-999.0"), missing=["-999"]), "x") == [None, 1, None]


def test_missing_texts_are_names_and_ids_like_any_other(read):
    for text in ("id,Na,NA,null\nNA,1,NA,3\nnan,4,5,na\n", "id,NA,nan\nNa,1,4\nNA,NA,5\nnull,3,na\n"):
        reading = read(text, orientation="samples_in_rows" if "id,Na" in text else "samples_in_columns")
        assert (reading.dataset.names, reading.dataset.sample_ids) == (["Na", "NA", "null"], ["NA", "nan"])
        assert cells(reading, "NA") == [None, 5]


@pytest.mark.parametrize(
    ("column", "delimiter", "expected"),
    [
        (["1,234.5", "2,000", "\u22123"], ",", [1234.5, 2000, -3]),
        (["1.234,5", "2.000", "1\xa0000,5"], ";", [1234.5, 2000, 1000.5]),
        (["1,234", "2,000", "7,125"], ";", [1.234, 2, 7.125]),
        (["1.234", "2.000", "567"], ",", [1.234, 2, 567]),
        (["1"] * 100 + ["2,5"], ";", [1] * 100 + [2.5]),
    ],
)
def test_separators_in_numbers(read, column, delimiter, expected):
    assert cells(read(with_column(*column, delimiter=delimiter)), "x") == expected


@pytest.mark.parametrize(("text", "thousands"), [("1,234", "point"), ("1.234", "comma")])
def test_a_mark_that_could_be_either_needs_the_option(read, refusal, text, thousands):
    table = with_column(text, "567", "89", delimiter="\t")
    assert "decimal" in refusal("ambiguous_number", table)
    assert cells(read(table, decimal=thousands), "x") == [1234, 567, 89]


def test_a_column_with_the_other_decimal_mark_is_refused(refusal):
    assert "decimal" in refusal("stray_text", "id;a;b;c\ns1;1,5;2,5;1.5\ns2;1,5;3,5;2.5\n")


@pytest.mark.parametrize(
    "name", ["id", "ID", "Sample", "sample_id", "Sample Name", "Patient", "mouse_id", "No.", ""]
)
def test_a_numeric_id_is_text_and_no_predictor(read, name):
    dataset = read(f"{name},y,x\n7,0,1.5\n007,1,2.5\n1.10,0,3\n").dataset
    assert (dataset.sample_ids, dataset.names) == (["7", "007", "1.10"], ["y", "x"])


def test_further_ids_become_annotations_but_genes_named_like_them_do_not(read):
    rows = [[n, f"s{n}", n // 2, f"tube {n * 7}", n % 3, n % 2, 0.5] for n in range(10)]
    reading = read(delimited([["Lfd", "sample", "patient_id", "tube", "ID1", "BID", "NO"], *rows]))
    assert list(reading.dataset.annotations) == ["Lfd", "patient_id", "tube"]
    assert reading.dataset.names == ["ID1", "BID", "NO"]
    assert warnings(reading) == ["id_like_columns"]


@pytest.mark.parametrize("position", [0, 1, 2])
def test_serial_numbers_under_any_name_are_no_predictor(read, position):
    columns = [["class", *"ab" * 6], ["x", *(n % 5 / 2 for n in range(12))]]
    columns.insert(position, ["Tier", *(100 + n * 7 % 12 for n in range(12))])
    reading = read(delimited(transposed(columns)))
    assert (reading.dataset.names, warnings(reading)) == (["class", "x"], ["id_like_columns"])


def test_a_second_copy_of_the_outcome_is_no_predictor(read):
    assert read("id,class,x,class\na,u,1,u\nb,v,2,v\n").dataset.names == ["class", "x"]


def test_a_commented_sample_is_left_out_but_ids_may_all_begin_with_a_hash(read):
    reading = read("sample,x\na,1\n#b,2\nc,3\n")
    assert (reading.dataset.sample_ids, warnings(reading)) == (["a", "c"], ["commented_out"])
    assert read("sample,x\n#1,1\n#2,2\n").dataset.sample_ids == ["#1", "#2"]


def test_headings_above_the_names_are_dropped(read):
    assert read("info,lipids,lipids,lipids\nid,a,b,c\ns,1,2,3\nt,4,5,6\n").dataset.names == ["a", "b", "c"]


def test_a_row_with_another_delimiter_is_not_taken_for_a_note(refusal):
    assert "Line 4" in refusal("ragged_row", "id,x,y\na,1,2\nb,3,4\nc;5;6\n")


def test_a_table_needs_no_ids(read):
    dataset = read("class,x\ndisease,1\ncontrol,2\ndisease,4\n").dataset
    assert (dataset.sample_ids, dataset.names) == (None, ["class", "x"])


def test_id_column_and_annotations_are_taken_as_named(read, refusal):
    table = "a,code,age,x\n1,5,50,1\n2,06,60,2\n"
    dataset = read(table, id_column="code", annotations=["age"]).dataset
    assert (dataset.sample_ids, dataset.names, list(dataset.annotations)) == (
        ["5", "06"],
        ["a", "x"],
        ["age"],
    )
    assert "'age'" in refusal("unknown_column", table, annotations=["agee"])
    refusal("unknown_column", table, id_column="nope")


def test_ids_must_be_present_and_distinct(refusal):
    assert "'s1'" in refusal("duplicate_ids", "sample,x\ns1,1\ns1,2\ns2,3\n")
    assert "Line 3" in refusal("missing_id", "sample,x\ns1,1\n,2\n")


def test_names_come_back_exactly(read):
    names = ["HLA-DRB1", "HLA.DRB1", "1007_s_at", "P1;P2", "PC(34:1)", "y", "shadow1", "NA", "TNF-α", "=1+1"]
    assert read(delimited([["id", *names], ["a", *range(10)], ["b", *range(10)]])).dataset.names == names


def test_repeated_names_are_kept_apart(read):
    reading = read("id,A,A,A (2),A\ns1,1,2,3,4\ns2,5,6,7,8\n")
    assert reading.dataset.names == ["A", "A (3)", "A (2)", "A (4)"]
    assert warnings(reading) == ["repeated_names"]


def test_names_that_became_dates_are_flagged_and_kept(read):
    in_text = read("id,1-Mar,SEPT9\ns1,1,2\ns2,3,4\n")
    in_workbook = read(workbook(a=[["id", datetime.date(2024, 3, 1), "SEPT9"], ["s1", 1, 2], ["s2", 3, 4]]))
    assert (in_text.dataset.names[0], in_workbook.dataset.names[0]) == ("1-Mar", "2024-03-01")
    assert warnings(in_text) == warnings(in_workbook) == ["date_like_names"]


def test_labels_are_stripped_and_near_twins_reported(read):
    reading = read("id,class,x\na,tumor ,1\nb,tumor,2\nc,Tumor,3\nd,b\u00e9nin,4\ne,be\u0301nin,5\n")
    assert reading.description.likely_outcomes[0].levels == {"Tumor": 1, "b\u00e9nin": 2, "tumor": 2}
    assert warnings(reading) == ["similar_labels"]


def test_an_outcome_among_the_row_names_points_to_orientation(read):
    table = "id,a,b,c\nweight,1.5,2.5,3\nTP53,4,5,6\n"
    reading = read(table)
    assert warnings(reading) == ["orientation_assumed"]
    with pytest.raises(InputError, match="orientation"):
        reading.dataset.column("weight")
    assert cells(read(table, orientation="samples_in_columns"), "weight") == [1.5, 2.5, 3]


@pytest.mark.parametrize("labels", [["ctrl", "ctrl", "case", "case"], [0, 0, 1, 1]])
def test_metaboanalyst_either_way_round(read, labels):
    table = [
        ["Sample", "a", "b", "c", "d"],
        ["Label", *labels],
        ["1,6-Anhydroglucose", 1.5, 2, 3, 4],
        ["Na", 5, 6, 7, 8],
    ]
    in_columns, in_rows = read(delimited(table)), read(delimited(transposed(table)))
    assert in_columns.dataset.names == ["Label", "1,6-Anhydroglucose", "Na"]
    assert in_columns.dataset.sha256 == in_rows.dataset.sha256


def test_a_failed_sample_is_not_a_row_of_labels(refusal):
    assert "Line 3" in refusal("stray_text", "id,a,b,c\ns1,1,2,3\ns2,n.d.,<1,n.d.\ns3,4,5,6\n")


def test_columns_that_describe_genes_and_a_row_of_totals_are_dropped(read):
    table = "gene,about,Length,s1,s2\nA,kinase,900,1,2\nB,,700,3,4\nTotal,,,4,6\n"
    reading = read(table, orientation="samples_in_columns")
    assert (reading.dataset.sample_ids, reading.dataset.names) == (["s1", "s2"], ["A", "B"])
    assert dropped(reading) == ["about", "Length", "Total"]
    assert read(table.replace("4,6", "9,9"), orientation="samples_in_columns").dataset.names[-1] == "Total"


def test_a_header_may_begin_with_a_hash(read):
    reading = read(
        "# Constructed from biom file\n#OTU ID\ts1\ts2\n17\t1\t2\n23\t3\t4\n", "id,y\ns1,a\ns2,b\n"
    )
    assert reading.dataset.names == ["17", "23"]


def test_numbers_can_be_names_but_a_missing_header_is_refused(read, refusal):
    assert read("id,class,101.5,88.2\na,x,1,2\nb,y,3,4\n").dataset.names == ["class", "101.5", "88.2"]
    headless = "a,x,1.5,2\nb,y,3,4\nc,x,5,6\n"
    assert "header_line" in refusal("no_header", headless)
    assert read(headless, header_line=1).dataset.n_samples == 2


@pytest.mark.parametrize(
    ("code", "last_line"),
    [("ragged_row", "c,1"), ("ragged_row", "c,1,2,3"), ("unclosed_quote", '"c,1,2\nd,3,4')],
)
def test_a_broken_line_is_named(refusal, code, last_line):
    assert "Line 5" in refusal(code, f"id,x,y\nz,1,2\na,1,2\nb,3,4\n{last_line}\n")


def test_the_only_accent_may_come_late_in_a_large_file(read):
    text = "id,x\n" + "".join(f"{row:0200},1\n" for row in range(6_000)) + "Müller,2\n"
    assert read(text.encode("cp1252")).dataset.sample_ids[-1] == "Müller"


@pytest.mark.parametrize(
    ("code", "content"),
    [
        ("no_table", b""),
        ("no_table", b"id,x\n"),
        ("not_text", b"id,x\n\0\1\2"),
        ("damaged_file", b"\x1f\x8b\x08\0\0"),
        ("unsupported_format", b"\xd0\xcf\x11\xe0\xa1\xb1"),
    ],
)
def test_what_is_no_table_is_refused(refusal, code, content):
    refusal(code, content)


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (b"<!DOCTYPE html><p>Sign in", "web page"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (b"<stata_dta><header>", "export delimited"),
        (b"\x72\2\1\0", "export delimited"),
        (bytes(12) + b"\xc2\xea\x81\x60", "PROC EXPORT"),
        (b"^DATABASE = GeoMiame\n!Database_name = GEO\n", "Series Matrix"),
        (b"#METABOLOMICS WORKBENCH x\nVERSION\t1\n", "METABOLITE_DATA_START"),
        (b"\x6c\x1b\x10", "--make-bed"),
        (b"BCF\2\2", "bcftools"),
        (b"@read1\nACGT\n+\nFFFF\n", "FASTQ"),
        (b"Run\tProtein.Group\tPrecursor.Id\tQ.Value\na\tP1\tAK2\t0.1\n", "pg_matrix"),
        (b"Name\tLength\tEffectiveLength\tTPM\tNumReads\nT1\t9\t8\t1.5\t3\n", "quantmerge"),
    ],
)
def test_a_known_format_that_is_not_read_is_named_with_its_export_step(refusal, start, words):
    assert words in refusal("unsupported_format", start)


@pytest.mark.parametrize(
    "option",
    [
        {"worksheet": "a"},
        {"layer": "raw"},
        {"samples_header_line": 2},
        {"quantity": "iBAQ"},
        {"repeats": "mean"},
    ],
)
def test_an_option_without_effect_is_refused(refusal, option):
    assert next(iter(option)) in refusal("option_not_applicable", with_column(1, 2), **option)


def test_the_description_counts_what_was_read(read):
    found = read("Title\nid,class,x,z\na,u,1,\nb,u,NA,\nc,v,3,4\n").description
    assert (found.n_samples, found.n_variables, found.n_numeric, found.n_text) == (3, 3, 2, 1)
    assert (found.missing_values, found.variables_with_missing, found.samples_with_missing) == (3, 2, 2)
    assert (found.likely_outcomes[0].name, found.likely_outcomes[0].levels) == ("class", {"u": 2, "v": 1})
    assert found.dropped[0].names == ["line 1: Title"]


def test_the_description_stays_small(read):
    wide = [
        ["id", *["A"] * 20_000, *[""] * 20_000],
        *([name, *[1] * 20_000, *[""] * 20_000] for name in "ab"),
    ]
    assert len(read(delimited(wide)).description.model_dump_json()) < 3_000
