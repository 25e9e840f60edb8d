import os
import re
import subprocess
import sys
from pathlib import Path

from tests.service.client import QUICK, Client, table
from tests.service.expected import undisturbed
from tests.service.servers import program

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "ignored_auth",
]


def test_the_examples_work(embedded):
    client = embedded.client()
    document = client.ok("GET", "/openapi.json")
    schemas = document["components"]["schemas"]
    assert client.ok("POST", "/v1/datasets", json=schemas["JsonTable"]["examples"][0])["n_samples"] == 4
    assert embedded.admin.ok("POST", "/v1/keys", json=schemas["KeyRequest"]["examples"][0])["project"]
    dataset_id = client.upload()
    for example in document["paths"]["/v1/jobs"]["post"]["requestBody"]["content"]["application/json"][
        "examples"
    ].values():
        assert client.ok("POST", "/v1/jobs/check", json=example["value"] | {"dataset_id": dataset_id})["spec"]


def test_everything_has_a_plain_name_and_a_description(embedded):
    document = embedded.admin.ok("GET", "/openapi.json")
    schemas = document["components"]["schemas"]
    assert [name for name in schemas if not name.isalnum()] == []
    described = {
        f"{name}.{field}": schema
        for name, model in schemas.items()
        for field, schema in model.get("properties", {}).items()
        if "const" not in schema
    }
    for operations in document["paths"].values():
        for operation in operations.values():
            name = operation["operationId"]
            described[name] = operation
            described |= {f"{name}({each['name']})": each for each in operation.get("parameters", [])}
    bare = [name for name, schema in described.items() if not schema.get("description")]
    assert not bare, f"Give each a docstring: {', '.join(bare)}"


def test_a_generated_client_uploads_submits_waits_and_fetches(embedded, tmp_path):
    generator = Path(program("openapi-python-client"))
    (tmp_path / "openapi.json").write_bytes(embedded.admin.get("/openapi.json").content)
    (tmp_path / "table.csv").write_bytes(table())
    (tmp_path / "options.json").write_text('{"post_hooks": []}')

    def output_of(*command):
        variables = os.environ | {"PYTHONPATH": str(tmp_path)}
        finished = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, check=False)
        assert finished.returncode == 0, finished.stderr.decode()
        return (finished.stdout + finished.stderr).decode()

    options = "--path=openapi.json --config=options.json --output-path=generated --meta=none"
    complaints = re.findall(
        "^(?:WARNING|ERROR|Unable).*", output_of(generator, "generate", *options.split()), re.M
    )
    # The generator knows no image type, and so gives a plot as bytes alone.
    assert [line for line in complaints if ".{format} " not in line] == []
    python, caller = generator.resolve().with_name("python"), Path(__file__).with_name("generated_caller.py")
    fetched = output_of(python, caller, embedded.url, embedded.client().secret, "table.csv")
    assert fetched == undisturbed(table(), QUICK)


def test_schemathesis_finds_no_server_error_and_no_departure_from_the_schema(deployment, tmp_path):
    """On Postgres, the stricter database. The allow-list keeps generated callback addresses unused."""
    api = deployment.api
    key = api.admin.ok("POST", "/v1/keys", json={"user": "schemathesis", "admin": True})
    client = Client(api.url, key["key"])
    dataset_id = client.upload()
    job_id = client.submit(dataset_id)
    client.result(job_id)
    # Real ids take the generated queries past the 404s. Only a spare key may be revoked.
    (tmp_path / "schemathesis.toml").write_text(
        '[[operations]]\ninclude-method = ["GET", "POST"]\n'
        f'parameters = {{ "path.job_id" = "{job_id}", "path.dataset_id" = "{dataset_id}" }}\n'
        '[[operations]]\ninclude-name = "DELETE /v1/keys/{key_id}"\n'
        f'parameters = {{ "path.key_id" = "{api.client().key["id"]}" }}\n'
    )
    command = [
        *[Path(sys.executable).with_name("schemathesis"), "run", f"{api.url}/openapi.json"],
        *["--header", f"Authorization: Bearer {client.secret}", "--checks", ",".join(CHECKS)],
        *["--phases", "examples,fuzzing", "--max-examples", "10", "--seed", "1", "--no-color"],
        *["--suppress-health-check", "all", "--request-timeout", "120"],
    ]
    try:
        finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    finally:
        for job in client.items("/v1/jobs"):
            client.delete(f"/v1/jobs/{job['id']}")
        for other in api.admin.items("/v1/keys"):
            if other["admin"] and other["id"] != "key_admin":
                api.admin.delete(f"/v1/keys/{other['id']}")
    assert finished.returncode == 0, finished.stdout
