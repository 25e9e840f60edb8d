import pytest
from standardwebhooks.webhooks import Webhook

from rfselect.errors import InputError
from rfselect_store.addresses import allowed_url
from rfselect_store.settings import Settings
from tests.service.client import ENDLESS, QUICK, code
from tests.service.servers import eventually


def test_a_callback_is_signed_retried_under_one_id_and_never_redirected(client, receiver):
    path = f"/{client.key['id']}"
    receiver.statuses[path] = [307]
    job_id = client.submit(
        client.upload(), callback_url=receiver.url + path, reference="é", metadata={"a": 1}
    )
    eventually(lambda: client.job(job_id)["callback_status"] == "delivered", pause=0.2)
    first, second = receiver.about(job_id)
    assert (first.path, first.headers["webhook-id"], first.body) == (
        path,
        second.headers["webhook-id"],
        second.body,
    )
    assert second.path == path
    assert Webhook(client.key["webhook_secret"]).verify(second.body, second.headers) == {
        "type": "job.succeeded",
        "timestamp": client.job(job_id)["finished_at"],
        "data": {"id": job_id, "status": "succeeded", "reference": "é", "metadata": {"a": 1}},
    }


def test_deleting_an_unfinished_job_still_tells_its_caller(client, receiver):
    job_id = client.submit(client.upload(), ENDLESS, callback_url=receiver.url)
    client.ok("DELETE", f"/v1/jobs/{job_id}")
    (sent,) = eventually(lambda: receiver.about(job_id))
    assert Webhook(client.key["webhook_secret"]).verify(sent.body, sent.headers)["type"] == "job.cancelled"


def test_deleting_an_ended_job_drops_its_undelivered_callback(service, client, receiver):
    path = f"/{client.key['id']}"
    receiver.statuses[path] = [500] * 100
    job_id = client.submit(client.upload(), callback_url=receiver.url + path)
    eventually(lambda: receiver.about(job_id))
    client.ok("DELETE", f"/v1/jobs/{job_id}")
    eventually(lambda: service.admin.ok("GET", "/v1/queue")["pending_callbacks"] == 0, 30)


def test_a_host_that_is_not_allowed_is_refused_at_submission(embedded, receiver):
    client, other_name = embedded.client(), f"http://localhost:{receiver.server_port}/"
    body = {"dataset_id": client.upload(), **QUICK, "callback_url": other_name}
    assert code(client.post("/v1/jobs", json=body)) == (422, "callback_host_not_allowed")
    assert client.items("/v1/jobs") == []


@pytest.mark.parametrize(
    ("url", "refusal"),
    [
        ("https://LIMS.example/hook?a=1", None),
        ("http://lims.example:8080/", None),
        ("https://other.example/", None),
        ("http://other.example/", "callback_host_not_allowed"),
        ("https://lims.example.other.example/", "callback_host_not_allowed"),
        ("https://lims.example@third.example/", "invalid_callback_url"),
        ("ftp://lims.example/", "invalid_callback_url"),
        ("lims.example", "invalid_callback_url"),
        ("http://lims.example:99999/", "invalid_callback_url"),
        ("http://lims.example/\0", "invalid_callback_url"),
    ],
)
def test_the_allow_list_matches_whole_hosts_and_ports(url, refusal):
    hosts = Settings(callback_hosts="Lims.example, other.example:443").callback_hosts
    if refusal is None:
        assert allowed_url(url, hosts).host.endswith(".example")
    else:
        with pytest.raises(InputError) as caught:
            allowed_url(url, hosts)
        assert caught.value.code == refusal


def test_no_host_is_allowed_by_default():
    assert Settings.model_construct().callback_hosts == []
