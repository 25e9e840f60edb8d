"""A report tells how its data were read, and its spec works as its caption says, from every interface."""

import hashlib
import html
import json
import re
import shlex
from pathlib import Path

import pytest

import rfselect
from tests.library.examples import counts_and_sheet, result_of
from tests.service.client import code
from tests.service.servers import serve

COUNTS, SHEET = counts_and_sheet()
SHEET += b"stranger,case\n"
OPTIONS = {"normalize": "none", "missing": ["it's <low>", "-999"]}
FLAGS = ["--normalize", "none", "--missing", "it's <low>", "--missing", "-999"]
REQUEST = {"outcome": "class", "forest": {"trees": 50}}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Under the names that stand for them in a report's command."""
    monkeypatch.chdir(tmp_path)
    Path("FILE").write_bytes(COUNTS)
    Path("SHEET").write_bytes(SHEET)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("service"), slots=1, threads=1) as service:
        yield service


def part(report, marker):
    return html.unescape(re.search(rf"{marker}>(.*?)</", report, re.DOTALL)[1])


def assert_tells_the_reading(run, report):
    assert (run["request"], run["reading"]["options"]) == (REQUEST, OPTIONS)
    assert [notice["code"] for notice in run["reading"]["warnings"]] == ["unmatched_samples"]
    assert report.count("only in the sample sheet") == 1
    assert part(report, r"File \(SHA-256\)</dt><dd") == hashlib.sha256(COUNTS).hexdigest()
    assert part(report, r"Sample sheet \(SHA-256\)</dt><dd") == hashlib.sha256(SHEET).hexdigest()
    assert "<low>" not in report
    assert part(report, 'class="manuscript"').startswith(
        "The data were read from featureCounts output and a sample sheet (missing: “it's <low>” and “-999”). "
        "The values were not normalised on reading. Reading gave 1 warning (unmatched_samples)."
    )


def by_its_command(report):
    Path("spec.json").write_text(part(report, 'id="spec"'))
    return result_of(*shlex.split(part(report, 'id="command"'))[1:])


def assert_repeats(again, first):
    assert again["selected"] == first["selected"]
    assert all(again["run"][name] == first["run"][name] for name in ("spec", "sha256", "reading"))


def from_the_command(name, *options):
    result = result_of(name, "FILE", "--samples", "SHEET", *FLAGS, *options, "--trees", 50, "--out", "out")
    return result, Path("out/report.html").read_text("utf-8")


def test_from_the_command():
    first, report = from_the_command("select", "--outcome", "class")
    assert_tells_the_reading(first["run"], report)
    assert_repeats(by_its_command(report), first)


def test_another_kind_of_job_names_its_own_command():
    first, report = from_the_command("study", "--method", "vita", "--replicates", 2)
    assert_repeats(by_its_command(report), first)


def test_from_python():
    dataset = rfselect.read_dataset("FILE", "SHEET", OPTIONS).dataset
    first = rfselect.select(dataset, **REQUEST)
    report = first.report()
    assert_tells_the_reading(first.run.model_dump(), report)
    assert "rfselect.select(..., **spec)" in report
    assert "only in the sample sheet" in first._repr_html_()
    assert "unmatched_samples" in repr(first)
    assert rfselect.select(dataset, **json.loads(part(report, 'id="spec"'))).run.spec == first.run.spec


def test_from_the_service(service):
    client = service.client()
    job_id = client.submit(client.upload(COUNTS, samples=SHEET, **OPTIONS), REQUEST)
    first, report = client.result(job_id), client.get(f"/v1/jobs/{job_id}/report").text
    assert_tells_the_reading(first["run"], report)
    assert_repeats(by_its_command(report), first)
    again = client.ok("POST", "/v1/jobs", json=json.loads(part(report, 'id="spec"')))
    assert_repeats(client.result(again["id"]), first)
    Path("result.json").write_text(json.dumps(first))
    assert_repeats(result_of("select", "FILE", "--samples", "SHEET", "--spec", "result.json"), first)


def test_uploads_of_the_same_table_keep_their_own_records(service):
    contents, clients = [COUNTS, COUNTS.replace(b"\n", b"\r\n")], [service.client(), service.client()]
    uploads = [client.upload(each, samples=SHEET) for client, each in zip(clients, contents, strict=True)]
    runs = [
        client.result(client.submit(each, REQUEST))["run"]
        for client, each in zip(clients, uploads, strict=True)
    ]
    assert runs[0]["sha256"] == runs[1]["sha256"]
    assert [run["reading"]["file_sha256"] for run in runs] == [
        hashlib.sha256(each).hexdigest() for each in contents
    ]


def test_the_service_refuses_a_field_that_is_given_twice(service):
    body = '{"outcome": "class", "groups": "a", "groups": "b"}'
    response = service.client().post("/v1/jobs", content=body, headers={"Content-Type": "application/json"})
    assert code(response) == (400, "invalid_json")
    assert "'groups' is given twice" in response.json()["detail"]
