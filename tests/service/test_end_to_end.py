import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import rfselect
from rfselect.report.export import csv_chunks
from tests.service.client import Client, table
from tests.service.expected import dataset_of
from tests.service.servers import RFSELECT, Api, environment, eventually, is_running, program, run, serve

ROOT = Path(__file__).parents[2]
GOLUB_JOBS = [
    {"outcome": "class", "method": "vita"},
    {"outcome": "class", "method": "boruta", "forest": {"trees": 2000}},
]


def curl(client, path, *arguments):
    command = [program("curl"), "--noproxy", "*", "-sS", "--fail-with-body", str(client.base_url.join(path))]
    authorized = [*command, "-H", f"Authorization: Bearer {client.secret}", *arguments]
    return json.loads(subprocess.run(authorized, check=True, capture_output=True).stdout)


def run_golub(client, public_data, specs=GOLUB_JOBS):
    """Each job's result, by the job's id."""
    dataset = curl(client, "/v1/datasets", "-F", f"file=@{public_data / 'golub.csv.gz'}")
    assert curl(client, f"/v1/datasets/{dataset['id']}?wait=120")["n_samples"] == 38
    results = {}
    for spec in specs:
        job = curl(client, "/v1/jobs", "-d", json.dumps({"dataset_id": dataset["id"], "seed": 1, **spec}))
        assert curl(client, f"/v1/jobs/{job['id']}?wait=180")["status"] == "succeeded"
        results[job["id"]] = curl(client, f"/v1/jobs/{job['id']}/result")
        assert "X95735_at" in results[job["id"]]["selected"]  # zyxin, the best-known marker in this study
    return results


def test_golub_on_plain_serve_over_a_restart(tmp_path, public_data):
    (tmp_path / "data").mkdir(mode=0o755)
    with serve(tmp_path, admin_key=None) as service:
        client = service.admin
        results = run_golub(client, public_data)
        assert service.stop() == 0
        service.start()
        assert {job_id: client.result(job_id) for job_id in results} == results
    assert client.secret not in service.log.read_text()
    assert not any(path.stat().st_mode & 0o077 for path in [tmp_path / "data", *tmp_path.glob("data/**/*")])


def test_on_a_terminal_serve_prints_a_link_and_ctrl_c_ends_everything(tmp_path):
    screen, terminal = pty.openpty()
    variables = environment({"data_dir": tmp_path})
    with subprocess.Popen(
        [RFSELECT, "serve", "--port", "0"], stdout=terminal, stderr=terminal, env=variables
    ) as process:
        os.close(terminal)
        try:
            with os.fdopen(screen) as lines:
                url, key = next(
                    filter(None, map(re.compile(r"(http://127.0.0.1:\d+)/#key=(\S+)").search, lines))
                ).groups()
                assert Client(url, key).get("/v1/keys").status_code == 200
                family = psutil.Process(process.pid).children(recursive=True)
                process.send_signal(signal.SIGINT)
                assert process.wait(60) == 0
        finally:
            process.kill()
    eventually(lambda: not any(map(is_running, family)))


def test_golub_on_postgres_over_a_restart(deployment, public_data):
    client = deployment.api.client()
    results = run_golub(client, public_data)
    pieces = [deployment.api, *deployment.workers, deployment.redis, deployment.postgres]
    for piece in pieces:
        piece.stop()
    for piece in reversed(pieces):
        piece.start()
    assert {job_id: client.result(job_id) for job_id in results} == results


def test_a_restored_dump_serves_the_same_datasets_and_results(deployment, tmp_path):
    client = deployment.api.client()
    dataset_id = client.upload(reference="kept", metadata='{"a": [1]}')
    job_id = client.submit(dataset_id)
    client.result(job_id)
    dump, restored = tmp_path / "dump", deployment.postgres.new_database()
    subprocess.run([program("pg_dump"), "-Fc", "-f", dump, deployment.settings["database_url"]], check=True)
    subprocess.run([program("pg_restore"), "--exit-on-error", "-d", restored, dump], check=True)
    with Api(tmp_path, "api", database_url=restored) as api:
        copy = Client(api.url, client.secret)
        paths = ["/v1/datasets", f"/v1/datasets/{dataset_id}/columns", "/v1/jobs"]
        for path in [*paths, f"/v1/jobs/{job_id}/result", f"/v1/jobs/{job_id}/variables.csv"]:
            assert copy.get(path).raise_for_status().content == client.get(path).content


@pytest.mark.parametrize("method", ["vita", "boruta"])
def test_one_seed_gives_one_result_everywhere(method, embedded, deployment, tmp_path):
    spec = {"outcome": "class", "method": method, "forest": {"trees": 300}, "seed": 0}
    in_python = "".join(csv_chunks(rfselect.select(dataset_of(table()), threads=3, **spec).table))

    (tmp_path / "table.csv").write_bytes(table())
    options = [
        "--outcome",
        "class",
        "--method",
        method,
        "--trees",
        300,
        "--seed",
        0,
        "--out",
        tmp_path / "out",
    ]
    assert run("select", tmp_path / "table.csv", *options).returncode == 0
    assert (tmp_path / "out/variables.csv").read_text().splitlines() == in_python.splitlines()

    rows = [line.split(b",") for line in table().splitlines()]
    reordered = b"\n".join(b",".join([row[0], *row[:0:-1]]) for row in rows)
    for client in (embedded.client(), deployment.api.client()):  # two threads, and one
        assert client.variables(client.submit(client.upload(), spec)) == in_python
        answer = client.variables(client.submit(client.upload(reordered), spec))
        assert sorted(answer.splitlines()) == sorted(in_python.splitlines())


@pytest.mark.timeout(600)
def test_a_wheel_and_a_git_install_are_alike_and_run_outside_the_checkout(tmp_path, public_data):
    def call(*command):
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert finished.returncode == 0, finished.stderr

    source, uv, python = tmp_path / "source", [sys.executable, "-m", "uv"], tmp_path / "venv/bin/python"
    for name in ("core", "store", "api", "worker", "cli", "migrations"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    git = [program("git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Sources"]):
        call(*git, *arguments)
    call(*uv, "build", "--wheel", "--out-dir", tmp_path, source)
    call(*uv, "venv", "--python", sys.executable, "venv")

    def installed(requirement, *options):
        """Each file with its hash, but for the installer's notes on where it came from."""
        call(*uv, "pip", "install", "--python", python, "--reinstall-package=rfselect", *options, requirement)
        [record] = tmp_path.glob("venv/lib/*/site-packages/rfselect-*/RECORD")
        return {line for line in record.read_text().splitlines() if not re.search("dist-info/.*json", line)}

    from_git = installed(f"git+{source.as_uri()}", "--no-deps")
    assert installed(*tmp_path.glob("*.whl"), "--no-compile-bytecode") == from_git
    with serve(tmp_path, executable=python.with_name("rfselect"), slots=1) as service:
        run_golub(service.client(), public_data, GOLUB_JOBS[:1])
        assert service.admin.get("/").status_code == 200


def test_the_tutorial_runs_as_written(embedded, tmp_path):
    for name in ("curl", "jq"):
        program(name)
    start, *steps = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    assert start == "rfselect serve\n"
    variables = environment({}) | {
        "RFSELECT_URL": embedded.url,
        "RFSELECT_KEY": embedded.client().secret,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "no_proxy": "*",
    }
    script = ["bash", "-euo", "pipefail", "-c", "".join(steps[1:])]
    finished = subprocess.run(
        script, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert '"succeeded"' in finished.stdout
    assert '"block1_' in finished.stdout
    assert len((tmp_path / "variables.csv").read_text().splitlines()) == 5001
    assert "<html" in (tmp_path / "report.html").read_text()
