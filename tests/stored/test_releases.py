"""What a released rfselect stored still opens. `write.py` says how each release's folder was made."""

import io
import json
import lzma
import subprocess
import tarfile
from contextlib import ExitStack
from html import escape
from pathlib import Path

import pandas as pd
import pytest

from tests.service.client import Client
from tests.service.servers import Postgres, program, serve
from tests.stored.answers import answer

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/sqlite.tar.xz"))
METHODS = {"calibrated", "vita", "boruta", "altmann", "backward_elimination", "breiman_cutler", "ranking"}


class Restored:
    """Today's service on a release's data, and what that release answered."""

    def __init__(self, url, record):
        self.client = Client(url, record["key"])
        self.answers, self.queued = record["answers"], record["queued"]

    def finished(self):
        """Each job that had succeeded, with its result."""
        paths = [path.removesuffix("/result") for path in self.answers if path.endswith("/result")]
        return [(self.answers[path], self.answers[f"{path}/result"]) for path in paths]


@pytest.fixture(
    scope="module",
    params=[(release, database) for release in RELEASES for database in ("sqlite", "postgres")],
    ids=lambda pair: f"{pair[0].name}-{pair[1]}",
)
def restored(request, tmp_path_factory):
    (release, database), folder, url = request.param, tmp_path_factory.mktemp("restored"), None
    with ExitStack() as servers:
        if database == "sqlite":
            with tarfile.open(release / "sqlite.tar.xz") as archive:
                archive.extractall(folder, filter="data")
        else:
            url = servers.enter_context(Postgres()).new_database()
            dump = lzma.decompress((release / "postgres.sql.xz").read_bytes())
            subprocess.run([program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True)
        # Another version's waiting job is taken over after one lease.
        service = servers.enter_context(serve(folder, database_url=url, slots=1, threads=1, lease_seconds=5))
        yield Restored(
            service.url, json.loads(lzma.decompress((release / f"{database}.json.xz").read_bytes()))
        )


def without_new_fields(now, then):
    """An answer may gain fields. It may lose or change none."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_new_fields(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_new_fields, now, then))
    return now


def test_the_data_hold_every_kind_of_job_and_every_method(restored):
    specs = [job["spec"] for job, _ in restored.finished()]
    assert {spec["kind"] for spec in specs} >= {"selection", "tuning", "stability", "study"}
    assert {spec["method"]["name"] for spec in specs if spec["kind"] == "selection"} >= METHODS


def test_datasets_jobs_results_and_tables_are_as_they_were(restored):
    for path, then in restored.answers.items():
        assert without_new_fields(answer(restored.client, path), then) == then, path
    listed = [
        f"{path}/{item['id']}"
        for path in ("/v1/datasets", "/v1/jobs")
        for item in restored.client.items(path)
    ]
    assert set(listed) >= {path for path in restored.answers if path.count("/") == 3}


def test_every_result_has_its_report(restored):
    for job, result in restored.finished():
        report = restored.client.get(f"/v1/jobs/{job['id']}/report").raise_for_status().text
        dataset = restored.answers.get(f"/v1/datasets/{job['dataset_id']}", {"warnings": []})
        warnings = [notice["detail"].partition("'")[0] for notice in dataset["warnings"] + result["warnings"]]
        expected = ["<svg", job["id"], result["run"]["sha256"] or "", *result["selected"][:3], *warnings]
        assert [text for text in expected if escape(text) not in report and text not in report] == []


def test_every_stored_spec_runs_on_its_stored_data(restored):
    client = restored.client
    for job, then in restored.finished():
        # The sheet names subjects, which 0.1.0 did not look for. This is the changelog's step.
        spec = job["spec"] | ({"groups": False} if job["spec"].get("groups", "") is None else {})
        job_id = client.submit(job["dataset_id"], spec)
        now = client.result(job_id)
        assert (now["kind"], now["run"]["sha256"]) == (then["kind"], then["run"]["sha256"])
        # The published methods have one definition. `calibrated` is ours, and a release may improve it.
        if then["kind"] == "selection" and job["spec"]["method"]["name"] != "calibrated":
            assert now["selected"] == then["selected"], job["reference"]
            tables = client.variables(job_id), restored.answers[f"/v1/jobs/{job['id']}/variables.csv"]
            new, old = (pd.read_csv(io.StringIO(table))[["name", "importance"]] for table in tables)
            pd.testing.assert_frame_equal(new, old, obj=job["reference"])


def test_a_job_that_was_waiting_runs(restored):
    [job] = [job for job, _ in restored.finished() if job["reference"] == "vita"]
    twin = restored.client.result(restored.client.submit(job["dataset_id"], job["spec"]))
    assert restored.client.result(restored.queued)["selected"] == twin["selected"] != []
