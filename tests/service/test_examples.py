import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.service.client import table
from tests.service.servers import Server, eventually, free_port

EXAMPLES = Path(__file__).parents[2] / "examples"
MARKERS = {f"gene{number}" for number in range(5)}


def selected_by(command, client, folder, *arguments):
    (folder / "table.csv").write_bytes(table())
    variables = os.environ | {
        "RFSELECT_URL": str(client.base_url),
        "RFSELECT_KEY": client.secret,
        "no_proxy": "*",
    }
    finished = subprocess.run(
        [*command, "table.csv", "class", *arguments],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.split()


def test_the_python_caller_can_be_repeated_and_the_receiver_checks_signatures(embedded, receiver, tmp_path):
    client, caller = embedded.client(), [sys.executable, EXAMPLES / "select_variables.py"]
    first, again = (selected_by(caller, client, tmp_path, "order-17", receiver.url) for _ in range(2))
    assert first == again
    assert set(first) >= MARKERS
    (job,) = client.items("/v1/jobs")

    (sent,) = eventually(lambda: receiver.about(job["id"]))
    port, log = free_port(), tmp_path / "log"
    variables = os.environ | {"RFSELECT_WEBHOOK_SECRET": client.key["webhook_secret"]}
    with Server([sys.executable, EXAMPLES / "receive_callbacks.py", port], log, env=variables) as example:
        example.wait_until(lambda: "Listening" in log.read_text())
        statuses = [
            httpx.post(
                f"http://127.0.0.1:{port}", content=body, headers=sent.headers, trust_env=False
            ).status_code
            for body in (sent.body.replace(b"order-17", b"order-18"), sent.body, sent.body)
        ]
    assert statuses == [401, 204, 204]
    assert [line for line in log.read_text().splitlines() if "order" in line] == [
        f"order-17 {job['id']} succeeded"
    ]


def test_the_r_caller(embedded, tmp_path):
    installed = filter(None, (shutil.which("Rscript", path=folder) for folder in os.get_exec_path()))
    usable = (
        r for r in installed if not subprocess.call([r, "-e", "library(httr2)"], stderr=subprocess.DEVNULL)
    )
    command = [next(usable, None) or pytest.skip("no R has httr2"), EXAMPLES / "select_variables.R"]
    assert set(selected_by(command, embedded.client(), tmp_path)) >= MARKERS
