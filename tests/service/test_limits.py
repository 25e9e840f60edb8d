import signal

import pytest

from tests.service.client import QUICK, code, table
from tests.service.servers import Api, eventually
from tests.service.uploading import leftovers, start_upload


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """Small limits, and no worker, so that jobs stay queued."""
    limits = {
        "max_queued_jobs": 2,
        "max_project_bytes": 100_000,
        "max_requests_per_minute": 60,
        "max_request_bytes": 5000,
        "max_bytes": 300_000,
        "max_variables": 500,
        "upload_wait_seconds": 100,
    }
    with Api(tmp_path_factory.mktemp("limits"), "api", **limits) as api:
        yield api


def test_queued_jobs_are_limited_per_project(api):
    client, other = api.client(), api.client()
    body = {"dataset_id": client.upload(), **QUICK}
    first, _, refusal = (
        client.post("/v1/jobs", json=body, headers={"Idempotency-Key": key}) for key in "abc"
    )
    assert code(refusal) == (429, "queue_limit")
    assert "retry-after" in refusal.headers
    assert client.post("/v1/jobs", json=body, headers={"Idempotency-Key": "a"}).json() == first.json()
    other.submit(other.upload())
    client.ok("POST", f"{first.headers['location']}/cancel")
    assert client.post("/v1/jobs", json=body).status_code == 202


def test_storage_is_limited_and_deleting_frees_it(api):
    client = api.client()
    first = client.send_file(table(80)).json()
    fitting = 100_000 // first["stored_bytes"]
    for _ in range(fitting - 1):
        client.upload(table(80))
    assert code(client.send_file(table(80))) == (413, "storage_limit")
    assert len(client.items("/v1/datasets")) == fitting
    client.ok("DELETE", f"/v1/datasets/{first['id']}")
    client.upload(table(80))


def test_requests_are_limited_per_project(api):
    client = api.client()
    answers = [client.get("/v1/jobs") for _ in range(100)]
    assert all(answer.is_success for answer in answers[:60])
    refusal = next(answer for answer in answers if not answer.is_success)
    assert (*code(refusal), refusal.headers["retry-after"]) == (429, "rate_limit", "1")
    assert api.client().get("/v1/jobs").is_success


def test_sizes_are_limited_with_or_without_a_declared_length(api):
    client = api.client()
    for response, setting in (
        (client.send_file(table(400)), "MAX_BYTES"),
        (client.send_file(table(4, 600)), "MAX_VARIABLES"),
        (client.post("/v1/jobs", content=iter([b" " * 3000] * 2)), "MAX_REQUEST_BYTES"),
    ):
        assert code(response) == (413, "limit_exceeded")
        assert f"RFSELECT_{setting}" in response.json()["detail"]
    assert client.items("/v1/datasets") == leftovers(api) == []


def test_a_slow_file_a_job_too_large_and_an_upload_cut_short_by_a_crash(tmp_path):
    with Api(tmp_path, "api", upload_wait_seconds=0, max_job_memory_bytes=1_000_000) as api:
        client = api.client()
        response = client.send_file(table())
        assert (response.status_code, response.json()["status"]) == (202, "reading")
        dataset = client.ok("GET", response.headers["location"], params={"wait": 120})
        assert code(client.post("/v1/jobs", json={"dataset_id": dataset["id"], **QUICK})) == (
            413,
            "job_too_large",
        )

        with start_upload(api, client.secret, 10**6):
            eventually(lambda: leftovers(api))
            api.stop(signal.SIGKILL)
        api.start()
        assert leftovers(api) == []
        assert client.items("/v1/datasets") == [dataset]
