"""docker-compose.yml as Compose reads it, and its commands run without containers."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.service.client import Client
from tests.service.servers import ADMIN_KEY, Redis, Server, environment, free_port, program

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SECRETS = {"POSTGRES_PASSWORD": "a-password", "RFSELECT_ADMIN_KEY": ADMIN_KEY}


def configuration(folder, secrets):
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in secrets.items()))
    command = [
        program("docker-compose"),
        "-f",
        FILE,
        "--project-directory",
        folder,
        "config",
        "--format",
        "json",
    ]
    variables = {name: value for name, value in os.environ.items() if name not in SECRETS}
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=False)


def test_there_is_no_default_secret_and_only_the_api_is_published(tmp_path):
    for missing in SECRETS:
        refusal = configuration(tmp_path, {name: value for name, value in SECRETS.items() if name != missing})
        assert refusal.returncode != 0
        assert f"set {missing}" in refusal.stderr
    services = json.loads(configuration(tmp_path, SECRETS).stdout)["services"]
    published = {
        name: [port["host_ip"] for port in each["ports"]]
        for name, each in services.items()
        if "ports" in each
    }
    assert published == {"api": ["127.0.0.1"]}
    assert {name for name, each in services.items() if "healthcheck" not in each} == {"migrate"}
    assert {services[name]["user"] for name in ("migrate", "api", "worker")} == {"10001"}


def test_its_commands_make_a_working_service(deployment, tmp_path):
    services, port = json.loads(configuration(tmp_path, SECRETS).stdout)["services"], free_port()
    with Redis(tmp_path) as redis:
        addresses = {
            "postgresql://rfselect:a-password@postgres:5432/rfselect": deployment.postgres.new_database(),
            "redis://redis:6379/0": redis.url,
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
        }

        def here(text):
            return addresses.get(text) or text.replace(":8000/", f":{port}/")

        def options(name):
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            named = {key: here(value) for key, value in services[name]["environment"].items()}
            local = environment({"data_dir": tmp_path / name}) | {"PATH": path, "no_proxy": "*"}
            return {"env": local | named, "cwd": tmp_path}

        def container(name):
            return Server(map(here, services[name]["command"]), tmp_path / f"{name}.log", **options(name))

        def is_healthy(name):
            _, *check = services[name]["healthcheck"]["test"]
            return not subprocess.run(
                map(here, check), capture_output=True, check=False, **options(name)
            ).returncode

        subprocess.run(services["migrate"]["command"], check=True, **options("migrate"))
        assert not is_healthy("worker")
        with container("api") as api, container("worker") as worker:
            api.wait_until(lambda: "listening" in api.log.read_text())
            assert is_healthy("api")
            client = Client(f"http://127.0.0.1:{port}", ADMIN_KEY)
            assert client.result(client.submit(client.upload()))["selected"]
            worker.wait_until(lambda: client.get("/readyz").json()["workers"])
            assert is_healthy("worker")
