"""Checking and queueing a job. A body may be megabytes of JSON, so all of this runs in a helper process."""

from pydantic import Field

from rfselect_api.bodies import Labels, ShortText, parse_object, validated
from rfselect_store import datasets, jobs, panels
from rfselect_store.addresses import allowed_url
from rfselect_store.database import connect
from rfselect_store.jobs import CheckedJob
from rfselect_store.models import Job, Json, Key
from rfselect_store.planning import check_stored
from rfselect_store.settings import Settings


class Envelope(Labels):
    """The fields of a submission that are no part of the analysis."""

    dataset_id: ShortText | None = None
    """Needed by every job but a study that makes its own data."""
    callback_url: str | None = Field(None, max_length=2000)
    """Where to send a signed message when the job ends. The operator must have allowed its host."""


def submit(
    settings: Settings, caller: Key, idempotency_key: str | None, body: bytes
) -> tuple[Job, str, bool]:
    """As `jobs.submit`, from a request's body."""
    database, fields = connect(settings), parse_object(body)
    envelope, spec = _split(fields)
    origin = envelope.origin(caller, idempotency_key, fields)
    if idempotency_key and (earlier := database.read(jobs.replay, origin)):
        return *earlier, False
    checked, model = _check(settings, caller.project, envelope, spec)
    addresses = envelope.dataset_id, envelope.callback_url
    return database.write(jobs.submit, origin, caller.id, *addresses, spec, checked, settings, model)


def check(settings: Settings, project: str, body: bytes) -> str:
    """A `CheckedJob`, as JSON."""
    return _check(settings, project, *_split(parse_object(body)))[0].model_dump_json()


def _split(fields: Json) -> tuple[Envelope, Json]:
    envelope = {name: fields[name] for name in Envelope.model_fields if name in fields}
    return validated(Envelope, envelope), {name: fields[name] for name in fields if name not in envelope}


def _check(
    settings: Settings, project: str, envelope: Envelope, spec: Json
) -> tuple[CheckedJob, bytes | None]:
    """With the model that a prediction is to use."""
    if envelope.callback_url is not None:
        allowed_url(envelope.callback_url, settings.callback_hosts)
    if envelope.dataset_id is not None:
        connect(settings).read(datasets.get_ready, project, envelope.dataset_id)
    model = panels.model_for(settings, project, spec)
    return check_stored(settings, envelope.dataset_id, spec, model), model
