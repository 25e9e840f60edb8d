import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.client import ENDLESS, QUICK, code, table
from tests.service.expected import undisturbed
from tests.service.servers import eventually


def test_a_job_from_check_to_deletion(client):
    dataset_id = client.upload()
    body = {
        "dataset_id": dataset_id,
        "outcome": "class",
        "forest": {"trees": 100},
        "metadata": {"b": 1, "a": []},
    }
    checked = client.ok("POST", "/v1/jobs/check", json=body)
    assert checked["spec"]["method"]["name"] == "calibrated"
    assert checked["estimate"]["memory_bytes"] > 0
    assert client.items("/v1/jobs") == []

    response = client.post("/v1/jobs", json=body)
    job = response.json()
    assert (response.status_code, job["status"]) == (202, "queued")
    assert response.headers["location"] == f"/v1/jobs/{job['id']}"
    assert client.result(job["id"])["run"]["spec"] == job["spec"]
    ended = client.job(job["id"])
    assert (ended["progress"], list(ended["metadata"])) == (1, ["b", "a"])
    assert client.ok("POST", f"/v1/jobs/{job['id']}/cancel") == ended
    assert client.variables(client.submit(dataset_id, job["spec"])) == client.variables(job["id"])

    assert client.delete(f"/v1/jobs/{job['id']}").status_code == 204
    assert code(client.get(f"/v1/jobs/{job['id']}/result")) == (404, "job_not_found")


def test_the_table_is_paged_filtered_and_safe_in_a_spreadsheet(embedded):
    client = embedded.client()
    job_id = client.submit(client.upload(table().replace(b"gene0", b"=1+1")))
    selected, path = client.result(job_id)["selected"], f"/v1/jobs/{job_id}/variables"
    rows = client.items(path, limit=64)
    assert [row["name"] for row in rows] == ["=1+1", *(f"gene{number}" for number in range(1, 200))]
    assert sorted(row["rank"] for row in rows if type(row["rank"]) is int)[-1] > 100
    assert [row["name"] for row in client.items(path, selected=True, sort="rank", limit=2)] == selected
    assert len(client.items(path, selected=False)) == 200 - len(selected)
    assert [row["name"] for row in client.items(path, search="GENE199")] == ["gene199"]
    assert client.items(path, search="nothing") == []
    saved = list(csv.DictReader(io.StringIO(client.variables(job_id))))
    assert saved[0]["name"] == "'=1+1"
    assert [float(row["importance"]) for row in saved] == [row["importance"] for row in rows]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"outcome": "clas"}, "Did you mean 'class'"),
        ({"classes": ["case"]}, "class"),
        ({"forest": {"mtry": 100_000}}, "mtry"),
        ({"forest": {"mtry": 2, "mtry_prop": 0.1}}, "not both"),
        ({"tres": 5}, "tres"),
        ({"kind": ["study"]}, "kind"),
        ({"dataset_id": None}, "dataset"),
        ({"metadata": {"note": "x" * 20_000}}, "metadata"),
    ],
)
def test_what_is_known_to_fail_is_never_queued(embedded, change, named):
    client = embedded.client()
    response = client.post("/v1/jobs", json={"dataset_id": client.upload(), **QUICK, **change})
    assert code(response)[0] == 422
    assert named in response.json()["detail"]
    assert client.items("/v1/jobs") == []


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b'{"seed": NaN}', b'{"a": "\\ud800"}', b"[" * 100_000])
def test_broken_json_is_a_400(embedded, body):
    assert code(embedded.admin.post("/v1/jobs", content=body)) == (400, "invalid_json")


def test_a_body_may_start_with_a_byte_order_mark(embedded):
    body = json.dumps({"dataset_id": embedded.admin.upload(), **QUICK}).encode("utf-8-sig")
    assert embedded.admin.post("/v1/jobs/check", content=body).status_code == 200


def test_lists_filter_and_page(client):
    first, second = client.upload(), client.upload()
    ids = [client.submit(first, reference="a"), client.submit(second, reference="b"), client.submit(second)]
    for job_id in ids:
        client.result(job_id)
    pending = client.submit(first, ENDLESS)
    assert code(client.get(f"/v1/jobs/{pending}/result")) == (409, "job_pending")
    assert client.job(pending, wait=0.2)["finished_at"] is None

    def listed(**filters):
        return [job["id"] for job in client.items("/v1/jobs", limit=1, **filters)]

    assert listed() == [pending, *ids[::-1]]
    assert listed(status="succeeded", dataset_id=second) == ids[:0:-1]
    assert listed(reference="a") == ids[:1]
    by_ending = listed(finished_after="2000-01-01T00:00:00 02:00")
    assert sorted(by_ending) == sorted(ids)
    assert listed(finished_after=client.job(by_ending[0])["finished_at"]) == by_ending[1:]
    for query in (
        "refrence=a",
        "status=failed&status=succeeded",
        "finished_after=2027",
        "finished_after=2027-01-01T00:00:00",
    ):
        assert code(client.get(f"/v1/jobs?{query}")) == (422, "invalid_request")


def test_concurrent_replays_of_a_submission_make_one_job(service, client):
    body = {"dataset_id": client.upload(), "outcome": "class", "method": "vita", "forest": {"trees": 100}}

    def send(body, sender=client):
        return sender.post("/v1/jobs", json=body, headers={"Idempotency-Key": "order-1"})

    with ThreadPoolExecutor(3) as pool:
        responses = list(pool.map(send, [body, dict(reversed(body.items()))] * 3))
    (job,) = client.items("/v1/jobs")
    assert {(each.status_code, each.json()["id"], each.json()["spec"]["seed"]) for each in responses} == {
        (202, job["id"], job["spec"]["seed"])
    }
    assert code(send(body | {"seed": 1})) == (422, "idempotency_key_reused")
    stranger = service.client()
    assert send(body | {"dataset_id": stranger.upload()}, stranger).json()["id"] != job["id"]


def test_other_kinds_of_job_run_in_parts(client):
    spec = {"kind": "stability", "resamples": 3, **QUICK}
    assert client.variables(client.submit(client.upload(), spec)) == undisturbed(table(), spec)
    study = client.submit(
        None, {"kind": "study", "design": "z_score", "replicates": 2, "grid": {"trees": [20]}}
    )
    assert client.result(study)["scores"]
    assert client.items(f"/v1/jobs/{study}/variables", selected=True) == []


def test_the_parts_of_one_job_fill_every_slot(embedded):
    client = embedded.client()
    job_id = client.submit(client.upload(), ENDLESS)
    try:
        eventually(lambda: client.job(job_id)["progress"] > 0)
        used = [slot.cpu_times().user for slot in embedded.slots()]
        assert len(used) == 2
        eventually(
            lambda: all(
                slot.cpu_times().user > at + 0.3 for slot, at in zip(embedded.slots(), used, strict=True)
            )
        )
    finally:
        client.delete(f"/v1/jobs/{job_id}")
