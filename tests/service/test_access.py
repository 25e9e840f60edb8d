import json
import re

import pytest

from tests.service.client import ENDLESS, QUICK, Client, code, table
from tests.service.servers import ADMIN_KEY, run


def routes(service):
    document = service.admin.ok("GET", "/openapi.json")
    return [
        (method.upper(), path, item)
        for path, items in document["paths"].items()
        for method, item in items.items()
    ]


def test_every_route_needs_a_key(service):
    revoked = service.client()
    service.admin.ok("DELETE", f"/v1/keys/{revoked.key['id']}")
    callers = {"key_required": Client(service.url, None), "invalid_key": revoked}
    open_paths = set()
    for method, path, operation in routes(service):
        if "security" not in operation:
            open_paths.add(path)
            continue
        for expected, caller in callers.items():
            response = caller.request(method, re.sub(r"\{\w+\}", "x", path), content=b"{")
            assert (*code(response), response.headers["www-authenticate"]) == (401, expected, "Bearer"), path
    assert open_paths == {"/healthz", "/readyz"}


def test_another_project_can_neither_see_nor_change_anything(service, client):
    dataset_id = client.upload()
    job_id = client.submit(dataset_id)
    client.result(job_id)
    ids = {
        "dataset_id": dataset_id,
        "job_id": job_id,
        "key_id": client.key["id"],
        "name": "top_variables",
        "format": "svg",
    }
    before = client.items("/v1/datasets"), client.items("/v1/jobs")
    bodies = {
        "POST /v1/jobs": {"json": {"dataset_id": dataset_id, **QUICK}},
        "POST /v1/jobs/check": {"json": {"dataset_id": dataset_id, **QUICK}},
        "PATCH /v1/datasets/{dataset_id}": {"json": {"name": "taken"}},
        "GET /v1/datasets/{dataset_id}/levels": {"params": {"column": "class"}},
        "GET /v1/jobs/{job_id}/variable.{format}": {"params": {"name": "gene0"}},
        "POST /v1/datasets/{dataset_id}/samples": {"files": {"samples": b"id,x\ns0,1\ns1,2"}},
    }
    same_user = service.client(client.key["user"], "another project")
    for method, path, operation in routes(service):
        for stranger in (same_user, service.admin):
            if "403" in operation["responses"] and stranger is service.admin:
                continue
            body = bodies.get(f"{method} {path}")
            response = stranger.request(method, path.format(**ids), **body or {})
            if "403" in operation["responses"]:
                assert code(response) == (403, "administrators_only")
            elif body or "_id}" in path:
                assert code(response)[1] in ("dataset_not_found", "job_not_found"), path
            else:
                assert dataset_id not in response.text
    assert same_user.items("/v1/jobs", dataset_id=dataset_id) == []
    assert (client.items("/v1/datasets"), client.items("/v1/jobs")) == before


def test_a_project_is_shared_by_its_keys_and_outlives_them(service, client):
    dataset_id = client.upload()
    assert service.client(project=client.key["user"]).items("/v1/datasets") == []
    service.admin.ok("DELETE", f"/v1/keys/{client.key['id']}")
    for successor in (service.client(client.key["user"]), service.client(project=client.key["project"])):
        assert [dataset["id"] for dataset in successor.items("/v1/datasets")] == [dataset_id]
    client.headers = successor.headers
    listed = next(key for key in service.admin.items("/v1/keys") if key["id"] == client.key["id"])
    assert listed["revoked_at"]
    assert not {"key", "webhook_secret"} & set(listed)
    assert code(service.admin.delete("/v1/keys/key_admin")) == (409, "last_administrator")


def test_keys_on_the_command_line(embedded):
    def keys(*arguments):
        finished = run("keys", *arguments, **embedded.settings)
        assert finished.returncode == 0, finished.stderr
        return [json.loads(line) for line in finished.stdout.splitlines()]

    (key,) = keys("create", "--user", "lims", "--project", "core facility")
    client = Client(embedded.url, key["key"])
    assert client.get("/v1/jobs").status_code == 200
    keys("revoke", key["id"])
    assert client.get("/v1/jobs").status_code == 401
    assert keys("list")[0]["revoked_at"]


@pytest.mark.parametrize(
    "setting", [{"admin_key": "a-short-secret"}, {"database_url": "mysql://a:short-secret@b"}]
)
def test_a_bad_setting_stops_the_start_without_showing_it(tmp_path, setting):
    finished = run("api", "--port", 0, data_dir=tmp_path, **setting)
    assert finished.returncode == 2
    assert f"RFSELECT_{next(iter(setting)).upper()}" in finished.stderr
    assert "short-secret" not in finished.stderr


def test_logs_have_ids_and_neither_logs_nor_the_database_have_secrets(embedded, receiver):
    client = embedded.client()
    dataset_id = client.upload(table().replace(b"gene", b"private"), reference="private")
    body = {"dataset_id": dataset_id, **QUICK, "callback_url": f"{receiver.url}/?token=private"}
    response = client.post("/v1/jobs", json=body, headers={"X-Request-Id": "trace-17"})
    job_id = response.json()["id"]
    client.result(job_id)
    client.get("/v1/jobs/private?reference=private")
    assert response.headers["x-request-id"] == "trace-17"

    text = embedded.log.read_text()
    entries = [
        json.loads(line) for line in text.splitlines() if not line.startswith(("rfselect is", "Sign in"))
    ]
    assert [entry["job_id"] for entry in entries if entry.get("request_id") == "trace-17"] == [job_id]
    for secret in ("private", client.secret, client.key["webhook_secret"], ADMIN_KEY):
        assert secret not in text
    stored = b"".join(path.read_bytes() for path in embedded.settings["data_dir"].glob("rfselect.sqlite*"))
    assert client.secret.encode() not in stored


def test_administrators_see_the_queue_and_metrics(service, client):
    client.submit(client.upload(), ENDLESS)
    backlogs = service.admin.ok("GET", "/v1/queue")["backlogs"]
    assert [each["queued"] + each["running"] for each in backlogs if each["user"] == client.key["user"]] == [
        1
    ]
    metrics = service.admin.get("/metrics").text
    assert 'rfselect_jobs{status="running"}' in metrics
    assert 'rfselect_http_request_seconds_count{method="POST",route="/v1/jobs",status="202"}' in metrics
