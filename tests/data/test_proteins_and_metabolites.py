import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.data import examples
from tests.data.writing import cells, delimited, dropped, matrix_of, transposed, warnings, workbook


def test_maxquant(read, refusal):
    reading = read(examples.MAXQUANT)
    assert (reading.dataset.names, reading.dataset.sample_ids) == (["P1;P2", "P6"], ["a", "b"])
    assert cells(reading, "P1;P2") == [100, None]
    assert {"REV__P3", "CON__P4", "P5"} < set(dropped(reading))
    assert read(examples.MAXQUANT, quantity="iBAQ").dataset.values.tolist() == [[1, 3], [2, 4]]
    assert "iBAQ" in refusal("unknown_quantity", examples.MAXQUANT, quantity="Intensity")


@pytest.mark.parametrize(
    ("table", "total"),
    [(examples.MAXQUANT, "Total,,15,7,12,15000115,215,,,\n"), (examples.DIANN, "Total,,,,13,36,35.5\n")],
    ids=["MaxQuant", "DIA-NN"],
)
def test_a_row_of_totals_that_counts_the_contaminants_is_no_protein(read, table, total):
    assert read(table + examples.tabbed(total)).dataset.sha256 == read(table).dataset.sha256


@pytest.mark.parametrize("name", ["MAXQUANT", "FRAGPIPE", "DIANN", "OLINK_LONG"])
@pytest.mark.parametrize("respell", [str.upper, str.lower, lambda names: names.replace(" ", ".")])
def test_a_tools_table_is_known_in_another_case_and_with_rs_dots(read, name, respell):
    header, body = getattr(examples, name).split("\n", 1)
    original, respelled = read(f"{header}\n{body}"), read(f"{respell(header)}\n{body}")
    assert respelled.description.format == original.description.format
    assert (respelled.dataset.names, matrix_of(respelled)) == (original.dataset.names, matrix_of(original))


def test_a_wide_olink_export_is_known_with_its_labels_in_capitals(read):
    capitals = re.sub(r"(?m)^(Panel|Assay|OlinkID),", lambda label: label[0].upper(), examples.OLINK_WIDE)
    assert read(capitals).dataset.sha256 == read(examples.OLINK_WIDE).dataset.sha256


def protein_groups(names):
    """Each column holds its own position in the first row, and 0 in the second."""
    rows = [
        ["Protein IDs", *names, "Reverse"],
        ["P1", *range(1, len(names) + 1), None],
        ["P2", *[0] * len(names), None],
    ]
    return delimited(rows, "\t")


SILAC = [
    family + sample
    for sample in ("", " a", " b")
    for family in (
        *("Ratio H/L" + part for part in ("", " normalized", " variability [%]", " count", " iso-count")),
        *("Intensity", "Intensity L", "Intensity H", "MS/MS count"),
    )
]


@pytest.mark.parametrize(
    "quantity", ["Ratio H/L", "Ratio H/L normalized", "Intensity", "Intensity H", "MS/MS count"]
)
def test_maxquants_totals_and_related_families_are_no_samples(read, quantity):
    reading = read(protein_groups(SILAC), quantity=quantity)
    assert reading.dataset.sample_ids == ["a", "b"]
    assert cells(reading, "P1") == [SILAC.index(f"{quantity} {sample}") + 1 for sample in "ab"]
    assert cells(reading, "P2") == [0 if "count" in quantity else None] * 2


@pytest.mark.parametrize(
    ("quantity", "rests", "samples"),
    [
        ("Reporter intensity corrected", "1,2,1 x,2 x", "1 x,2 x"),
        ("Reporter intensity corrected", "1,2", "1,2"),
        ("Intensity", "L,H,H 2", "L,H,H 2"),
        ("LFQ intensity", "L,H,L x,H x", "L x,H x"),
    ],
)
def test_maxquants_channels(read, quantity, rests, samples):
    content = protein_groups([f"{quantity} {rest}" for rest in rests.split(",")])
    assert read(content, quantity=quantity).dataset.sample_ids == samples.split(",")


def test_rows_may_have_lost_their_last_tabs_but_a_file_may_not_be_cut_short(read, refusal):
    stripped = "".join(line.rstrip() + "\n" for line in examples.MAXQUANT.splitlines())
    assert read(stripped).dataset.sha256 == read(examples.MAXQUANT).dataset.sha256
    refusal("ragged_row", stripped[:-2])


def test_a_group_of_thousands_of_proteins_goes_by_its_first(read):
    name = read(examples.MAXQUANT.replace("P1;P2", ";".join(f"P{n}" for n in range(2_000)))).dataset.names[0]
    assert (name[:6], name[-2:]) == ("P0;P1;", ";…")


def test_fragpipe(read):
    reading = read(examples.FRAGPIPE)
    assert (reading.dataset.sample_ids, reading.dataset.names) == (["a", "b"], ["P1", "P3"])
    assert matrix_of(reading) == [[9.5, 19.5], [None, 29.5]]
    assert matrix_of(read(examples.FRAGPIPE, quantity="Spectral Count")) == [[3, 4], [0, 5]]
    header, *rows = (line.split("\t") for line in examples.FRAGPIPE.splitlines())
    without_lfq = delimited([header, *([*row[:-2], 0, 0] for row in rows)], "\t")
    assert read(without_lfq).description.dialect["quantity"] == "Intensity"


def test_diann(read):
    reading = read(examples.DIANN, "sample,class\nb,ill\na,well\n")
    assert (reading.dataset.names, matrix_of(reading)) == (["P1", "P3;P4"], [[10.5, 20.5], [None, 30.5]])
    assert cells(reading, "class") == ["well", "ill"]
    assert read(examples.DIANN, id_column="Genes").dataset.names == ["A", "C"]


@pytest.mark.parametrize(
    ("content", "plate"),
    [
        (examples.OLINK_WIDE, "Plate ID (Heart)"),
        (
            workbook(a=[[None, *line.split(",")] for line in examples.OLINK_WIDE.splitlines()]),
            "Plate ID (Heart)",
        ),
        (examples.OLINK_LONG, "PlateID (Heart)"),
    ],
    ids=["wide", "wide xlsx", "long"],
)
def test_olink(read, content, plate):
    reading = read(content)
    assert (reading.dataset.sample_ids, reading.dataset.names) == (
        ["a", "b"],
        ["IL6 (OID1)", "NT", "IL6 (OID3)"],
    )
    assert matrix_of(reading) == [[1.5, 2.5, 3.5], [4.5, None, 6.5]]
    assert (cells(reading, plate), warnings(reading)) == (["p1", "p2"], ["flagged_samples"])


def test_a_labs_own_control_group_is_not_olinks(read):
    assert read(examples.OLINK_LONG.replace("b;SAMPLE", "b;Control")).dataset.sample_ids == ["a", "b"]


def test_a_sample_on_two_of_olinks_plates_needs_a_rule(read, refusal):
    content = examples.OLINK_LONG + "a;SAMPLE;OID1;IL6;assay;Heart;p2;Pass;0.5;2.5\n"
    refusal("repeated_pair", content)
    reading = read(content, repeats="mean")
    assert (cells(reading, "IL6 (OID1)"), cells(reading, "PlateID (Heart)")) == ([2, 4.5], ["p1, p2", "p2"])


def test_somascan(read, refusal):
    reading = read(examples.ADAT)
    assert (reading.dataset.sample_ids, reading.dataset.names) == (
        ["01", "02"],
        ["IL6 (1-1)", "IL6 (2-1)", "CRP"],
    )
    assert matrix_of(reading) == [[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]]
    assert (cells(reading, "PlateId"), cells(reading, "RowCheck")) == (["p1", "p2"], ["PASS", "FLAG"])
    assert dropped(reading) == ["170", "170", "HCE", "Notes"]
    refusal("damaged_file", examples.ADAT.split("PlateId\tSampleId\tSampleType\tNotes\tRowCheck\np1")[0])


def test_metabolons_older_layout(read):
    book = workbook(ScaledImp=examples.METABOLON[:-1], OrigScale=examples.METABOLON)
    for reading in read(book), read(examples.METABOLON_TEXT):
        assert (reading.dataset.names, reading.dataset.sample_ids[0]) == (["glutamate", "X - 11261"], "M-1")
        assert matrix_of(reading) == [[12345, 1000], [None, 2500], [678, 3]]
        assert (cells(reading, "Group"), cells(reading, "RUN DAY")) == (["ill", "well", "ill"], [1, 1, 2])
    assert read(book, id_column="CLIENT IDENTIFIER").dataset.sample_ids == ["a", "b", "c"]
    assert read(book, worksheet="ScaledImp").dataset.names == ["glutamate"]


def test_metabolons_newer_layout(read):
    book = workbook(
        **{
            "Chemical Annotation": [["CHEM_ID", "CHEMICAL_NAME"], [50, "spermidine"], [35, "proline"]],
            "Sample Meta Data": [
                ["PARENT_SAMPLE_NAME", "CLIENT_SAMPLE_ID", "GROUP"],
                ["M-2", "b", "ill"],
                ["M-1", "a", "well"],
            ],
            "Peak Area Data": [["PARENT_SAMPLE_NAME", 35, 50], ["M-1", 100, 200], ["M-2", 300, None]],
            "Batch-normalized Data": [["PARENT_SAMPLE_NAME", 35, 50], ["M-1", 0.5, 1], ["M-2", 1.5, None]],
        }
    )
    reading = read(book)
    assert (reading.dataset.names, matrix_of(reading)) == (["proline", "spermidine"], [[0.5, 1], [1.5, None]])
    assert cells(reading, "GROUP") == ["well", "ill"]
    reading = read(book, worksheet="Peak Area Data", id_column="CLIENT_SAMPLE_ID")
    assert (reading.dataset.sample_ids, cells(reading, "proline")) == (["a", "b"], [100, 300])


def as_text(kind, ids, names, values):
    by_name, numbers = zip(names, transposed(values), strict=True), [f"OID{n}" for n in range(len(names))]
    by_id = list(zip(ids, values, strict=True))
    return delimited(
        {
            "fragpipe": lambda: [
                ["Protein", "Protein ID", *(f"{s} Intensity" for s in ids)],
                *([n, n, *v] for n, v in by_name),
            ],
            "diann": lambda: [["Protein.Group", "Genes", *ids], *([n, "g", *v] for n, v in by_name)],
            "olink_wide": lambda: [["Assay", *names], ["OlinkID", *numbers], *([s, *v] for s, v in by_id)],
            "olink_long": lambda: [
                ["SampleID", "OlinkID", "Assay", "NPX"],
                *([s, *cell] for s, v in by_id for cell in zip(numbers, names, v, strict=True)),
            ],
            "somascan": lambda: [
                ["^HEADER"],
                ["^TABLE_BEGIN"],
                ["", "SeqId", *names],
                ["SampleId"],
                *([s, "", *v] for s, v in by_id),
            ],
            "metabolon": lambda: [
                ["", "", "SAMPLE NAME", *ids],
                ["BIOCHEMICAL", "COMP ID", "Group HMDB", *["x"] * len(ids)],
                *([n, 1, "", *v] for n, v in by_name),
            ],
        }[kind](),
        "\t",
    )


@pytest.mark.parametrize("kind", ["fragpipe", "diann", "olink_wide", "olink_long", "somascan", "metabolon"])
@given(data=st.data(), n_samples=st.integers(2, 4), n_variables=st.integers(2, 4))
def test_random_values_read_back(read, kind, data, n_samples, n_variables):
    ids, names = [f"0{n}" for n in range(n_samples)], [f"IL-{n}β" for n in range(n_variables)]
    amounts = st.floats(1e-9, 1e12)
    values = [
        [data.draw(amounts if 0 in (i, j) else st.none() | amounts) for j in range(n_variables)]
        for i in range(n_samples)
    ]
    reading = read(as_text(kind, ids, names, values), decimal="point")
    assert (reading.description.format, reading.dataset.sample_ids, reading.dataset.names) == (
        kind,
        ids,
        names,
    )
    assert matrix_of(reading) == values
