"""Real files, from the bytes that their tools wrote to a selection."""

import numpy as np
import pytest

import rfselect
from rfselect.data.reading import read_dataset

ZELLER = "crc_zeller_msb_mocat_specI.tsv"


@pytest.mark.parametrize(
    ("file", "sheet", "shape", "outcome", "counts"),
    [
        ("GSE51280_series_matrix.txt.gz", None, (24, 123), "clinicalbenefit", [12, 12]),
        ("Leukemia_hgu95av2.gct", "Leukemia.cls", (48, 12564), "class", [24, 24]),
        (f"feat_{ZELLER}", f"num_metadata_{ZELLER}", (141, 1754), "diagnosis", [61, 27, 53]),
        (
            "10x_pbmc68k_reduced.h5ad",
            None,
            (700, 765),
            "bulk_labels",
            [68, 8, 19, 54, 43, 129, 95, 13, 31, 240],
        ),
    ],
)
def test_files_as_saved(public_data, file, sheet, shape, outcome, counts):
    folder = public_data / "as-saved"
    reading = read_dataset(folder / file, sheet and folder / sheet)
    assert reading.dataset.values.shape == shape
    levels = {likely.name: likely.levels for likely in reading.description.likely_outcomes}
    assert list(levels[outcome].values()) == counts
    result = rfselect.select(
        reading.dataset, outcome=outcome, task="classification", method="vita", forest={"trees": 200}, seed=1
    )
    assert (result.run.samples.used, len(result.table["name"])) == shape


@pytest.mark.parametrize(
    ("name", "shape", "texts", "missing"),
    [("veer1", (78, 4949), 1, 177), ("nki70", (144, 77), 4, 0), ("arabidopsis_c2u", (876, 44), 41, None)],
)
def test_tables(public_data, name, shape, texts, missing):
    dataset = read_dataset(public_data / f"{name}.csv.gz").dataset
    assert (dataset.values.shape, len(dataset.levels)) == (shape, texts)
    assert missing in (None, np.isnan(dataset.values).sum())
