"""One module and one line in the registry make a method or a kind of job, in every interface."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import jsonschema_rs
import pytest

import rfselect
from rfselect.jobs import plan_job
from rfselect.spec import Analysis
from tests.service.client import code
from tests.service.servers import serve

# Python runs sitecustomize.py first in every process, so this stands for two lines in registry.py.
REGISTRATIONS = """
from rfselect import registry
registry.METHODS["top"] = "toy_method"
registry.JOB_KINDS["means"] = "toy_kind"
"""
TOP = {"outcome": "class", "method": {"name": "top", "count": 5}, "forest": {"trees": 500}, "seed": 1}
MARKERS = {f"gene{number}" for number in range(5)}


@pytest.fixture(scope="module")
def registered(tmp_path_factory):
    """The variable that makes a new process register the toys."""
    folder = tmp_path_factory.mktemp("registered")
    (folder / "sitecustomize.py").write_text(REGISTRATIONS)
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(Path(__file__).parent)])}


@pytest.fixture(scope="module")
def client(registered, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", registered["PYTHONPATH"])
        with serve(tmp_path_factory.mktemp("service"), slots=1, threads=1) as service:
            patch.undo()
            yield service.client()


def fits_openapi(client, result):
    api = client.ok("GET", "/openapi.json")
    answer = api["paths"]["/v1/jobs/{job_id}/result"]["get"]["responses"]["200"]["content"][
        "application/json"
    ]
    return jsonschema_rs.is_valid(answer["schema"] | {"components": api["components"]}, result)


def test_a_new_method_in_python(registered):
    program = """
import json, numpy as np, rfselect
X = np.random.default_rng(0).normal(size=(40, 30))
result = rfselect.select(X, X[:, 7] > 0, method={"name": "top", "count": 1}, forest={"trees": 200}, seed=1)
print(json.dumps([result.selected, result.summary, result.report()]))
"""
    output = subprocess.check_output([sys.executable, "-c", program], env=os.environ | registered)
    selected, summary, report = json.loads(output)
    assert selected == ["x7"]
    assert summary["least_importance"] > 0
    assert "The top few selects 1 of 30 variables" in report
    assert "The last one kept" in report


def test_a_new_method_over_http(client):
    dataset = client.upload()
    job = client.submit(dataset, TOP)
    result = client.result(job)
    assert set(result["selected"]) == MARKERS
    assert fits_openapi(client, result)
    assert "We kept the 5 variables of highest corrected" in client.get(f"/v1/jobs/{job}/report").text
    assert {"Top", "TopSummary"} <= set(client.ok("GET", "/openapi.json")["components"]["schemas"])
    mistyped = TOP | {"dataset_id": dataset, "method": {"name": "top", "alpha": 0.1}}
    assert code(client.post("/v1/jobs", json=mistyped)) == (422, "invalid_spec")


def test_a_new_kind_over_http(client):
    job = client.submit(client.upload(), {"kind": "means", "columns": ["gene9", "gene0"]})
    result = client.result(job)
    assert result["summary"] == {"highest": "gene0"}
    assert result["means"] == pytest.approx([0, 1], abs=0.5)
    assert fits_openapi(client, result)
    assert not fits_openapi(client, result | {"summary": {}})
    report = client.get(f"/v1/jobs/{job}/report").text
    assert "<h1>gene0 has the highest mean.</h1>" in report
    assert "We averaged 2 columns." in report
    assert client.get(f"/v1/jobs/{job}/plots/means.png").content.startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "spec",
    [
        {"kind": "stability", "resamples": 2, **TOP},
        {"kind": "tuning", "replicates": 2, "grid": {"mtry": [3]}, **TOP},
        {
            "kind": "study",
            "design": "study_2",
            "methods": ["top"],
            "forest": {"trees": 50},
            "grid": {"mtry": [3]},
            "replicates": 2,
            "seed": 1,
        },
    ],
    ids=lambda spec: spec["kind"],
)
def test_the_other_kinds_take_a_new_method_and_answer_as_openapi_says(client, spec):
    job = client.submit(client.upload(), spec)
    result = client.result(job)
    assert fits_openapi(client, result)
    assert not fits_openapi(client, result | {"summary": {}})
    assert "The top few" in client.get(f"/v1/jobs/{job}/report").text


def test_an_unregistered_spec_does_not_run_as_a_selection():
    class Renamed(Analysis):
        kind: Literal["other"] = "other"

    class Extended(Analysis):
        size: int = 1

    for spec in (Renamed, Extended):
        with pytest.raises(TypeError, match="no kind of job"):
            plan_job(rfselect.simulate(variables=100).dataset, spec(outcome="class"))
