"""AnnData files, through anndata: `X` holds the variables and `obs` the annotations."""

import json
import subprocess
import sys
import tempfile
from typing import IO

import numpy as np

from rfselect.data.cells.categories import metadata_column
from rfselect.data.cells.lexicon import Lexicon
from rfselect.data.context import Context, require_extra
from rfselect.data.labels import as_label
from rfselect.data.table.oriented import Table
from rfselect.errors import InputError, LimitError


def read_h5ad(file: IO[bytes], context: Context) -> Table:
    context.notes.format = "h5ad"
    require_extra("h5ad", "anndata")
    command = [sys.executable, "-P", "-m", f"{__name__}_loader", context.limits.model_dump_json()]
    with tempfile.TemporaryFile() as answer:
        if subprocess.run(command, stdin=file, stdout=answer, stderr=subprocess.DEVNULL).returncode:
            raise InputError(
                "Loading the h5ad file crashed or stalled. It is damaged, so save or copy it again, or else "
                "it needs more memory or a higher RFSELECT_MAX_H5AD_SECONDS.",
                "damaged_file",
            )
        answer.seek(0)
        about = json.loads(answer.readline())
        if "error" in about:
            detail, code = about["error"]
            raise (LimitError if code == "limit_exceeded" else InputError)(detail, code)
        lexicon = Lexicon(context)
        cells = lexicon.numbers(np.load(answer))
    context.notes.drop("matrices", about["unused"], "only X is read")
    return Table(
        cells,
        lexicon,
        np.arange(cells.shape[0]),
        np.arange(cells.shape[1]),
        about["names"],
        about["ids"],
        spell=lambda columns: [list(map(as_label, cells[:, column])) for column in columns],
        place=lambda row, _: f"Row {row + 1} of X",
        metadata={name: metadata_column(name, own, context) for name, own in about["annotations"].items()},
    )
