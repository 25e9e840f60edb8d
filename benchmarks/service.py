"""The service under load, on loopback: `python -m benchmarks.service NAME...`."""

import argparse
import asyncio
import itertools
import signal
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import httpx
import psutil
from sqlalchemy import insert, select

import rfselect
from rfselect_store.clock import from_microseconds, to_microseconds
from rfselect_store.database import connect
from rfselect_store.models import Job
from rfselect_store.settings import Settings
from tests.service.client import ENDLESS, QUICK, table
from tests.service.expected import dataset_of
from tests.service.servers import Api, Deployment, eventually, serve

UNLIMITED = {"max_requests_per_minute": 10**7}


def seconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def moment(text):
    return datetime.fromisoformat(text).timestamp()


def overhead(folder, methods=(("vita", 9), ("calibrated", 5)), warm_ups=2):
    """Submission to result at 100 x 5,000, against the same job in Python."""
    content = table(100, 5000)
    dataset = dataset_of(content)

    def compare(label, api):
        client = api.client()
        dataset_id = client.upload(content)
        for method, repeats in methods:
            spec, pairs = {"outcome": "class", "method": method, "seed": 1}, []
            for _ in range(warm_ups + repeats):
                local = seconds(rfselect.select, dataset, **spec)
                pairs.append(
                    (local, seconds(lambda spec=spec: client.result(client.submit(dataset_id, spec))))
                )
            local, remote = map(statistics.median, zip(*pairs[warm_ups:], strict=True))
            print(f"{label}, {method}: Python {local:.3f} s, HTTP {remote:.3f} s, {remote - local:+.3f} s")

    with serve(folder) as service:
        service.wait_for_workers()
        compare("embedded", service)
    with Deployment(folder) as deployment:
        compare("Postgres", deployment.api)


def overhead_boruta(folder):
    """The same for a job of several stages."""
    overhead(folder, [("boruta", 4)], warm_ups=1)


def overhead_others(folder):
    """The same for the remaining methods."""
    methods = [{"name": "altmann", "permutations": 100}, "backward_elimination", "breiman_cutler", "ranking"]
    overhead(folder, [(method, 5) for method in methods], warm_ups=1)


def crowd(folder):
    """One user's 1,000 queued jobs and 200 long polls, then cancelling and a database outage."""
    with Deployment(folder, slots=1, threads=1, **UNLIMITED) as deployment:
        busy, other = deployment.api.client(), deployment.api.client()
        theirs, mine = busy.upload(), other.upload()
        blocker = busy.submit(theirs, ENDLESS)
        eventually(lambda: busy.job(blocker)["progress"] > 0)
        (slot,) = deployment.workers[0].slots()
        print(f"cancel to an idle slot: {seconds(_cancel_and_await_idle, busy, blocker, slot):.2f} s")

        deployment.workers[0].signal_all(signal.SIGSTOP)
        spec = QUICK | {"forest": {"trees": 100_000}}
        started = time.perf_counter()
        queued = [busy.submit(theirs, spec) for _ in range(1000)]
        print(f"1,000 submissions, one after another: {time.perf_counter() - started:.1f} s")
        asyncio.run(_long_polls(deployment, busy, queued[-200:]))

        deployment.workers[0].signal_all(signal.SIGCONT)
        busy.result(queued[1])
        job_id = other.submit(mine)
        other.result(job_id)
        job = other.job(job_id)
        ended = busy.items("/v1/jobs", finished_after=job["created_at"])
        ahead = [moment(each["finished_at"]) for each in ended if each["started_at"] < job["started_at"]]
        delay = moment(job["started_at"]) - max(ahead, default=moment(job["created_at"]))
        print(
            f"the other user's job waited for {len(ahead)} job(s), and started "
            f"{delay:.3f} s after the slot freed"
        )

        deployment.postgres.crash()
        print(f"503 with Postgres down: {seconds(other.get, '/v1/jobs'):.3f} s")
        deployment.postgres.start()


def _cancel_and_await_idle(client, job_id, slot):
    client.ok("POST", f"/v1/jobs/{job_id}/cancel")
    while slot.cpu_percent(0.1) > 20:
        pass


async def _long_polls(deployment, client, job_ids):
    api = psutil.Process(deployment.api.process.pid)
    options = {"limits": httpx.Limits(max_connections=None), "timeout": 60, "trust_env": False}
    async with httpx.AsyncClient(base_url=client.base_url, headers=client.headers, **options) as pollers:
        polls = asyncio.gather(*(pollers.get(f"/v1/jobs/{job_id}?wait=6") for job_id in job_ids))
        await asyncio.sleep(3)
        load = api.cpu_percent(1)
        latency = statistics.median(seconds(client.job, job_ids[0]) for _ in range(50))
        connections = sum(link.raddr[1:] == (deployment.postgres.port,) for link in api.net_connections())
        print(
            f"{len(job_ids)} long polls: {api.num_threads()} threads, {connections} database connections, "
            f"{load:.0f}% of a core; a status call meanwhile {latency * 1000:.1f} ms"
        )
        assert {response.status_code for response in await polls} == {200}


def history(folder):
    """Status and list calls with 100 stored jobs, and with 100,000."""
    with Api(folder, "api", **UNLIMITED) as api:
        _history("SQLite", api)
    with Deployment(folder, workers=0, **UNLIMITED) as deployment:
        _history("Postgres", deployment.api)


def _history(label, api):
    client, database = api.client(), connect(Settings(**api.settings))
    dataset_id = client.upload()
    job_id = client.submit(dataset_id, reference="0")
    client.ok("POST", f"/v1/jobs/{job_id}/cancel")
    with database.reading() as session:
        original = dict(session.execute(select(Job.__table__)).mappings().one())

    def copy(number):
        then = from_microseconds(to_microseconds(original["created_at"]) - number * 10**6)
        own = {"id": f"job_{number}", "reference": str(number), "status": "succeeded"}
        return original | own | {"created_at": then, "finished_at": then}

    filters = ["", "status=succeeded", "status=failed", "reference=50", f"dataset_id={dataset_id}"]
    paths = [f"/v1/jobs/{job_id}"]
    paths += [f"/v1/jobs?limit=50&{each}" for each in [*filters, "finished_after=2000-01-01T00:00:00Z"]]
    medians = []
    for start, stop in itertools.pairwise([1, 100, 100_000]):
        for first in range(start, stop, 5000):
            with database.writing() as session:
                session.execute(insert(Job.__table__), list(map(copy, range(first, min(first + 5000, stop)))))
        medians.append(
            [statistics.median(seconds(client.ok, "GET", path) for _ in range(41)) for path in paths]
        )
    for path, few, many in zip(paths, *medians, strict=True):
        print(f"{label} {path[:40]:40} {few * 1000:5.1f} ms, {many * 1000:5.1f} ms: x{many / few:.2f}")


def scale_out(folder):
    """One large job on two one-thread workers, and on one."""
    with Deployment(folder, workers=2, slots=1, threads=1) as deployment:
        client = deployment.api.client()
        dataset_id = client.upload(table(100, 5000))
        client.result(client.submit(dataset_id))
        spec = {"outcome": "class", "method": {"name": "altmann", "permutations": 100}, "seed": 1}
        spec["forest"] = {"trees": 20_000}
        two = seconds(lambda: client.result(client.submit(dataset_id, spec)))
        deployment.workers[1].stop()
        one = seconds(lambda: client.result(client.submit(dataset_id, spec)))
        print(f"one worker {one:.1f} s, two workers {two:.1f} s: x{one / two:.2f}")


def very_wide(folder):
    """72 x 330,000 from upload to a Vita result, with a status call every 50 ms."""
    content = table(72, 330_000)
    with serve(folder) as service, ThreadPoolExecutor(1) as background:
        service.wait_for_workers()
        client, watcher = service.client(), service.client()
        watched = watcher.submit(watcher.upload())
        spec = {"outcome": "class", "method": "vita", "seed": 1}
        work = background.submit(
            seconds, lambda: client.variables(client.submit(client.upload(content), spec))
        )
        latencies = []
        while not work.done():
            latencies.append(seconds(watcher.job, watched))
            time.sleep(0.05)
        peaks = sorted(map(_peak_mebibytes, service.family()), reverse=True)
        print(f"{len(content) >> 20} MiB of CSV to the result's table: {work.result():.1f} s")
        print(f"peak memory of each process, MiB: {peaks}")
        print(
            f"status calls: median {statistics.median(latencies) * 1000:.0f} ms, "
            f"slowest {max(latencies) * 1000:.0f} ms"
        )


def _peak_mebibytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) >> 10


if __name__ == "__main__":
    overheads = (overhead, overhead_boruta, overhead_others)
    benchmarks = {each.__name__: each for each in (*overheads, crowd, history, scale_out, very_wide)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=benchmarks)
    for name in parser.parse_args().names:
        with tempfile.TemporaryDirectory() as folder:
            benchmarks[name](Path(folder))
