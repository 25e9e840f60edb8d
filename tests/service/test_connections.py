"""Clients that fall silent, leave, or come in crowds, against an API with few file handles."""

import socket
import time
from contextlib import ExitStack, suppress

import pytest

from tests.service.client import QUICK, table
from tests.service.servers import Api, eventually, program
from tests.service.uploading import leftovers, start_upload

TIMEOUT_SECONDS = 2


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    api = Api(tmp_path_factory.mktemp("connections"), "api", client_timeout_seconds=TIMEOUT_SECONDS)
    api.command[:0] = [program("prlimit"), "--nofile=512"]
    with api:
        yield api


def connect(api, request=""):
    connection = socket.create_connection(("127.0.0.1", api.admin.base_url.port), timeout=60)
    connection.sendall(request.encode())
    return connection


def everything_from(connection):
    received = b""
    with suppress(ConnectionResetError):
        while piece := connection.recv(1 << 16):
            received += piece
    return received


def open_sockets(api):
    return [each for each in api.family()[0].net_connections("tcp") if each.raddr]


def test_crowds_of_silent_clients_time_out_and_lock_nobody_out(api):
    crowd, other = api.client(), api.client()
    with ExitStack() as held:
        uploads = [held.enter_context(start_upload(api, crowd.secret, 10**6)) for _ in range(100)]
        idle = [held.enter_context(connect(api, "GET /hea" * (number % 2))) for number in range(520)]
        other.upload()
        assert {everything_from(connection) for connection in idle} == {b""}
        assert {everything_from(connection)[9:12] for connection in uploads} - {b""} == {b"408", b"429"}
    eventually(lambda: not leftovers(api))
    assert "Too many open files" not in api.log.read_text()


def test_a_trickle_times_out_and_a_slow_upload_does_not(api):
    client, content = api.client(), table()

    def trickle(connection):
        for _ in range(100 * TIMEOUT_SECONDS):
            connection.sendall(b"x")
            time.sleep(0.1)

    with start_upload(api, client.secret, 10**6) as connection, pytest.raises(ConnectionError):
        trickle(connection)

    request = client.build_request("POST", "/v1/datasets", files={"file": content})
    body = request.read()

    def slowly():
        for start in range(0, len(body), 8000):
            yield body[start : start + 8000]
            time.sleep(0.4)

    assert client.post("/v1/datasets", content=slowly(), headers=request.headers).status_code == 201


def test_a_client_that_reads_no_answer_is_dropped(api):
    request = "GET /static/swagger-ui-bundle.js HTTP/1.1\r\nHost: test\r\n\r\n"
    with connect(api, request * 20) as connection:
        port = connection.getsockname()[1]
        connection.recv(1)
        eventually(lambda: port not in [each.raddr.port for each in open_sockets(api)], 60, pause=0.3)


def test_a_long_poll_outlasts_the_timeout_but_not_its_client(api):
    client = api.client()
    job_id = client.submit(client.upload(), QUICK)
    assert client.job(job_id, wait=TIMEOUT_SECONDS + 0.5)["status"] == "queued"
    head = f"Host: test\r\nX-Request-Id: left-early\r\nAuthorization: Bearer {client.secret}"
    connect(api, f"GET /v1/jobs/{job_id}?wait=3600 HTTP/1.1\r\n{head}\r\n\r\n").close()
    eventually(lambda: "left-early" in api.log.read_text())
