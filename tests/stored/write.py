"""Have a released rfselect store invented data and jobs, and keep what it stored and what it answered.

    mkdir /tmp/release && git archive c20aa8f | tar -x -C /tmp/release && uv sync --project /tmp/release
    uv run python -m tests.stored.write /tmp/release/.venv/bin/rfselect tests/stored/c20aa8f

Run it once for each release that changes what is stored. The folders of earlier releases stay as they are.
"""

import json
import lzma
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.service.servers import Api, Postgres, program
from tests.stored.answers import answers

SAMPLES = 36
SMALL = {"outcome": "class", "forest": {"trees": 100}, "seed": 1}
STUDY = {"kind": "study", "methods": ["vita"], "forest": {"trees": 100}, "replicates": 2, "seed": 1}
ON_THE_TABLE = {
    "calibrated": SMALL | {"include": ["batch"], "exclude": ["gene9"], "exclude_samples": ["s7"]},
    "vita": SMALL | {"method": "vita", "forest": {"trees": 500}, "oob_error": True},
    "boruta": SMALL | {"method": {"name": "boruta", "max_rounds": 15}},
    "altmann": SMALL | {"method": {"name": "altmann", "permutations": 30, "adjust": "none"}},
    "backward_elimination": SMALL | {"method": {"name": "backward_elimination", "refit_trees": 50}},
    "breiman_cutler": SMALL | {"method": "breiman_cutler", "outcome": "dose"},
    "ranking": SMALL | {"method": "ranking", "outcome": {"time": "time", "event": "event"}},
    "stability": SMALL | {"kind": "stability", "resamples": 3},
    "tuning": SMALL | {"kind": "tuning", "grid": {"mtry_prop": [0.1, 0.3]}, "replicates": 2},
    "study_2": STUDY | {"design": "study_2"},
}
ON_THE_COUNTS = {"strata and groups": SMALL | {"strata": "batch", "groups": "subject"}}
WITHOUT_DATA = {"study_1": STUDY | {"design": {"name": "study_1", "k": 2, "samples": 30, "variables": 60}}}


def invented_files():
    """A table with a category and a missing value, counts with samples in columns, and their sheet."""
    rng, rows = np.random.default_rng(0), np.arange(SAMPLES)
    ids, is_case = pd.Index([f"s{row}" for row in rows], name="sample"), rows % 2
    values = rng.normal(size=(SAMPLES, 60))
    values[:, :4] += 2.5 * is_case[:, None]
    table = pd.DataFrame(values.round(2), ids).add_prefix("gene")
    table["größe"] = rng.choice(["small", "medium", "large"], SAMPLES)
    table.iloc[3, 5] = np.nan
    counts = pd.DataFrame(rng.poisson(50 * np.exp(values.T / 2)), columns=ids).add_prefix("gene", axis=0)
    places = pd.DataFrame({"Chr": "1", "Start": 1, "End": 900, "Strand": "+", "Length": 900}, counts.index)
    sheet = {
        "class": np.where(is_case, "case", "control"),
        "batch": np.where(rows < SAMPLES // 2, "spring", "autumn"),
        "subject": [f"p{row // 4}-{row % 2}" for row in rows],
        "dose": (values[:, 0] + rng.normal(size=SAMPLES)).round(2),
        "time": rng.exponential(np.exp(-values[:, 0] / 2)).round(3) + 0.01,
        "event": (rows % 5 > 0).astype(int),
    }
    feature_counts = places.join(counts).to_csv(sep="\t", index_label="Geneid")
    return table.to_csv().encode(), feature_counts.encode(), pd.DataFrame(sheet, ids).to_csv().encode()


def fill(folder, executable, **settings):
    """Jobs that have succeeded, one that was cancelled, and one that still waits."""
    table, counts, sheet = invented_files()
    with Api(folder, "serve", executable=executable, slots=1, threads=1, **settings) as service:
        client = service.client("ada", "lab")
        table_id = client.upload(table, samples=sheet, reference="table", metadata='{"plate": 7}')
        counts_id = client.upload(counts, samples=sheet, reference="counts")
        for dataset_id, specs in [(table_id, ON_THE_TABLE), (counts_id, ON_THE_COUNTS), (None, WITHOUT_DATA)]:
            for reference, spec in specs.items():
                client.result(client.submit(dataset_id, spec, reference=reference))
        service.stop()
    with Api(folder, "api", executable=executable, **settings) as service:
        client.base_url = service.url
        cancelled = client.submit(table_id, SMALL, reference="cancelled")
        client.ok("POST", f"/v1/jobs/{cancelled}/cancel")
        record = {"key": client.secret, "answers": answers(client)}
        record["queued"] = client.submit(table_id, ON_THE_TABLE["vita"], reference="queued")
        service.stop()
    return lzma.compress(json.dumps(record).encode())


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(executable, out):
    out.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        (out / "sqlite.json.xz").write_bytes(fill(Path(name), executable))
        with tarfile.open(out / "sqlite.tar.xz", "w:xz") as archive:
            archive.add(Path(name, "data"), "data", filter=_anonymous)
    with tempfile.TemporaryDirectory() as name, Postgres() as postgres:
        url = postgres.new_database()
        (out / "postgres.json.xz").write_bytes(fill(Path(name), executable, database_url=url))
        dump = subprocess.run([program("pg_dump"), "--no-owner", url], check=True, capture_output=True)
        (out / "postgres.sql.xz").write_bytes(lzma.compress(dump.stdout))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
