"""One project's worst requests, against an API under a cap on memory. benchmarks/fairness.py times them."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.service.client import QUICK, code
from tests.service.costly import capped, costly_specs
from tests.service.servers import Api


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with capped(Api(tmp_path_factory.mktemp("costly"), "api")) as api:
        yield api


def test_each_is_planned_or_refused_briefly(api):
    client = api.client()
    dataset_id = client.upload()
    for name, spec in costly_specs(many=20_000).items():
        if not name.startswith(("widest", "tallest")):
            body = json.dumps({"dataset_id": dataset_id} | spec, separators=(",", ":"))
            response = client.post("/v1/jobs/check", content=body)
            if response.is_error:
                assert response.status_code in (413, 422), name
                assert code(response)[1] != "out_of_memory", name
                assert len(response.content) < 20_000, name
                found_many = re.search(r"\d more", response.json()["detail"])
                assert not found_many or name in ("unknown samples", "unknown values"), name


def test_a_queue_of_them_lets_others_pass_and_goes_with_its_client(api):
    greedy, modest = api.client(), api.client()
    slow = json.dumps(costly_specs(many=1)["tallest study"])
    modest_body = {"dataset_id": modest.upload(), **QUICK}
    with ThreadPoolExecutor(20) as pool:

        def send_and_leave():
            with suppress(httpx.ReadTimeout):
                greedy.post("/v1/jobs", content=slow, timeout=0.5)

        for _ in range(20):
            pool.submit(send_and_leave)
        time.sleep(0.2)
        assert modest.post("/v1/jobs", json=modest_body).status_code == 202
        assert len(greedy.items("/v1/jobs")) < 10
    assert greedy.post("/v1/jobs/check", json={}).status_code == 422  # last in its queue
    assert len(greedy.items("/v1/jobs")) < 10
