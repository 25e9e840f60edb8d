"""Many clients of one project that submit, cancel, delete and read at once, and never repeat a call."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.service.client import QUICK, table

_SMALL = table(20, 20)


def _use(client, shared, callback_url, seed, deadline):
    """Jobs end, and their datasets go, under the hands of the other clients."""
    chance, statuses = random.Random(seed), Counter()

    def call(method, path, **options):
        response = client.request(method, path, **options)
        statuses[response.status_code] += 1
        return response.json() if response.is_success and response.content else None

    while time.monotonic() < deadline:
        if chance.random() < 0.04 and (fresh := call("POST", "/v1/datasets", files={"file": _SMALL})):
            old, shared["dataset_id"] = shared["dataset_id"], fresh["id"]
            call("DELETE", f"/v1/datasets/{old}?cascade=true")
        body = QUICK | shared | {"forest": {"trees": 20}, "callback_url": callback_url}
        if job := call("POST", "/v1/jobs", json=body):
            path = f"/v1/jobs/{job['id']}"
            steps = [
                ("GET", f"{path}?wait=0.1"),
                ("GET", f"{path}/result"),
                ("GET", "/v1/jobs?limit=5"),
                ("POST", f"{path}/cancel"),
                ("DELETE", path),
            ]
            for step in chance.sample(steps, chance.randrange(4)):
                call(*step)
    return statuses


def load_run(deployment, callback_url, seconds, clients=16):
    """Fail on a deadlock or a server error, and return how often each status was answered."""
    users = [deployment.api.client(f"user{number % 4}", project="load") for number in range(clients)]
    shared = {"dataset_id": users[0].upload(_SMALL)}
    deadlocks, deadline = deployment.postgres.deadlocks(), time.monotonic() + seconds
    with ThreadPoolExecutor(clients) as pool:
        runs = [
            pool.submit(_use, user, shared, callback_url, seed, deadline) for seed, user in enumerate(users)
        ]
        statuses = sum((run.result() for run in runs), Counter())
    for dataset in users[0].items("/v1/datasets"):
        users[0].ok("DELETE", f"/v1/datasets/{dataset['id']}?cascade=true")
    assert deployment.postgres.deadlocks() == deadlocks, statuses
    assert set(statuses) <= {200, 201, 202, 204, 404, 409}, statuses
    return statuses
