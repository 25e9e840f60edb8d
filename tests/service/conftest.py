import pytest

from rfselect.errors import InputError
from rfselect_store import schema
from rfselect_store.settings import Settings
from tests.service.receiver import Receiver
from tests.service.servers import Deployment, serve
from tests.service.store import Store


@pytest.fixture(scope="session")
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def embedded(tmp_path_factory, receiver):
    """`rfselect serve`. Tests share it, each in a project of its own."""
    with serve(
        tmp_path_factory.mktemp("embedded"), slots=2, threads=2, callback_hosts=receiver.host
    ) as service:
        yield service


@pytest.fixture(scope="session")
def deployment(tmp_path_factory, receiver):
    """Postgres, Redis, an API and one worker with one slot. A test that breaks a piece mends it again."""
    folder = tmp_path_factory.mktemp("deployment")
    with Deployment(folder, slots=1, threads=1, callback_hosts=receiver.host) as deployment:
        yield deployment


@pytest.fixture(params=["embedded", "postgres"])
def service(request):
    return (
        request.getfixturevalue("embedded")
        if request.param == "embedded"
        else request.getfixturevalue("deployment").api
    )


@pytest.fixture
def client(service):
    client = service.client()
    yield client
    for job in client.items("/v1/jobs"):
        client.post(f"/v1/jobs/{job['id']}/cancel")


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    url = (
        request.getfixturevalue("deployment").postgres.new_database() if request.param == "postgres" else None
    )
    store = Store(Settings(data_dir=tmp_path, database_url=url, broker_url=None))
    with pytest.raises(InputError, match="rfselect migrate"):
        schema.prepare(store.database, migrate=False)
    schema.prepare(store.database, migrate=True)
    yield store
    store.database.engine.dispose()
