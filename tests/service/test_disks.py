"""The embedded service on a small disk of its own, which fills up."""

import contextlib
import gzip
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.service.client import QUICK, code, table
from tests.service.servers import SmallDisk, serve


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    with SmallDisk(tmp_path_factory.mktemp("disk"), "80m") as disk:
        yield disk


@pytest.fixture(scope="module")
def service(disk, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    service = serve(tmp_path_factory.mktemp("service"), data_dir=disk.path / "my%20data?x=1 #é", slots=1)
    service.command[:0] = disk.prefix
    service.options["env"]["TMPDIR"] = str(temporary)
    with service:
        yield service


@contextlib.contextmanager
def filled(disk, leaving=0):
    filler = disk.seen_from_here / "filler"
    try:
        disk.fill(filler, leaving)
        yield filler
    finally:
        filler.unlink()


def noise(samples):
    """A table of 800 bytes a sample, which compression hardly shrinks."""
    values = np.random.default_rng(0).normal(size=(samples, 100))
    return pd.DataFrame(values).add_prefix("a-private-name").to_parquet(use_dictionary=False)


def test_the_database_is_in_its_folder_whatever_that_is_called(service, disk):
    (folder,) = disk.seen_from_here.iterdir()
    assert folder.name == service.settings["data_dir"].name
    assert (folder / "rfselect.sqlite").stat().st_size


def test_a_full_disk_refuses_writes_and_still_reads_restarts_and_deletes(service, disk):
    client = service.client()
    # More than the room that is kept for deletions.
    large = client.upload(noise(26_000))
    assert client.ok("GET", f"/v1/datasets/{large}")["stored_bytes"] > 17 << 20
    small = client.upload()
    job_id = client.submit(small)
    result = client.result(job_id)
    client.ok("DELETE", f"/v1/jobs/{client.submit(small)}")  # which empties the write-ahead log
    with filled(disk) as filler:
        assert code(client.send_file(table())) == (507, "disk_full")
        assert code(client.post("/v1/jobs", json={"dataset_id": small, **QUICK})) == (507, "disk_full")
        assert client.result(job_id) == result
        service.stop(signal.SIGKILL)
        for index in disk.seen_from_here.glob("*/rfselect.sqlite-shm"):
            index.unlink()  # as the last connection to close does, so that opening takes room
        disk.fill(filler)
        service.start()
        disk.fill(filler)
        client.ok("DELETE", f"/v1/datasets/{large}")
        assert client.result(client.submit(client.upload()))["selected"]
    assert len(list(Path(service.options["env"]["TMPDIR"]).iterdir())) == 1  # the killed worker's is gone
    for path in disk.seen_from_here.glob("*/rfselect.sqlite*"):
        assert b"a-private-name" not in path.read_bytes()


def test_an_upload_that_fills_the_disk_leaves_nothing(service, disk):
    client, digits = service.client(), np.random.default_rng(0).integers(10, size=(100, 4000))
    stored_larger = "\n".join(",".join(map(str, row)) for row in [[f"v{n}" for n in range(4000)], *digits])
    # The disk fills as the file arrives, as it is unpacked, and as it is stored.
    for content, leaving in (
        (noise(4000), 2 << 20),
        (gzip.compress(b"a,b\n" + b"1,2\n" * (1 << 21)), 2 << 20),
        (stored_larger.encode(), len(stored_larger) + (200 << 10)),
    ):
        with filled(disk, leaving):
            assert code(client.send_file(content)) == (507, "disk_full")
    assert client.items("/v1/datasets") == list(disk.seen_from_here.glob("*/uploads/*")) == []
