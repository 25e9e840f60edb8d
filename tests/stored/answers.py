"""What a service says of everything that a project has stored."""


def answers(client):
    """The answer to each path: JSON as objects, and tables as text."""
    paths = []
    for dataset in client.items("/v1/datasets"):
        paths += [f"/v1/datasets/{dataset['id']}{view}" for view in ("", "/columns?limit=1000")]
    for job in client.items("/v1/jobs"):
        tables = {"study": ["/scores.csv"], "tuning": ["/scores.csv"]}.get(job["kind"], ["/variables.csv"])
        views = ["", "/result", *tables] if job["status"] == "succeeded" else [""]
        paths += [f"/v1/jobs/{job['id']}{view}" for view in views]
    return {path: answer(client, path) for path in paths}


def answer(client, path):
    response = client.get(path)
    assert response.is_success, response.text
    return response.content.decode("utf-8-sig") if path.endswith(".csv") else response.json()
