"""The service among proxies, poolers, certificates and other people's databases."""

import platform
import re
import subprocess
import uuid
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import httpx
import psycopg
import pytest
from typer.testing import CliRunner

from rfselect.errors import InputError
from rfselect_cli.main import app
from rfselect_store import keys, postgres, schema
from rfselect_store.broker import Doorbell
from rfselect_store.database import Database
from rfselect_store.paging import Window
from rfselect_store.settings import Settings
from tests.service.client import QUICK, Client, table
from tests.service.expected import undisturbed
from tests.service.proxies import Authority, Nginx, PgBouncer, TlsRedis
from tests.service.servers import Api, Rfselect, free_port, program

MANUAL = Path(__file__).parents[2] / "docs/deployment.md"


def prepared(url, migrate=True):
    database = Database(url, lease_seconds=20)
    try:
        schema.prepare(database, migrate)
        return [key.user for key in database.read(keys.listing, Window(10))[0]]
    finally:
        database.engine.dispose()


def test_a_job_runs_behind_nginx_and_pgbouncer_with_tls(deployment, tmp_path, monkeypatch):
    authority, temporary = Authority(tmp_path / "ca"), tmp_path / "tmp"
    temporary.mkdir()
    with ExitStack() as running:
        pooler = running.enter_context(PgBouncer(deployment.postgres, deployment.postgres.new_database()))
        redis = running.enter_context(TlsRedis(tmp_path, authority))
        prepared(pooler.url)
        settings = {"database_url": pooler.url, "broker_url": redis.url, "broker_ca_file": authority.ca_file}
        monkeypatch.setenv("CELERY_BROKER_URL", f"redis://127.0.0.1:{free_port()}/0")
        monkeypatch.setenv("TMPDIR", str(temporary))
        worker = running.enter_context(Rfselect(tmp_path, "worker", slots=1, **settings))
        api = running.enter_context(Api(tmp_path, "api", root_path="/rfselect/", **settings))
        location = re.search("```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        proxy = running.enter_context(
            Nginx(tmp_path, authority, location.replace("http://127.0.0.1:8000", api.url))
        )
        client = Client(f"{proxy.url}/rfselect", api.client().secret, verify=authority.context())

        def located(response):
            return client.get(response.url.join(response.headers["location"])).json()

        content = table(variables=5000)  # past nginx's own limit on bodies
        dataset_id = located(client.send_file(content))["id"]
        job_id = located(client.post("/v1/jobs", json={"dataset_id": dataset_id, **QUICK}))["id"]
        assert client.variables(job_id) == undisturbed(content, QUICK)
        assert {client.get(f"/v1/jobs/{job_id}").status_code for _ in range(30)} == {200}
        assert [job["id"] for job in located(client.get("/v1/jobs/"))["items"]] == [job_id]
        assert client.ok("GET", "/openapi.json")["servers"] == [{"url": "/rfselect"}]
        assert client.ok("GET", "/readyz")["broker"]
        assert api.admin.get("/rfselect/v1/keys").is_success  # as from a proxy that strips nothing
        assert httpx.get(f"{api.url}/rfselect/v1/keys", trust_env=False).status_code == 401

        # Nothing was left in a session for the pooler's other clients.
        with psycopg.connect(pooler.url, autocommit=True) as other:
            for _ in range(4):
                assert other.execute("SHOW idle_in_transaction_session_timeout").fetchall() == [("0",)]
                assert other.execute("SELECT pg_listening_channels()").fetchall() == []
        assert list(temporary.iterdir())
        worker.stop()
        assert list(temporary.iterdir()) == []


def test_a_wrong_certificate_is_refused(tmp_path, caplog):
    authority, stranger = Authority(tmp_path / "ca"), Authority(tmp_path / "stranger")

    def connects(url, ca_file=None):
        return Doorbell(Settings(data_dir=tmp_path, broker_url=url, broker_ca_file=ca_file)).is_connected()

    with TlsRedis(tmp_path, authority) as redis:
        assert connects(redis.url, authority.ca_file)
        assert connects(f"{redis.url}?ssl_ca_certs={authority.ca_file}")
        assert not connects(redis.url)
        assert not connects(redis.url, stranger.ca_file)
        assert not connects(redis.url.replace("localhost", "127.0.0.1"), authority.ca_file)
    assert ["certificate is refused" in record.cause for record in caplog.records] == [True] * 3


def test_libpq_urls_work(deployment):
    server, name = deployment.postgres, deployment.postgres.new_database().rpartition("/")[2]
    for url in (
        f"postgresql://rfselect@127.0.0.1:{free_port()},127.0.0.1:{server.port}/{name}?target_session_attrs=primary",
        f"postgres://rfselect@{quote(str(server.folder), safe='')}:{server.port}/{name}",
        f"postgresql+psycopg:///{name}?host={server.folder}&port={server.port}&user=rfselect",
    ):
        assert prepared(url) == []


@pytest.mark.parametrize(("typed", "meant"), [("a/b+c=", "a/b+c="), ("50%", "50%"), ("a%40b%3F", "a@b?")])
def test_a_password_is_read_as_typed_or_encoded(typed, meant):
    assert postgres.connection_options(f"postgresql://lab:{typed}@db:5432/x")["password"] == meant


@pytest.mark.parametrize("rest", ["db/x?colour=blue", "db:port/x", "[::1/x", "d%ffb/x"])
def test_a_bad_url_is_refused_without_being_shown(rest):
    with pytest.raises(InputError, match="RFSELECT_DATABASE_URL") as refusal:
        postgres.connection_options(f"postgresql://lab:secret@{rest}")
    assert "secret" not in refusal.value.detail


def test_a_role_is_told_which_privileges_it_lacks(deployment):
    owners_url, role = deployment.postgres.new_database(), f"role_{uuid.uuid4().hex}"
    url = owners_url.replace("rfselect@", f"{role}@")
    with psycopg.connect(owners_url, autocommit=True) as owner:
        owner.execute(f"CREATE ROLE {role} LOGIN")
        for step in (
            lambda: owner.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC"),
            lambda: prepared(owners_url),
            lambda: owner.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}"),
        ):
            step()
            with pytest.raises(InputError, match=r"permission denied.*OWNER TO"):
                prepared(url)
        owner.execute(f"GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role}")
    assert prepared(url) == []


def test_a_latin1_database_is_refused_and_its_dump_opens(deployment):
    old, new = map(deployment.postgres.new_database, ("ENCODING LATIN1 TEMPLATE template0", ""))
    database = Database(old, lease_seconds=20)
    schema._upgrade(database)
    database.write(keys.create, keys.KeyRequest(user="Zoë"))
    database.engine.dispose()
    with pytest.raises(InputError, match="encoding is LATIN1"):
        prepared(old)
    dump = subprocess.run([program("pg_dump"), "-Fc", old], capture_output=True, check=True).stdout
    subprocess.run([program("pg_restore"), "--exit-on-error", "-d", new], input=dump, check=True)
    assert prepared(new, migrate=False) == ["Zoë"]


@pytest.mark.parametrize("command", ["serve", "api", "worker"])
def test_off_linux_the_service_says_so(command, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    answer = CliRunner().invoke(app, [command])
    assert (answer.exit_code, answer.output.count("\n")) == (2, 1)
    assert "only on Linux" in answer.output
