"""What one project's worst requests cost, and cost another: `python -m benchmarks.fairness`."""

import json
import multiprocessing
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.service.client import QUICK, Client, table
from tests.service.costly import capped, costly_specs
from tests.service.servers import Api

CONNECTIONS = 8


def timed(call):
    started = time.perf_counter()
    response = call()
    return time.perf_counter() - started, response


def send_forever(url, secret, bodies):
    def send(first):
        client = Client(url, secret)
        while True:
            for body in bodies[first:] + bodies[:first]:
                client.post("/v1/jobs/check", content=body)

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(send, range(0, len(bodies), len(bodies) // CONNECTIONS)[:CONNECTIONS]))


def medians(calls, seconds):
    times, deadline = {name: [] for name in calls}, time.monotonic() + seconds
    while time.monotonic() < deadline:
        for name, call in calls.items():
            spent, response = timed(call)
            response.raise_for_status()
            times[name].append(spent)
            time.sleep(0.02)
    return {name: statistics.median(own) for name, own in times.items()}


def main(api):
    greedy, modest = api.client(), api.client()
    target = {"dataset_id": greedy.upload(table(100, 2000))}
    bodies = {name: json.dumps(target | spec, separators=(",", ":")) for name, spec in costly_specs().items()}
    greedy.post("/v1/jobs/check", json=target | {"outcome": "class"})
    answers = {
        name: timed(lambda body=body: greedy.post("/v1/jobs/check", content=body))
        for name, body in bodies.items()
    }
    assert all(response.status_code in (200, 413, 422) for _, response in answers.values())
    assert not any("out_of_memory" in response.text for _, response in answers.values())
    for name in sorted(answers, key=lambda name: -answers[name][0])[:3]:
        print(f"{name}: {answers[name][0]:.2f} s")
    print(f"Longest refusal: {max(len(one.content) for _, one in answers.values() if one.is_error):,} bytes")

    small = table()
    body = {"dataset_id": modest.upload(small), **QUICK}
    job_id = modest.ok("POST", "/v1/jobs", json=body)["id"]
    calls = {
        "submit": lambda: modest.post("/v1/jobs", json=body),
        "status": lambda: modest.get(f"/v1/jobs/{job_id}"),
        "list": lambda: modest.get("/v1/jobs?limit=10"),
        "upload": lambda: modest.send_file(small),
    }
    usual = medians(calls, 4)
    crowd = multiprocessing.Process(target=send_forever, args=(api.url, greedy.secret, list(bodies.values())))
    crowd.start()
    try:
        crowded = medians(calls, 12)
    finally:
        crowd.kill()
    for name in calls:
        print(
            f"{name}: {1000 * usual[name]:.1f} ms alone, {crowded[name] / usual[name]:.2f} times in a crowd"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, capped(Api(Path(folder), "api")) as api:
        main(api)
