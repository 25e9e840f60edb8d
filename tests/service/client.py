"""The API as a user calls it, and small tables to send it."""

import httpx
import numpy as np


def table(samples=40, variables=200, seed=0):
    """A CSV file's bytes. The first five variables follow `class`."""
    classes = np.arange(samples) % 2
    values = np.random.default_rng(seed).normal(size=(samples, variables))
    values[:, :5] += 2 * classes[:, None]
    lines = [",".join(["sample_id", "class", *(f"gene{number}" for number in range(variables))])]
    for number, row in enumerate(values.round(3).tolist()):
        lines.append(",".join([f"s{number}", ("control", "case")[classes[number]], *map(repr, row)]))
    return "\n".join(lines).encode()


QUICK = {"outcome": "class", "method": "vita", "forest": {"trees": 200}, "seed": 1}
ENDLESS = {
    "outcome": "class",
    "method": {"name": "altmann", "permutations": 100},
    "forest": {"trees": 5_000_000},
}


def code(response):
    """The status and the code of a problem document."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    return response.status_code, response.json()["code"]


class Client(httpx.Client):
    def __init__(self, url, secret, verify=False):
        self.secret = secret
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        # Plain HTTP on loopback: loading the system's certificates would only cost time.
        super().__init__(base_url=url, headers=headers, timeout=200, trust_env=False, verify=verify)

    def ok(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def send_file(self, content, samples=None, headers=None, **fields):
        files = {"file": ("table.csv", content)} | ({"samples": ("sheet.csv", samples)} if samples else {})
        return self.post("/v1/datasets", files=files, data=fields, headers=headers)

    def upload(self, content=None, **options):
        """The id of a dataset that is ready."""
        response = self.send_file(table() if content is None else content, **options)
        assert response.is_success, response.text
        dataset = self.ok("GET", f"/v1/datasets/{response.json()['id']}?wait=180")
        assert dataset["status"] == "ready", dataset
        return dataset["id"]

    def submit(self, dataset_id, spec=QUICK, **fields):
        return self.ok("POST", "/v1/jobs", json={"dataset_id": dataset_id, **spec, **fields})["id"]

    def job(self, job_id, wait=0):
        return self.ok("GET", f"/v1/jobs/{job_id}", params={"wait": wait})

    def result(self, job_id):
        job = self.job(job_id, wait=180)
        assert job["status"] == "succeeded", job
        return self.ok("GET", f"/v1/jobs/{job_id}/result")

    def variables(self, job_id):
        """The whole table as CSV, which holds every number exactly."""
        self.result(job_id)
        return self.get(f"/v1/jobs/{job_id}/variables.csv").raise_for_status().text

    def items(self, path, **parameters):
        """Every item of a list, over all its pages."""
        page = self.ok("GET", path, params=parameters)
        items = page["items"]
        while page["next_cursor"]:
            page = self.ok("GET", path, params=parameters | {"cursor": page["next_cursor"]})
            items += page["items"]
        return items
