"""A program written against the client that openapi-python-client generates: `python FILE URL KEY TABLE`."""

import sys
from pathlib import Path

from generated import AuthenticatedClient
from generated.api.datasets import list_datasets, upload_dataset
from generated.api.jobs import get_job, submit_job
from generated.api.results import download_variables, get_result, list_variables
from generated.models import Forest, SelectionJob, UploadDatasetFilesBody, Vita
from generated.types import File

url, key, table = sys.argv[1:]
client = AuthenticatedClient(url, key, raise_on_unexpected_status=True, httpx_args={"trust_env": False})
with Path(table).open("rb") as content:
    dataset = upload_dataset.sync(client=client, body=UploadDatasetFilesBody(file=File(content, "table.csv")))
assert [each.id for each in list_datasets.sync(client=client).items] == [dataset.id], dataset
body = SelectionJob(dataset_id=dataset.id, outcome="class", method=Vita(), forest=Forest(trees=200), seed=1)
job = submit_job.sync(client=client, body=body)
assert get_job.sync(job.id, client=client, wait=180).status == "succeeded"
selected = [row.name for row in list_variables.sync(job.id, client=client, selected=True).items]
assert sorted(get_result.sync(job.id, client=client).selected) == sorted(selected) != []
print(download_variables.sync_detailed(job.id, client=client).content.decode(), end="")
