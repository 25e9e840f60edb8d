import numpy as np
import pandas as pd

from benchmarks.calibration.counts import counts
from tests.service.client import code


def test_the_service_takes_every_field_and_infers_the_rest(embedded):
    case, at = counts(np.random.default_rng(0), samples=48, variables=60, deeper=2), np.arange(48)
    columns = {"y": case.y, "donor": at % 16, "kit": at // 16, "room": at // 32, "age": at * 1.5}
    table = pd.DataFrame(case.X).add_prefix("g").assign(**columns).to_csv(index_label="sample")
    spec = {"outcome": "y", "forest": {"trees": 20}, "where": {"kit": [0, 1]}, "min_prevalence": 0.5}
    client = embedded.client()
    dataset = client.upload(table.encode())
    refused = client.post("/v1/jobs", json={"dataset_id": dataset, "outcome": "y", "strata": "age"})
    job = client.submit(dataset, spec, strata=["kit", "room"])
    result, report = client.result(job), client.get(f"/v1/jobs/{job}/report").text
    assert code(refused) == (422, "continuous_strata")
    filled = result["run"]["spec"]
    assert (filled["scaling"], filled["groups"], filled["strata"]) == ("depth", "donor", ["kit", "room"])
    assert (result["run"]["samples"]["used"], result["summary"]["subjects"]) == (32, 16)
    assert "16 subjects in “donor” (inferred)" in report
