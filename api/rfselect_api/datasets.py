"""/v1/datasets"""

from contextlib import ExitStack
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import Query, Request, Response
from pydantic import Field

from rfselect.data.description import Description
from rfselect_api import openapi, uploads
from rfselect_api.bodies import Body, IdempotencyKey, ShortText, parse_object, validated
from rfselect_api.context import Caller, Context, Service, keyed_router
from rfselect_api.downloads import json_answer
from rfselect_api.helpers import LISTING
from rfselect_api.ingestion import ingest
from rfselect_api.problems import documented
from rfselect_api.queries import Page, Parameters, RecordPaging, Wait, next_cursor
from rfselect_api.records import Record, mark_created, record_fields
from rfselect_api.visits import Visit
from rfselect_store import datasets, jobs, projects
from rfselect_store.database import connect
from rfselect_store.models import DatasetRecord, Key
from rfselect_store.settings import Settings

router = keyed_router("datasets")


class UnreadDataset(Record):
    status: Literal["reading", "failed"]
    """`reading` becomes `ready` or `failed`."""
    name: str | None
    """As given, or the file's."""


class ReadyDataset(Description, Record):
    status: Literal["ready"]
    """Jobs can use it."""
    name: str | None
    """As given, or the file's."""
    sha256: str
    """Of the table's content, whichever file format held it."""
    stored_bytes: int
    """What it counts towards the project's storage limit."""
    n_jobs: int
    """How many jobs refer to it."""


Dataset = Annotated[ReadyDataset | UnreadDataset, Field(discriminator="status")]


class DatasetPage(Page[Dataset]):
    pass


class DatasetFilter(RecordPaging):
    reference: ShortText | None = None
    """Only datasets with this reference."""
    search: ShortText = ""
    """Only datasets whose name or reference contains this, in any letter case."""


class Deletion(Parameters):
    cascade: bool = False
    """Cancel and delete the jobs that refer to it, too."""


_CREATED: dict[int | str, dict[str, Any]] = {
    202: {"model": Dataset, "description": "Still being read. Wait for it at `Location`."},
    **documented(400, 408, 409, 415),
}


def _view(record: DatasetRecord) -> Dataset:
    model = ReadyDataset if record.status == "ready" else UnreadDataset
    return model.model_validate(record_fields(record) | (record.description or {}))


async def _create(
    request: Request,
    response: Response,
    service: Context,
    caller: Key,
    idempotency_key: str | None,
    base: DatasetRecord | None,
) -> Dataset:
    settings = service.settings
    if idempotency_key is None:  # a replay needs no room
        await service.write(projects.require_room, caller.project, settings.max_project_bytes)
    with ExitStack() as files:
        folder = files.enter_context(uploads.upload_folder(settings))
        upload = await uploads.receive(
            request, settings, folder, ["samples"] if base else ["file", "samples"]
        )
        unread = service.allowances[caller.project].unread_uploads
        await unread.acquire()
        files.callback(unread.release)
        identity = await to_thread.run_sync(upload.identity) if idempotency_key else None
        origin = upload.labels.origin(caller, idempotency_key, [base and base.id, identity])
        at_once = "respond-async" in request.headers.get("prefer", "").lower()
        record, is_new = await ingest(service, origin, upload, base, files, at_once)
    mark_created(response, f"/v1/datasets/{record.id}", is_new)
    response.status_code = 201 if record.status == "ready" else 202
    return _view(record)


@router.post("/v1/datasets", status_code=201, responses=_CREATED, openapi_extra=openapi.UPLOAD)
async def upload_dataset(
    request: Request, response: Response, service: Service, caller: Caller, key: IdempotencyKey = None
) -> Dataset:
    """Store a table, and say what was understood of it.

    A JSON body takes its reading options in the query. With the header `Prefer: respond-async`, the answer is
    a 202 as soon as the file has arrived.
    """
    return await _create(request, response, service, caller, key, None)


@router.post(
    "/v1/datasets/{dataset_id}/samples", status_code=201, responses=_CREATED, openapi_extra=openapi.SHEET
)
async def attach_sample_sheet(
    dataset_id: str,
    request: Request,
    response: Response,
    service: Service,
    caller: Caller,
    key: IdempotencyKey = None,
) -> Dataset:
    """Make a new dataset from this one's matrix and another sample sheet. Datasets never change."""
    base = await service.read(datasets.get_ready, caller.project, dataset_id)
    return await _create(request, response, service, caller, key, base)


@router.get("/v1/datasets", response_model=DatasetPage)
async def list_datasets(query: Annotated[DatasetFilter, Query()], service: Service, visit: Visit) -> Response:
    """The project's datasets, newest first."""
    return json_answer(await visit.in_helper(LISTING, _page, service.settings, visit.project, query))


def _page(settings: Settings, project: str, query: DatasetFilter) -> str:
    found, last = connect(settings).read(
        datasets.listing, project, query.reference, query.search, query.window
    )
    return DatasetPage(items=list(map(_view, found)), next_cursor=next_cursor(last)).model_dump_json()


@router.get("/v1/datasets/{dataset_id}")
async def get_dataset(
    dataset_id: str, query: Annotated[Wait, Query()], service: Service, visit: Visit
) -> Dataset:
    """A dataset as it is now or, with `wait`, as soon as it has been read."""
    record = await service.read(datasets.get_counted, visit.project, dataset_id)
    if query.wait and record.status == "reading":
        await visit.unless_gone(service.watcher.wait(dataset_id, query.wait))
        record = await service.read(datasets.get_counted, visit.project, dataset_id)
    return _view(record)


@router.patch("/v1/datasets/{dataset_id}", responses=documented(400, 408, 409), openapi_extra=openapi.NAMING)
async def rename_dataset(dataset_id: str, body: Body, service: Service, caller: Caller) -> Dataset:
    """Give it another name. Its content never changes."""
    naming = await to_thread.run_sync(lambda: validated(uploads.Naming, parse_object(body)))
    return _view(await service.write(datasets.rename, caller.project, dataset_id, naming.name))


@router.delete("/v1/datasets/{dataset_id}", status_code=204, responses=documented(409))
async def delete_dataset(
    dataset_id: str, query: Annotated[Deletion, Query()], service: Service, caller: Caller
) -> None:
    """Remove a dataset that no job refers to or, with `cascade`, its jobs too."""
    await service.delete(jobs.remove_dataset, caller.project, dataset_id, query.cascade)
