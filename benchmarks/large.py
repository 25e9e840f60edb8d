"""From a large file to a default result over HTTP: `python -m benchmarks.large [--share 0.1] NAME...`.

Prints the seconds of each step and each process's peak memory. Linux only, since /proc holds those peaks.
"""

import argparse
import contextlib
import re
import statistics
import tempfile
import threading
import time
import zipfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import psutil
from scipy import sparse

from benchmarks.service import seconds
from tests.service.servers import serve

MARKERS = 10


def genotypes(path, share, rng):
    """PLINK's three files in a zip. The first variants raise the odds of being a case."""
    samples, variants = 10_000, int(200_000 * share)
    bits_of_call, shifts = np.array([3, 2, 0, 1]), np.arange(0, 8, 2)
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open("study.bed", "w", force_zip64=True) as bed:
            markers = rng.binomial(2, 0.3, (MARKERS, samples))
            packed = (bits_of_call[markers].reshape(-1, 4) << shifts).sum(axis=1)
            bed.write(b"\x6c\x1b\x01" + packed.astype(np.uint8).tobytes())
            for start in range(MARKERS, variants, 500):
                calls = np.where(
                    rng.random((65536, 4)) < 0.002, 3, rng.binomial(2, rng.uniform(0.02, 0.5), (65536, 4))
                )
                choices = (bits_of_call[calls] << shifts).sum(axis=1).astype(np.uint8)
                bed.write(
                    choices[
                        rng.integers(65536, size=min(500, variants - start) * samples // 4, dtype=np.uint16)
                    ]
                )
        cases = rng.logistic(size=samples) < 0.3 * (markers - 0.6).sum(axis=0)
        archive.writestr("study.bim", "".join(f"1\trs{at}\t0\t{at + 1}\tA\tG\n" for at in range(variants)))
        archive.writestr(
            "study.fam", "".join(f"F{at} s{at} 0 0 1 {1 + case}\n" for at, case in enumerate(cases))
        )
    return {"outcome": "PHENOTYPE"}, {f"rs{at}" for at in range(MARKERS)}


def cells(path, share, rng):
    """Counts of which 5% are not 0, from 20 donors. The first genes are seen more often in ten of them."""
    count, genes = 50_000, int(20_000 * share)
    donors, depths = np.arange(count) % 20, rng.lognormal(-0.08, 0.4, count)
    rates = np.minimum(rng.lognormal(0, 1.2, genes), 15)
    rates[:MARKERS] = rates.mean()
    rows = []
    for gene, rate in enumerate(0.059 * rates / rates.mean()):
        by_donor = rng.lognormal(0, 0.1, 20) * np.where(np.arange(20) % 2 * (gene < MARKERS), 2, 1)
        drawn = rng.integers(count, size=rng.poisson(3 * rate * count))
        rows.append(
            np.unique(
                drawn[3 * rng.random(len(drawn)) < depths[drawn] * by_donor[donors[drawn]]],
                return_counts=True,
            )
        )
    indices, data = (
        np.concatenate(part, dtype=kind, casting="unsafe")
        for part, kind in zip(zip(*rows, strict=True), ("i4", "f4"), strict=True)
    )
    starts = np.cumsum([0, *(len(own) for own, _ in rows)], dtype=np.int32)
    matrix = sparse.csc_matrix((data, indices, starts), (count, genes)).tocsr()
    print(f"  {matrix.nnz / count / genes:.1%} are not 0")

    def index(labels):
        return pd.Index(labels, object)  # anndata cannot write pandas' own strings

    labels = {
        "donor": pd.Categorical.from_codes(donors, index([f"d{at}" for at in range(20)])),
        "disease": pd.Categorical.from_codes(donors % 2, index(["control", "case"])),
    }
    obs = pd.DataFrame(labels, index([f"c{at}" for at in range(count)]))
    anndata.AnnData(matrix, obs, pd.DataFrame(index=index([f"g{at}" for at in range(genes)]))).write_h5ad(
        path
    )
    return {"outcome": "disease", "groups": "donor"}, {f"g{at}" for at in range(MARKERS)}


@contextlib.contextmanager
def watching(service):
    """Yields, by process, its role, its peak bytes and its seconds of CPU."""
    seen, done = {}, threading.Event()

    def watch():
        while not done.wait(0.2):
            with contextlib.suppress(psutil.Error, OSError, TypeError):
                for process in service.family():
                    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
                    role = " ".join(process.cmdline()[1:4])[-50:]
                    seen[process.pid] = role, 1024 * int(peak), sum(process.cpu_times()[:2])

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        done.set()
        watcher.join()


def run(write, share, threads, folder):
    spec, markers = write(folder / "upload", share, np.random.default_rng(0))
    with serve(folder, slots=1, threads=threads) as service, watching(service) as seen:
        client, started = service.client(), time.perf_counter()
        with (folder / "upload").open("rb") as file:
            dataset = client.send_file(file).raise_for_status().json()
        while dataset["status"] == "reading":
            dataset = client.ok("GET", f"/v1/datasets/{dataset['id']}?wait=60")
        print(f"  upload {time.perf_counter() - started:.1f} s", dataset["error"] or "", flush=True)
        body = {"dataset_id": dataset["id"], "seed": 1, **spec}
        first, *later = (seconds(client.ok, "POST", "/v1/jobs/check", json=body) for _ in range(4))
        print(f"  check {statistics.median(later):.2f} s, and the first {first:.2f} s", flush=True)
        started, job = time.perf_counter(), client.ok("POST", "/v1/jobs", json=body)
        while job["status"] in ("queued", "running"):
            job = client.job(job["id"], wait=60)
        print(f"  job {time.perf_counter() - started:.0f} s, estimated {job['estimate']}")
        selected = set(client.result(job["id"])["selected"])
        print(
            f"  selected {len(selected & markers)} of {MARKERS} markers, and {len(selected - markers)} others"
        )
    for role, peak, cpu in seen.values():
        print(f"  {peak / 1e9:.2f} GB, {cpu:.0f} s of CPU: {role}")


if __name__ == "__main__":
    cases = {"genotypes": genotypes, "cells": cells}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(cases))
    parser.add_argument("--share", type=float, default=1, help="of the variables")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.names:
        print(name)
        with tempfile.TemporaryDirectory() as folder:
            run(cases[name], arguments.share, arguments.threads, Path(folder))
