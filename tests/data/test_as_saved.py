"""Real files as their tools wrote them, beside a plain reading of each by pandas, openpyxl or h5py."""

import gzip
import io

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from rfselect.data.reading import read_dataset

ZELLER = "crc_zeller_msb_mocat_specI.tsv"


def text(path, delimiter="\t", **options):
    return pd.read_csv(path, sep=delimiter, float_precision="round_trip", **{"index_col": 0} | options)


def h5ad(path):
    with h5py.File(path) as store:
        return pd.DataFrame(
            store["X"][:], store["obs"]["index"].astype(str), store["var"]["index"].astype(str)
        )


def biom(path):
    with h5py.File(path) as store:
        by_taxon = sparse.csr_array(
            tuple(store[f"observation/matrix/{part}"][:] for part in ("data", "indices", "indptr"))
        )
        return pd.DataFrame(
            by_taxon.toarray(), store["observation/ids"].asstr()[:], store["sample/ids"].asstr()[:]
        ).T


def fragpipe(path):
    table = text(path, index_col="Protein ID", quoting=3)
    table = table[~table["Protein"].str.startswith("contam_")].filter(like=" MaxLFQ Intensity")
    return table.rename(columns=lambda name: name.split()[0]).replace(0, np.nan).T


def olink(path):
    table = pd.read_excel(path, header=None, index_col=0, engine="openpyxl")
    table = table.loc[:, table.loc["OlinkID"].notna()]
    return table[table.index.str.fullmatch(r"[AB]\d+", na=False)].set_axis(table.loc["Assay"], axis=1)


def somascan(path):
    lines = gzip.decompress(path.read_bytes()).decode().split("^TABLE_BEGIN")[1].split("\n", 1)[1]
    table = text(io.StringIO(lines), header=None, index_col=None, dtype=str, quoting=3)
    corner = table.iloc[0].first_valid_index()
    reagents, samples = (
        table[table[0].isna()].set_index(corner).T.loc[corner + 1 :],
        table[table[7] == "Sample"],
    )
    reagents = reagents[reagents["Type"] == "Protein"]
    names = reagents["Target"].where(
        ~reagents["Target"].duplicated(keep=False), reagents["Target"] + " (" + reagents["SeqId"] + ")"
    )
    return pd.DataFrame(samples[reagents.index].to_numpy(), samples[6], names)


def metabolon(path):
    table = pd.read_excel(path, "OrigScale", header=None, engine="openpyxl")
    values = table.iloc[6:, 13:].map(lambda cell: float(str(cell).replace(",", "")))
    return pd.DataFrame(values.to_numpy(), table.iloc[6:, 1], table.iloc[0, 13:]).T


@pytest.mark.parametrize(
    ("file", "sheet", "plainly"),
    [
        ("GSE51280_series_matrix.txt.gz", None, lambda path: text(path, comment="!").T),
        ("Leukemia_hgu95av2.gct", "Leukemia.cls", lambda path: text(path, skiprows=2).iloc[:, 1:].T),
        (f"feat_{ZELLER}", f"num_metadata_{ZELLER}", lambda path: text(path).T),
        ("10x_pbmc68k_reduced.h5ad", None, h5ad),
        ("airway_scaledcounts.csv.gz", "airway_metadata.csv", lambda path: text(path, ",").T),
        ("HMP2_taxonomy.tsv.gz", "HMP2_metadata.tsv.gz", text),
        ("otu_table_raw.txt.gz", "otu_sample_info.csv", lambda path: text(path, skiprows=1).iloc[:, :-1].T),
        ("npx_data1.xlsx", "npx_data1_meta.csv", olink),
        ("somalogic_v1_example.adat.gz", None, somascan),
        ("metabolon_v1.2_example.xlsx", None, metabolon),
        ("combined_protein.tsv.gz", None, fragpipe),
        ("rich_sparse_otu_table_hdf5.biom", None, biom),
    ],
)
def test_values_ids_and_names_equal_a_plain_reading(public_data, file, sheet, plainly):
    folder = public_data / "as-saved"
    reading, expected = read_dataset(folder / file, sheet and folder / sheet), plainly(folder / file)
    dataset = reading.dataset
    assert dataset.sample_ids == [str(name) for name in expected.index]
    assert dataset.names == [str(name).strip() for name in expected.columns]
    np.testing.assert_array_equal(dataset.values, expected.to_numpy(float))
    assert not sheet or reading.description.sample_sheet.matched == dataset.n_samples
