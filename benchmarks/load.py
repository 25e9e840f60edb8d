"""The long load run on Postgres: `python -m benchmarks.load`. It fails on any deadlock or server error."""

import tempfile
from pathlib import Path

from tests.service.load import load_run
from tests.service.receiver import Receiver
from tests.service.servers import Deployment

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Receiver() as receiver,
        Deployment(
            Path(folder), 2, slots=2, threads=1, callback_hosts=receiver.host, max_requests_per_minute=10**6
        ) as deployment,
    ):
        statuses = load_run(deployment, receiver.url, seconds=60)
    print(f"{statuses.total():,} calls, by status: {dict(sorted(statuses.items()))}")
    print("No server error and no deadlock.")
