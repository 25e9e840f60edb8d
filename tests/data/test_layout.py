"""Which way round a table is, whether it is long, and which of its columns are samples."""

import numpy as np
import pytest

from tests.data.writing import cells, delimited, dropped, matrix_of, transposed, warnings

VALUES = [[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]]


def table(corner, across, down):
    return [
        [corner, *across.split()],
        *([name, *row] for name, row in zip(down.split(), VALUES, strict=True)),
    ]


@pytest.mark.parametrize(
    ("corner", "samples", "variables"),
    [
        ("Hugo_Symbol", "a b c", "TP53 MYC"),
        ("clade_name", "a b c", "x y"),
        ("# Gene Family", "a b c", "x y"),
        ("", "a b c", "ENSG00000000001 ENSG00000000002"),
        ("ID", "a b c", "k__A k__A|p__B"),
        ("sample", "TCGA-AA-1 TCGA-AA-2 TCGA-AA-3", "TP53 MYC"),
        ("", "a.bam b.bam c.bam", "TP53 MYC"),
    ],
)
def test_names_show_which_way_round_a_table_is(read, corner, samples, variables):
    rows = table(corner, samples, variables)
    turned = transposed([["", *rows[0][1:]], *rows[1:]]) if corner in ("", "ID", "sample") else rows
    for reading in read(delimited(rows)), read(delimited(turned)):
        assert (reading.dataset.sample_ids, reading.dataset.names) == (samples.split(), variables.split())
        assert warnings(reading) == []


@pytest.mark.parametrize(("across", "samples"), [("S1 S2 S3", "S1 S2 S3"), ("a b c", "TP53 MYC")])
def test_a_guess_from_thin_evidence_comes_with_the_question(read, across, samples):
    reading = read(delimited(table("", across, "TP53 MYC")))
    assert (reading.dataset.sample_ids, warnings(reading)) == (samples.split(), ["orientation_assumed"])


def test_conflicting_names_or_rows_that_behave_like_genes_need_an_answer(read, refusal):
    refusal("ambiguous_orientation", delimited(table("", "S1 S2 S3", "patient1 patient2")))
    random = np.random.default_rng(3)
    levels = (random.normal(0, 3, (40, 1)) + random.normal(size=(40, 6))).tolist()
    genes = delimited([["", *"abcdef"], *([f"Zq{n}", *row] for n, row in enumerate(levels))])
    assert "samples_in_columns" in refusal("ambiguous_orientation", genes)
    assert read(genes, orientation="samples_in_columns").dataset.n_samples == 6


@pytest.mark.parametrize(
    "content",
    [
        "protein,fat,y\n12.5,3,1\n13.5,4,0\n11.5,5,1\n",
        "compound,x,z\nA,1,2\nA,3,4\nB,5,6\nB,7,8\n",
        "id,tissue,x,z\nP00001,liver,1,2\nP00002,lung,3,4\n",
        "target,x,z\n0,1,2\n1,3,4\n",
        "id,length,mass,class\na,1,2,u\nb,3,4,v\n",
        "sample,length,mass,start\na,1,2,3\nb,3,4,5\n",
    ],
)
def test_a_name_that_could_describe_variables_does_not_turn_a_table_of_samples(read, content):
    header = content.split()[0].split(",")
    assert read(content).dataset.names == [name for name in header if name not in ("id", "sample")]


@pytest.mark.parametrize(
    "content",
    [
        "row ID,row m/z,row retention time,a,b,\n7,150.1,1.2,1.5,2.5,\n9,170.2,3.4,3.5,4.5,\n",
        ",mzmed,rtmin,rtmax,npeaks,KO,WT,a,b\nF1,150.1,1,2,2,1,1,1.5,2.5\nF2,170.2,3,4,1,0,1,3.5,4.5\n",
        "clade_name,NCBI_tax_id,a,b\nk__A,2,1.5,2.5\nk__A|p__B,2|9,3.5,4.5\n",
        "gene,Entrez_Gene_Id,a,b,logFC,adj.P.Val\nA,7157,1.5,2.5,1,0.1\nB,4609,3.5,4.5,2,0.2\n",
    ],
    ids=["MZmine", "XCMS", "MetaPhlAn", "statistics"],
)
def test_numeric_columns_about_the_variables_are_no_samples(read, content):
    reading = read(content)
    assert (reading.dataset.sample_ids, matrix_of(reading)) == (["a", "b"], [[1.5, 3.5], [2.5, 4.5]])


def test_a_sheet_shows_that_such_a_name_is_a_sample(read):
    assert read("gene,ice,RT\nA,1,2\nB,3,4\n", "id,class\nice,u\nRT,v\n").dataset.sample_ids == ["ice", "RT"]


def test_one_of_several_families_of_columns_is_read(read, refusal):
    peaks = "compound,a Peak height,a Peak area,b Peak height,b Peak area\nx,1,10,2,20\ny,3,30,4,40\n"
    assert (read(peaks).dataset.sample_ids, cells(read(peaks), "x")) == (["a", "b"], [10, 20])
    assert dropped(read(peaks, quantity="peak height")) == ["a Peak area", "b Peak area"]
    genes = "gene,TPM_a,TPM_b,count_a,count_b\nx,1,2,10,20\ny,3,4,30,40\n"
    assert "'TPM', 'count'" in refusal("unknown_quantity", genes)
    assert cells(read(genes, quantity="count"), "y") == [30, 40]


def test_columns_before_the_only_family_are_no_samples(read):
    content = (
        "Feature ID,network number,partners,a Peak area,b Peak area,c Peak area\n1,7,,1,2,3\n2,8,,4,5,6\n"
    )
    assert dropped(read(content)) == ["network number", "partners"]


def test_tissues_are_not_families(read):
    assert read("gene,P1_tumor,P1_normal,P2_tumor,P2_normal\nx,1,2,3,4\ny,5,6,7,8\n").dataset.n_samples == 4


def long_table(header, n_variables=12):
    rows = [[f"p{s}", f"v{v}", s + v / 16, "ab"[s % 2]] for s in range(4) for v in range(n_variables)]
    return delimited([header.split(","), *rows])


@pytest.mark.parametrize("header", ["patient_id,test,result,class", "who,Gene,value,class"])
def test_a_long_table_is_recognised_by_its_names_and_pairs(read, header):
    reading = read(long_table(header))
    assert (reading.description.format, reading.dataset.values.shape) == ("long", (4, 12))
    assert (cells(reading, "v8"), cells(reading, "class")) == ([0.5, 1.5, 2.5, 3.5], list("abab"))


def test_a_table_that_only_has_the_shape_of_a_long_one_needs_an_answer(read, refusal):
    content = long_table("patient_id,what,reading,class")
    assert "set long to 'patient_id,what,reading'" in refusal("ambiguous_layout", content)
    assert read(content, orientation="samples_in_rows").dataset.n_samples == 48


def test_a_long_table_may_lack_most_pairs(read):
    rows = [[f"p{n // 2}", f"t{(n + 1) // 2}", n + 1] for n in range(40)]
    assert read(delimited([["patient", "taxon", "count"], *rows])).dataset.values.shape == (20, 21)


def test_visits_are_not_variables(read):
    assert read(long_table("patient_id,visit,weight,class", 3)).dataset.n_samples == 12
