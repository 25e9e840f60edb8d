import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.client import ENDLESS, QUICK, code, table
from tests.service.servers import eventually
from tests.service.uploading import leftovers, start_upload

MATRIX = b"gene,s1,s2,s3,s4\nTP53,1,2,3,4\nBRCA1,5,n.d.,7,8\ntp63,0,1,0,2\n"
SHEET = b"id,group\ns4,b\ns3,b\ns2,a\ns1,a\n"


def test_an_upload_says_what_was_understood_and_returns_its_labels(client):
    metadata = {"z": [1, 2.5, None], "a": {"é\0": 2**70}}
    response = client.send_file(gzip.compress(table()), reference="run 7", metadata=json.dumps(metadata))
    dataset = response.json()
    assert response.status_code == 201
    assert (dataset["status"], dataset["n_samples"], dataset["name"]) == ("ready", 40, "table.csv")
    assert dataset["likely_outcomes"][0]["levels"] == {"case": 20, "control": 20}
    assert list(dataset["metadata"].items()) == list(metadata.items())
    assert client.ok("GET", response.headers["location"]) == dataset
    client.upload()
    assert client.items("/v1/datasets", reference="run 7") == [dataset]
    assert len(client.items("/v1/datasets", limit=1)) == 2


def test_reading_options_a_sheet_and_a_corrected_sheet(client):
    first = client.upload(MATRIX, samples=SHEET, missing=["n.d.", "-999"], orientation="samples_in_columns")
    columns = client.items(f"/v1/datasets/{first}/columns", limit=3)
    assert [(column["name"], column["missing"]) for column in columns] == [
        ("group", 0),
        ("TP53", 0),
        ("BRCA1", 1),
        ("tp63", 0),
    ]
    assert [column["name"] for column in client.items(f"/v1/datasets/{first}/columns", search="Tp")] == [
        "TP53",
        "tp63",
    ]
    second = client.ok("POST", f"/v1/datasets/{first}/samples", files={"samples": SHEET.replace(b"b", b"c")})
    for dataset_id, levels in ((first, ["a", "b"]), (second["id"], ["a", "c"])):
        assert client.items(f"/v1/datasets/{dataset_id}/columns", search="group")[0]["levels"] == levels


def test_a_json_body_gives_the_same_result_as_a_file(client):
    header, *rows = [line.split(",") for line in table().decode().splitlines()]
    body = {
        "variables": header[2:],
        "sample_ids": [row[0] for row in rows],
        "values": [[float(cell) for cell in row[2:]] for row in rows],
        "annotations": {"class": [row[1] for row in rows]},
        "reference": "from memory",
    }
    dataset = client.ok("POST", "/v1/datasets", json=body)
    assert dataset["reference"] == "from memory"
    assert client.variables(client.submit(dataset["id"])) == client.variables(client.submit(client.upload()))
    assert code(client.post("/v1/datasets", json=body | {"reference": "a\0b"})) == (422, "invalid_request")


@pytest.mark.parametrize(
    ("request_options", "status", "named"),
    [
        ({"files": {"file": ("empty.csv", b"")}}, 422, "no table"),
        ({"files": {"file": b"a,b,c\n1,2,3\n4,5\n6,7,8\n"}}, 422, "3"),
        ({"files": {"file": MATRIX}, "data": {"orientaton": "samples_in_rows"}}, 422, "orientaton"),
        ({"files": {"file": MATRIX}, "data": {"metadata": "{"}}, 400, "metadata"),
        ({"files": {"file": MATRIX}, "data": {"metadata": '{"a": 1e999}'}}, 422, "metadata"),
        ({"files": {"file": MATRIX}, "data": {"samples": "sheet.csv"}}, 422, "@"),
        ({"files": {"table": MATRIX}}, 422, "table"),
        ({"content": MATRIX, "headers": {"Content-Type": "text/csv"}}, 415, "multipart"),
    ],
)
def test_a_bad_upload_names_the_cause_and_leaves_nothing(embedded, request_options, status, named):
    client = embedded.client()
    response = client.post("/v1/datasets", **request_options)
    assert code(response)[0] == status
    assert named in response.json()["detail"]
    assert client.items("/v1/datasets") == leftovers(embedded) == []


def test_a_wrong_key_and_an_oversized_file_are_refused_unread(embedded):
    for secret, length, status in (("wrong", 10**6, b"401"), (embedded.client().secret, 10**12, b"413")):
        with start_upload(embedded, secret, length) as connection:
            assert connection.recv(12).endswith(status)


def test_an_interrupted_upload_leaves_nothing(embedded):
    client = embedded.client()
    with start_upload(embedded, client.secret, 10**6):
        eventually(lambda: leftovers(embedded))
    eventually(lambda: not leftovers(embedded))
    assert client.items("/v1/datasets") == []


def test_an_upload_that_is_not_waited_for_ends_as_ready_or_failed(client):
    ends = []
    for content in (table(), b"just text"):
        response = client.send_file(content, headers={"Prefer": "respond-async"})
        assert (response.status_code, response.json()["status"]) == (202, "reading")
        ends.append(client.ok("GET", response.headers["location"], params={"wait": 120}))
    assert [dataset["status"] for dataset in ends] == ["ready", "failed"]
    assert ends[1]["error"]["detail"]
    assert code(client.post("/v1/jobs", json={"dataset_id": ends[1]["id"], **QUICK})) == (
        409,
        "dataset_failed",
    )


def test_concurrent_replays_of_an_upload_make_one_dataset(client):
    def send(content):
        return client.send_file(content, headers={"Idempotency-Key": "plate-1"})

    with ThreadPoolExecutor(6) as pool:
        assert {response.status_code for response in pool.map(send, [b"just text"] * 4)} == {422}
        responses = list(pool.map(send, [table()] * 6))
    (dataset,) = client.items("/v1/datasets")
    assert [(response.status_code, response.json()) for response in responses] == [(201, dataset)] * 6
    assert sum("idempotency-replayed" in response.headers for response in responses) == 5
    assert code(send(table(seed=1))) == (422, "idempotency_key_reused")
    client.ok("DELETE", f"/v1/datasets/{dataset['id']}")
    assert send(table(seed=1)).status_code == 201


def test_deleting_a_dataset_takes_cascade_and_spares_its_twin(client):
    doomed, twin = client.upload(), client.upload()
    running, other = client.submit(doomed, ENDLESS), client.submit(twin)
    eventually(lambda: client.job(running)["status"] == "running")
    assert code(client.delete(f"/v1/datasets/{doomed}")) == (409, "dataset_in_use")
    assert client.delete(f"/v1/datasets/{doomed}?cascade=true").status_code == 204
    assert code(client.get(f"/v1/datasets/{doomed}")) == (404, "dataset_not_found")
    assert code(client.get(f"/v1/jobs/{running}")) == (404, "job_not_found")
    assert client.result(other)["selected"]


def test_deleted_data_is_gone_from_the_disk(embedded):
    def is_on_disk():
        files = embedded.settings["data_dir"].glob("rfselect.sqlite*")
        return any(b"patient-marker" in path.read_bytes() for path in files)

    client = embedded.client()
    dataset_id = client.upload(table().replace(b"gene0", b"patient-marker"))
    assert "patient-marker" in client.result(client.submit(dataset_id))["selected"]
    assert is_on_disk()
    client.ok("DELETE", f"/v1/datasets/{dataset_id}?cascade=true")
    assert not is_on_disk()


@pytest.mark.parametrize(
    ("files", "samples", "variables", "spec"),
    [
        (["GSE51280_*"], 24, 123, {"outcome": "clinicalbenefit"}),
        (["Leukemia_*.gct", "Leukemia.cls"], 48, 12564, {"outcome": "class"}),
        (
            ["feat_crc_zeller_*", "num_metadata_crc_zeller_*"],
            141,
            1754,
            {"outcome": "diagnosis", "task": "classification"},
        ),
        (["10x_*.h5ad"], 700, 765, {"outcome": "bulk_labels"}),
    ],
)
def test_files_as_saved_go_from_upload_to_a_selection(embedded, public_data, files, samples, variables, spec):
    client, paths = embedded.client(), [next(public_data.glob(f"as-saved/{pattern}")) for pattern in files]
    parts = {
        field: (path.name, path.read_bytes()) for field, path in zip(("file", "samples"), paths, strict=False)
    }
    dataset_id = client.ok("POST", "/v1/datasets", files=parts)["id"]
    dataset = client.ok("GET", f"/v1/datasets/{dataset_id}?wait=120")
    assert (dataset["n_samples"], dataset["n_variables"]) == (samples, variables)
    job_id = client.submit(
        dataset_id, spec, method={"name": "boruta", "max_rounds": 3}, forest={"trees": 100}
    )
    assert client.result(job_id)["run"]["samples"]["used"] == samples
    assert len(client.items(f"/v1/jobs/{job_id}/variables", limit=20_000)) == variables
