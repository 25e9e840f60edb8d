import signal
import time

import psycopg
import pytest

from tests.service.client import ENDLESS, QUICK, code, table
from tests.service.expected import undisturbed
from tests.service.faults import fault_run
from tests.service.servers import eventually, serve

SLOW = QUICK | {"forest": {"trees": 400_000}}


def under_way(client, job_id):
    return eventually(lambda: (job := client.job(job_id))["progress"] > 0 and job)


@pytest.mark.timeout(600)
def test_no_fault_loses_doubles_or_changes_a_job(tmp_path):
    counts = fault_run(tmp_path, jobs=18, workers=2, rounds=1, seeds=1)
    assert counts["parts taken back"] >= 2


def test_the_embedded_service_survives_kill_9_and_leaves_no_orphan(tmp_path):
    with serve(tmp_path, slots=1, threads=1, lease_seconds=600) as service:
        client = service.client()
        job_id = client.submit(client.upload(), SLOW)
        assert under_way(client, job_id)["status"] == "running"
        assert len(service.family()) >= 4
        service.stop(signal.SIGKILL)  # this waits for every descendant to end by itself
        service.start()
        assert client.variables(job_id) == undisturbed(table(), SLOW)


def test_the_embedded_service_outlives_its_idle_slots(embedded):
    embedded.wait_for_workers()
    for slot in embedded.slots():
        slot.kill()
    client = embedded.client()
    assert client.variables(client.submit(client.upload())) == undisturbed(table(), QUICK)


def test_a_job_submitted_while_redis_is_down_runs_when_it_is_back(deployment):
    client = deployment.api.client()
    dataset_id = client.upload()
    deployment.redis.crash()
    try:
        job_id = client.submit(dataset_id)
        readiness = client.get("/readyz")
    finally:
        deployment.redis.start()
    assert (readiness.status_code, readiness.json()["broker"], readiness.json()["database"]) == (
        503,
        False,
        True,
    )
    assert client.result(job_id)["selected"]
    assert client.get("/readyz").json()["status"] == "ready"


def test_without_postgres_the_answer_is_503(deployment):
    client = deployment.api.client()
    dataset_id = client.upload()
    deployment.postgres.crash()
    try:
        refusal = client.post("/v1/jobs", json={"dataset_id": dataset_id, **QUICK})
        readiness, health = client.get("/readyz"), client.get("/healthz")
    finally:
        deployment.postgres.start()
    assert code(refusal) == (503, "database_unavailable")
    assert "retry-after" in refusal.headers
    assert (readiness.status_code, readiness.json()["database"], health.status_code) == (503, False, 200)
    assert client.result(client.submit(dataset_id))["selected"]


def test_a_read_only_postgres_is_an_outage_that_passes(deployment, receiver):
    client = deployment.api.client()
    body = {"dataset_id": client.upload(), **QUICK, "callback_url": receiver.url}
    with psycopg.connect(deployment.postgres.url(), autocommit=True) as operator:

        def set_read_only(value):
            operator.execute("SET default_transaction_read_only = off")
            operator.execute(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
            operator.execute("SELECT pg_reload_conf()")
            eventually(lambda: deployment.sql("SHOW transaction_read_only") == [(value,)])

        set_read_only("on")
        try:
            assert code(client.post("/v1/jobs", json=body)) == (503, "database_unavailable")
        finally:
            set_read_only("off")
    job_id = client.ok("POST", "/v1/jobs", json=body)["id"]
    eventually(lambda: receiver.about(job_id))


def test_a_frozen_postgres_gives_503_too(deployment):
    client = deployment.api.client()
    deployment.postgres.signal_all(signal.SIGSTOP)
    try:
        refusal = client.get("/v1/jobs")
    finally:
        deployment.postgres.signal_all(signal.SIGCONT)
    assert code(refusal) == (503, "database_unavailable")


def test_sigterm_hands_work_back_and_finished_parts_are_kept(deployment):
    client = deployment.api.client()
    spec = {"kind": "stability", "resamples": 2, **QUICK, "forest": {"trees": 100_000}}
    job_id = client.submit(client.upload(), spec)

    def parts():
        return deployment.sql("SELECT status, losses FROM parts WHERE job_id = %s ORDER BY position", job_id)

    eventually(lambda: parts() == [("done", 0), ("leased", 0)], pause=0.01)
    try:
        assert deployment.workers[0].stop() == 0
        assert parts() == [("done", 0), ("waiting", 0)]
        assert client.get("/readyz").json()["status"] == "no_workers"
    finally:
        deployment.workers[0].start()
    assert client.variables(job_id) == undisturbed(table(), spec)


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason(deployment):
    client = deployment.api.client()
    dataset_id = client.upload()
    job_id = client.submit(dataset_id, ENDLESS)
    killed = set()

    def kill_its_slot():
        # Losses count per part, and a fresh slot may start the next part before this one is taken back.
        holders = deployment.sql("SELECT process_id FROM parts WHERE status = 'leased' AND position = 0")
        for slot in deployment.workers[0].slots():
            if (slot.pid,) in holders and slot.pid not in killed:
                slot.kill()
                killed.add(slot.pid)
        return client.job(job_id)["error"]

    assert eventually(kill_its_slot, pause=0.1)["code"] == "worker_lost"
    assert len(killed) == 4
    assert code(client.get(f"/v1/jobs/{job_id}/result")) == (409, "job_failed")
    assert client.result(client.submit(dataset_id))["selected"]


def test_cancelling_stops_the_computation(service, client, request):
    job_id = client.submit(client.upload(), ENDLESS)
    assert under_way(client, job_id)["seconds_remaining"] > 0
    assert client.ok("POST", f"/v1/jobs/{job_id}/cancel")["status"] == "cancelled"
    worker = service if "serve" in service.command else request.getfixturevalue("deployment").workers[0]
    eventually(
        lambda: any("Dropped" in line and job_id in line for line in worker.log.read_text().splitlines())
    )

    def is_idle():
        before = sum(slot.cpu_times().user for slot in worker.slots())
        time.sleep(0.3)
        return sum(slot.cpu_times().user for slot in worker.slots()) == before

    eventually(is_idle)
    assert code(client.get(f"/v1/jobs/{job_id}/result")) == (409, "job_cancelled")
