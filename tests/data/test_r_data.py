"""Files that R itself has written."""

import os
import subprocess

import pytest

from tests.data.writing import cells, dropped, matrix_of
from tests.service.servers import program

SCRIPT = """
frame <- data.frame(
    stage = factor(c("low", NA, "high"), c("low", "high"), ordered = TRUE), cage = factor(c(30, 4, 30)),
    n = c(1L, NA, 3L), serial = 1:3, x = c(0.1, NA, NaN), ok = c(TRUE, NA, FALSE),
    site = c("K\\u00f6ln", NA, iconv("K\\u00f6ln", "UTF-8", "latin1")),
    day = as.Date(c("2024-01-31", NA, "2024-02-01")),
    row.names = c("007", "b", "c"))
frame$nested <- list(1, 2, 3:4)
saveRDS(frame, "frame.rds")
counts <- matrix(1:6, 2, dimnames = list(c("ENSG00000000001", "ENSG00000000002"), c("007", "b", "c")))
fit <- list(1)
save(counts, frame, fit, file = "both.RData", compress = "xz")
saveRDS(data.frame(x = c(0.5, 1.5), y = 1:2, row.names = c(31L, 12L)), "numbered.rds")
saveRDS(fit, "list.rds")
saveRDS(structure(list(x = 1:2e9), class = "data.frame", row.names = c(NA, -2000000000L)), "vast.rds")
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    (folder / "save.R").write_text(SCRIPT)
    subprocess.run(
        [program("Rscript"), "save.R"], cwd=folder, check=True, env=os.environ | {"LC_ALL": "C.UTF-8"}
    )
    return lambda name: (folder / name).read_bytes()


def test_a_data_frame_keeps_its_types(read, saved):
    reading = read(saved("frame.rds"))
    assert (reading.dataset.sample_ids, dropped(reading)) == (["007", "b", "c"], ["nested"])
    assert matrix_of(reading) == [
        ["low", "30", 1, 1, 0.1, "TRUE", "Köln", "2024-01-31"],
        [None, "4", None, 2, None, None, None, None],
        ["high", "30", 3, 3, None, "FALSE", "Köln", "2024-02-01"],
    ]
    assert (reading.dataset.levels["stage"], reading.description.ordered) == (["low", "high"], ["stage"])


def test_whole_numbers_can_be_row_names(read, saved):
    assert read(saved("numbered.rds")).dataset.sample_ids == ["31", "12"]


def test_a_workspace_with_several_tables_needs_a_choice(read, refusal, saved):
    assert "'counts', 'frame'." in refusal("ambiguous_layer", saved("both.RData"))
    reading = read(saved("both.RData"), saved("frame.rds"), layer="counts")
    assert (matrix_of(reading), cells(reading, "cage")) == ([[1, 2], [3, 4], [5, 6]], ["30", "4", "30"])


def test_another_object_is_refused_with_the_step_that_makes_a_table_of_it(refusal, saved):
    assert "saveRDS" in refusal("unsupported_format", saved("list.rds"))


def test_a_compact_sequence_cannot_fill_the_memory(refusal, saved):
    assert "memory" in refusal("damaged_file", saved("vast.rds"))
