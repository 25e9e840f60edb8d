"""From upload to deletion. benchmarks/lowest_versions.sh runs this with the oldest libraries allowed."""

from tests.service.client import code, table


def test_the_default_job_from_upload_to_deletion(client):
    dataset_id = client.upload(table(), reference="plate-1")
    job_id = client.submit(dataset_id, {"outcome": "class", "seed": 1})
    assert {f"gene{number}" for number in range(5)} <= set(client.result(job_id)["selected"])
    assert len(client.items(f"/v1/jobs/{job_id}/variables")) == 200
    assert "gene0" in client.get(f"/v1/jobs/{job_id}/report").raise_for_status().text
    assert [job["id"] for job in client.items("/v1/jobs")] == [job_id]
    assert "/v1/jobs" in client.ok("GET", "/openapi.json")["paths"]
    refusal = client.post("/v1/jobs", json={"outcome": "class", "ordered": dict.fromkeys("abc", 0)})
    assert (code(refusal), refusal.json()["detail"].count("ordered")) == ((422, "invalid_spec"), 1)
    client.ok("DELETE", f"/v1/datasets/{dataset_id}?cascade=true")
    assert client.items("/v1/datasets") == client.items("/v1/jobs") == []
