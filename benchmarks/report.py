"""What a report costs: `python -m benchmarks.report`

The size and time of the report for 72 x 330,000, and how the service answers while it draws several.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tests.service.client import Client
from tests.service.servers import serve

SAMPLES, VARIABLES, MARKERS, REPORTS = 72, 330_000, 5000, 6


def methylation_table() -> bytes:
    classes = np.arange(SAMPLES) % 2
    values = np.random.default_rng(1).integers(10, 70, (SAMPLES, VARIABLES))
    values[:, :MARKERS] += 30 * classes[:, None]
    lines = [",".join(["sample_id", "class", *(f"cg{number:08}" for number in range(VARIABLES))])]
    lines += [
        f"s{at},c{classes[at]},0." + ",0.".join(map(str, row.tolist())) for at, row in enumerate(values)
    ]
    return "\n".join(lines).encode()


def timed(client: Client, path: str) -> tuple[float, int]:
    start = time.perf_counter()
    size = len(client.get(path).raise_for_status().content)
    return time.perf_counter() - start, size


def latencies(label: str, seconds: list[float]) -> None:
    median, slow, slowest = 1000 * np.quantile(seconds, [0.5, 0.99, 1])
    print(f"{len(seconds)} status calls {label}: median {median:.1f}, 99% {slow:.1f}, most {slowest:.1f} ms")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder), max_requests_per_minute=10**6) as service,
    ):
        client = service.client()
        job = client.submit(
            client.upload(methylation_table()), {"outcome": "class", "method": "vita", "seed": 1}
        )
        status, report = f"/v1/jobs/{job}", f"/v1/jobs/{job}/report"
        print(f"{len(client.result(job)['selected']):,} of {VARIABLES:,} variables selected")
        for label in ("First", "Second"):
            seconds, size = timed(client, report)
            print(f"{label} report: {seconds:.2f} s, {size / 1e6:.2f} MB")
        latencies("when idle", [timed(client, status)[0] for _ in range(200)])
        with ThreadPoolExecutor(REPORTS) as pool:
            reports, seconds = [pool.submit(timed, client, report) for _ in range(REPORTS)], []
            while not all(each.done() for each in reports):
                seconds.append(timed(client, status)[0])
                time.sleep(0.01)
        latencies(f"during {REPORTS} reports ({max(each.result()[0] for each in reports):.1f} s)", seconds)


if __name__ == "__main__":
    main()
