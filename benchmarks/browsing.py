"""Whether lists and searches slow down in a large project: `python -m benchmarks.browsing [--postgres]`

One service holds a project with ten datasets, jobs and variables, and one with 1,000, 10,000 and 330,000.
Their calls alternate, and each asks for ten rows. The many datasets and jobs are copies of one's record.
"""

import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from statistics import median

from sqlalchemy import insert, select, text

from rfselect_store.database import Database, connect
from rfselect_store.models import DatasetRecord, Job
from rfselect_store.settings import Settings
from tests.service.client import Client, table
from tests.service.servers import Deployment, serve

REPEATS = 21
CALLS = {
    "Datasets": "/v1/datasets?",
    "Datasets, search": "/v1/datasets?search=PLATE",
    "Datasets, search with one match": "/v1/datasets?search=TABLE",
    "Jobs": "/v1/jobs?",
    "Jobs, search": "/v1/jobs?search=ORDER",
    "Jobs, search with no match": "/v1/jobs?search=nothing",
    "Columns, search with no match": "/v1/datasets/{dataset}/columns?search=gene0x",
    "Variables, sorted": "/v1/jobs/{job}/variables?sort=-effect",
    "Variables, search": "/v1/jobs/{job}/variables?sort=rank&search=GENE",
    "Variables, search with no match": "/v1/jobs/{job}/variables?sort=rank&search=gene0x",
}


def fill(client: Client, database: Database, datasets: int, jobs: int, variables: int) -> dict[str, str]:
    dataset = client.upload(table(10, variables))
    job = client.submit(dataset, method="ranking")
    client.result(job)
    with database.writing() as session:

        def copy(model, original, count, changes):
            row = dict(session.execute(select(model.__table__).filter_by(id=original)).mappings().one())
            copies = [
                row
                | {"id": f"{original}_{at}", "created_at": row["created_at"] + timedelta(seconds=at)}
                | changes(at)
                for at in range(1, count)
            ]
            session.execute(insert(model.__table__), copies)

        copy(DatasetRecord, dataset, datasets, lambda at: {"name": f"plate {at} of the cohort.csv"})
        copy(
            Job,
            job,
            jobs,
            lambda at: {"reference": f"order-{at}", "dataset_id": f"{dataset}_{1 + at % (datasets - 1)}"},
        )
        if not database.is_embedded:
            session.execute(text("ANALYZE"))  # as autovacuum would have by now
    return {"dataset": dataset, "job": job}


def milliseconds(client: Client, path: str) -> float:
    start = time.perf_counter()
    client.get(f"{path}&limit=10".replace("?&", "?")).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        start = Deployment if "--postgres" in sys.argv else serve
        service = running.enter_context(start(folder, max_requests_per_minute=10**6))
        api = getattr(service, "api", service)
        database = connect(Settings(**api.settings))
        clients = api.client(), api.client()
        ids = fill(clients[0], database, 10, 10, 10), fill(clients[1], database, 1000, 10_000, 330_000)
        print("| Call | Ten (ms) | Many (ms) | Many, the first time (ms) |\n|---|---|---|---|")
        for label, path in CALLS.items():
            times = [
                [milliseconds(client, path.format(**own)) for client, own in zip(clients, ids, strict=True)]
                for _ in range(REPEATS)
            ]
            few, many = zip(*times, strict=True)
            print(f"| {label} | {median(few):.1f} | {median(many):.1f} | {many[0]:.0f} |")


if __name__ == "__main__":
    main()
