import io

import pandas as pd

import rfselect
from tests.service.client import ENDLESS, code, table

PANEL = {
    "kind": "panel",
    "outcome": "class",
    "size": 3,
    "model": "forest",
    "folds": 3,
    "cv_repeats": 1,
    "seed": 1,
}
OLD, NEW = table(variables=30), table(variables=30, seed=1)


def frame(content):
    return pd.read_csv(io.BytesIO(content), index_col=0)


def test_a_model_predicts_alike_everywhere_and_outlives_its_job(client, tmp_path):
    old, new = client.upload(OLD), client.upload(NEW)
    panel = client.submit(old, PANEL)
    result, here = client.result(panel), rfselect.panel(frame(OLD), **PANEL)
    assert (result["selected"], result["performance"]) == (here.selected, here.performance)
    held_out = frame(client.get(f"/v1/jobs/{panel}/predictions.csv").content)
    assert held_out.probability_case.tolist() == here.predictions.probability_case.tolist()
    assert len(client.items(f"/v1/jobs/{panel}/variables", selected=True)) == 3
    (tmp_path / "model").write_bytes(client.get(f"/v1/jobs/{panel}/model").content)

    prediction = client.submit(new, {"kind": "prediction", "panel_job_id": panel})
    client.ok("DELETE", f"/v1/datasets/{old}?cascade=true")
    assert client.result(prediction)["performance"]["value"] > 0.9
    served = frame(client.get(f"/v1/jobs/{prediction}/predictions.csv").content)
    for model in (rfselect.load_model(tmp_path / "model"), here.model):
        assert model.predict(frame(NEW)).equals(served.drop(columns="observed"))
    assert "In 40 new samples" in client.get(f"/v1/jobs/{prediction}/report").text
    assert code(client.get(f"/v1/jobs/{prediction}/model")) == (404, "no_model")


def test_a_prediction_is_checked_when_it_is_submitted(embedded):
    client, stranger = embedded.client(), embedded.client()
    data = client.upload(OLD)
    panel, unfinished = client.submit(data, PANEL), client.submit(data, ENDLESS)

    def refusal(caller, dataset_id, panel_job_id):
        spec = {"kind": "prediction", "dataset_id": dataset_id, "panel_job_id": panel_job_id}
        return code(caller.post("/v1/jobs", json=spec))

    assert refusal(client, data, unfinished) == (409, "job_pending")
    client.ok("DELETE", f"/v1/jobs/{unfinished}")
    client.result(panel)
    assert refusal(client, data, None) == (422, "invalid_spec")
    assert refusal(client, client.upload(OLD.replace(b"gene", b"protein")), panel) == (
        422,
        "missing_variable",
    )
    assert refusal(stranger, stranger.upload(NEW), panel) == (404, "job_not_found")
    for path in ("model", "predictions.csv"):
        assert code(stranger.get(f"/v1/jobs/{panel}/{path}")) == (404, "job_not_found")
