"""Upload a table, run a selection and print the selected variables, as an unattended program should.

    export RFSELECT_URL=http://127.0.0.1:8000 RFSELECT_KEY=...
    python select_variables.py FILE OUTCOME ORDER [CALLBACK_URL]

ORDER is your own id for the request. Running it again with the same one starts nothing new, so the script can
be killed and repeated at any point.
"""

import os
import sys
import time
from pathlib import Path
from typing import Any

import httpx

ATTEMPTS = 60

client = httpx.Client(
    base_url=os.environ["RFSELECT_URL"],
    headers={"Authorization": f"Bearer {os.environ['RFSELECT_KEY']}"},
    timeout=120,
)


def call(method: str, path: str, **options: Any) -> Any:
    """Repeat a request until the service takes it. The idempotency keys make that safe."""
    for _ in range(ATTEMPTS):
        try:
            response = client.request(method, path, **options)
        except httpx.TransportError:
            time.sleep(2)
            continue
        if response.is_success:
            return response.json()
        if response.status_code not in (429, 502, 503, 504):
            sys.exit(f"Refused: {response.text}")
        time.sleep(int(response.headers.get("Retry-After", 2)))
    sys.exit("The service is not available.")


def wait_for(kind: str, thing: Any) -> Any:
    while thing["status"] in ("reading", "queued", "running"):
        thing = call("GET", f"/v1/{kind}/{thing['id']}", params={"wait": 60})
    if thing["status"] in ("failed", "cancelled"):
        sys.exit(thing["error"]["detail"] if thing["error"] else "The job was cancelled.")
    return thing


def main(file: str, outcome: str, order: str, callback_url: str | None = None) -> None:
    once = {"Idempotency-Key": order}
    with Path(file).open("rb") as table:
        upload = call("POST", "/v1/datasets", files={"file": table}, data={"reference": order}, headers=once)
    dataset = wait_for("datasets", upload)
    request = {
        "dataset_id": dataset["id"],
        "outcome": outcome,
        "reference": order,
        "callback_url": callback_url,
    }
    job = wait_for("jobs", call("POST", "/v1/jobs", json=request, headers=once))
    result = call("GET", f"/v1/jobs/{job['id']}/result")
    for warning in dataset["warnings"] + result["warnings"]:
        print(f"Warning: {warning['detail']}", file=sys.stderr)
    for name in result["selected"]:
        print(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
