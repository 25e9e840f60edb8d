"""The calls with which people find their way: searching, naming, sorting, and looking at data."""

import io

import pandas as pd
import pytest

from tests.report.examples import Parsed
from tests.service.client import QUICK, code, table


def test_datasets_and_jobs_are_found_by_any_part_in_any_case(client):
    names = ["Öl [50%]*.csv", "plate_1", "plateX1"]
    ids = [client.upload(table(8, 3), name=name, reference=f"Ref-{at}") for at, name in enumerate(names)]
    job = client.submit(ids[0], method="ranking", reference="ΔOrder 17")

    def found(path, text):
        return {item["id"] for item in client.items(path, search=text)}

    for text, wanted in {"öL [5": [0], "%]*": [0], "E_1": [1], "rEF-2": [2], "late": [1, 2], "?": []}.items():
        assert found("/v1/datasets", text) == {ids[at] for at in wanted}, text
    assert [found("/v1/jobs", text) for text in ("δorder", "ÖL", "plate")] == [{job}, {job}, set()]
    assert [item["n_jobs"] for item in client.items("/v1/datasets")] == [0, 0, 1]
    listed = client.items("/v1/datasets")
    assert [client.ok("GET", f"/v1/datasets/{item['id']}") for item in listed] == listed
    assert client.items("/v1/jobs", kind="tuning") == []

    assert client.ok("PATCH", f"/v1/datasets/{ids[0]}", json={"name": "Oil"})["name"] == "Oil"
    assert client.job(job)["dataset_name"] == "Oil"
    assert client.ok("GET", f"/v1/jobs/{job}/request") == QUICK | {"method": "ranking"}
    assert code(client.patch(f"/v1/datasets/{ids[0]}", json={"name": ""})) == (422, "invalid_request")


def test_a_dataset_shows_its_corner_and_a_column_its_levels(embedded):
    client = embedded.client()
    path = "/v1/datasets/" + client.upload(b"id,class,a,b\ns1,x,1.5,\ns2,y,3,4\ns3,x,3,6\n")
    corner = client.ok("GET", f"{path}/corner")
    assert corner["samples"] == ["s1", "s2", "s3"]
    cells = {column["name"]: column["cells"] for column in corner["columns"]}
    assert cells == {"class": ["x", "y", "x"], "a": ["1.5", "3", "3"], "b": [None, "4", "6"]}
    levels = client.items(f"{path}/levels", column="a", limit=1)
    assert levels == [{"name": "1.5", "samples": 1}, {"name": "3", "samples": 2}]


def test_variables_are_sorted_filtered_and_plotted_for_their_own_project_alone(embedded):
    client, stranger = embedded.client(), embedded.client()
    dataset = client.upload()
    job = client.submit(dataset, exclude=["gene7"])
    whole, path = pd.read_csv(io.StringIO(client.variables(job))), f"/v1/jobs/{job}"

    def names(**query):
        return [row["name"] for row in client.items(f"{path}/variables", limit=70, **query)]

    by_effect = whole.sort_values(["effect", "rank"], ascending=[False, True])
    assert names(sort="-effect") == by_effect["name"].tolist()
    assert names(sort="-name") == sorted(whole["name"], reverse=True)
    assert names(sort="-effect", search="NE1") == [name for name in by_effect["name"] if "ne1" in name]
    assert names(search="0\0gene1") == []
    kept = whole.query("q_value <= 0.9 and direction == 'down'")["name"].tolist()
    assert names(max_q=0.9, direction="down") == kept != []
    assert code(client.get(f"{path}/variables?sort=size")) == (422, "invalid_request")

    for name in ("gene199", "gene7"):
        texts = Parsed(client.get(f"{path}/variable.svg", params={"name": name}).text).texts["text"]
        assert {name, "case", "control"} <= set(texts)
    assert code(client.get(f"{path}/variable.png?name=none")) == (404, "unknown_plot")

    others = [
        f"{path}/{part}" for part in ("variables", "variables.csv", "variable.svg?name=gene1", "request")
    ]
    others += [f"/v1/datasets/{dataset}/{part}" for part in ("corner", "columns", "levels?column=class")]
    assert {stranger.get(other).status_code for other in others} == {404}
    assert stranger.patch(f"/v1/datasets/{dataset}", json={"name": "mine"}).status_code == 404
    client.ok("DELETE", f"/v1/datasets/{dataset}?cascade=true")
    assert {client.get(other).status_code for other in others} == {404}


_STRAY = "id,class,a\n" + "".join(f"s{n},{'xy'[n % 2]},{'bad' if n == 7 else n + 0.5}\n" for n in range(30))
_REPEATED = "sample,gene,value\n" + "".join(f"s{n % 4},g{n % 3},{n}\n" for n in range(13))


@pytest.mark.parametrize(
    ("content", "options", "fields"),
    [(_STRAY, {}, ["missing", "text_columns"]), (_REPEATED, {"long": "sample,gene,value"}, ["repeats"])],
    ids=["stray text", "repeated pair"],
)
def test_each_remedy_mends_its_error(embedded, content, options, fields):
    client = embedded.client()
    remedies = client.send_file(content.encode(), **options).json()["remedies"]
    assert [remedy["field"] for remedy in remedies] == fields
    for remedy in remedies:
        client.upload(content.encode(), **options, **{remedy["field"]: remedy["values"][0]})
    later = client.send_file(content.encode(), headers={"Prefer": "respond-async"}, **options).json()
    assert client.ok("GET", f"/v1/datasets/{later['id']}?wait=60")["error"]["remedies"] == remedies
