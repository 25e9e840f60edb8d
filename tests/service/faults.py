"""Jobs submitted to a real deployment while each of its pieces fails in turn."""

import contextlib
import json
import math
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
from standardwebhooks.webhooks import Webhook

from tests.service.client import table
from tests.service.expected import undisturbed
from tests.service.receiver import Receiver
from tests.service.servers import Deployment, eventually

LEASE_SECONDS = 3
KINDS = [
    {"method": "vita", "forest": {"trees": 30_000}},
    {"method": {"name": "boruta", "max_rounds": 15}, "forest": {"trees": 2000}},
    {"method": {"name": "backward_elimination", "refit_trees": 500}, "forest": {"trees": 10_000}},
    {"kind": "stability", "resamples": 3, "method": "vita", "forest": {"trees": 5000}},
]
COUNT_ENDINGS = """
    CREATE TABLE endings (job_id text);
    CREATE FUNCTION count_ending() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END';
    CREATE TRIGGER ending AFTER UPDATE OF finished_at ON jobs FOR EACH ROW EXECUTE FUNCTION count_ending();
"""


def frozen_at_work(deployment, more_work):
    """Stop a worker, with all its processes, in the middle of a part. Returns it and its slot."""

    def catch():
        for worker in deployment.workers:
            worker.signal_all(signal.SIGSTOP)
            busy = {row[0] for row in deployment.sql("SELECT process_id FROM parts WHERE status = 'leased'")}
            if slots := [slot for slot in worker.slots() if slot.pid in busy]:
                return worker, slots[0]
            worker.signal_all(signal.SIGCONT)
        if not deployment.sql("SELECT 1 FROM parts LIMIT 1"):
            more_work()
        return None

    return eventually(catch)


def kill_a_worker(deployment, more_work):
    worker, _ = frozen_at_work(deployment, more_work)
    worker.crash()
    worker.start()


def kill_a_slot(deployment, more_work):
    worker, slot = frozen_at_work(deployment, more_work)
    slot.kill()
    worker.signal_all(signal.SIGCONT)


def freeze_a_worker_past_its_lease(deployment, more_work):
    worker, slot = frozen_at_work(deployment, more_work)
    eventually(
        lambda: (
            not deployment.sql("SELECT 1 FROM parts WHERE status = 'leased' AND process_id = %s", slot.pid)
        )
    )
    worker.signal_all(signal.SIGCONT)


def flush_and_restart_redis(deployment, _):
    deployment.redis.flush()
    deployment.redis.crash()
    time.sleep(1)
    deployment.redis.start()


def crash_postgres(deployment, more_work):
    worker, _ = frozen_at_work(deployment, more_work)
    deployment.postgres.crash()
    worker.signal_all(signal.SIGCONT)
    time.sleep(LEASE_SECONDS)
    deployment.postgres.start()


def kill_the_api(deployment, _):
    deployment.api.stop(signal.SIGKILL)
    deployment.api.start()


FAULTS = [
    kill_a_worker,
    freeze_a_worker_past_its_lease,
    flush_and_restart_redis,
    crash_postgres,
    kill_a_slot,
    kill_the_api,
]
FAULTS_THAT_CALLERS_MEET = (crash_postgres, kill_the_api)


class Lims:
    """Submits as a careful program does: again under one idempotency key, but only in an outage."""

    def __init__(self, client, callback_url, seeds):
        self.client, self.callback_url, self.seeds = client, callback_url, seeds
        self.dataset_id, self.specs = client.upload(table()), {}
        self._count, self._lock = 0, threading.Lock()
        self._outage_ends, self.retries = -math.inf, 0

    @contextlib.contextmanager
    def outage(self):
        self._outage_ends = math.inf
        yield
        self._outage_ends = time.monotonic()

    def submit(self):
        with self._lock:
            number, self._count = self._count, self._count + 1
        spec = {"outcome": "class", "seed": number // len(KINDS) % self.seeds, **KINDS[number % len(KINDS)]}
        body = {"dataset_id": self.dataset_id, "callback_url": self.callback_url, **spec}

        def accepted():
            sent_at = time.monotonic()
            try:
                response = self.client.post("/v1/jobs", json=body, headers={"Idempotency-Key": str(number)})
                if response.status_code == 202:
                    return response.json()["id"]
                failure = response.text
                assert response.status_code == 503, failure
            except httpx.TransportError as error:
                failure = repr(error)
            assert sent_at <= self._outage_ends, failure
            self.retries += 1
            return None

        self.specs[eventually(accepted, pause=0.3)] = spec

    def submit_slowly(self, count):
        for _ in range(count):
            self.submit()
            time.sleep(0.1)


def fault_run(folder, jobs, workers, rounds, seeds):
    """Check every promise, and return what happened in numbers."""
    faults = FAULTS * rounds
    with (
        Receiver() as receiver,
        Deployment(
            folder, workers, slots=1, threads=1, lease_seconds=LEASE_SECONDS, callback_hosts=receiver.host
        ) as deployment,
        ThreadPoolExecutor(1) as background,
    ):
        deployment.sql(COUNT_ENDINGS)
        receiver.statuses["/"] = [500] * (jobs // 10)
        client = deployment.api.client()
        lims = Lims(client, f"{receiver.url}/", seeds)
        for fault in faults:
            submitting = background.submit(lims.submit_slowly, -(-jobs // len(faults)))
            time.sleep(0.15)
            with lims.outage() if fault in FAULTS_THAT_CALLERS_MEET else contextlib.nullcontext():
                fault(deployment, lims.submit)
            submitting.result()

        expected = {
            text: undisturbed(table(), json.loads(text)) for text in set(map(json.dumps, lims.specs.values()))
        }
        for job_id, spec in lims.specs.items():
            assert client.variables(job_id) == expected[json.dumps(spec)]
        assert sorted(job["id"] for job in client.items("/v1/jobs")) == sorted(lims.specs)
        assert sorted(row[0] for row in deployment.sql("SELECT job_id FROM endings")) == sorted(lims.specs)

        eventually(
            lambda: {job["callback_status"] for job in client.items("/v1/jobs")} == {"delivered"}, pause=0.5
        )
        for job_id in lims.specs:
            deliveries = receiver.about(job_id)
            assert len({sent.headers["webhook-id"] for sent in deliveries}) == 1
            message = Webhook(client.key["webhook_secret"]).verify(
                deliveries[-1].body, deliveries[-1].headers
            )
            assert message["type"] == "job.succeeded"

        assert deployment.postgres.deadlocks() == 0
        logs = "".join(worker.log.read_text() for worker in deployment.workers)
        return {
            "jobs": len(lims.specs),
            "faults": len(faults),
            "calls repeated in outages": lims.retries,
            "parts taken back": logs.count("Taking back a part"),
            "late results refused": logs.count("Dropped a part"),
            "callbacks received": len(receiver.deliveries),
        }
