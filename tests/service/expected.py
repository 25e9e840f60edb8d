"""What the library answers, with no service in between."""

import tempfile
from pathlib import Path

from rfselect.data.reading import read_dataset
from rfselect.jobs import plan_job
from rfselect.parts import Control, run_plan
from rfselect.report.export import csv_chunks
from rfselect_store.planning import parse_spec


def dataset_of(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_bytes(content)
        return read_dataset(path).dataset


def undisturbed(content, spec):
    """The variables table as `Client.variables` gives it."""
    result = run_plan(plan_job(dataset_of(content), parse_spec(spec)), Control())
    return "".join(csv_chunks(result.table))
