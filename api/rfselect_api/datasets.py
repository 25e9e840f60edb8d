"""/v1/datasets"""

from contextlib import ExitStack
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from rfselect.data.description import ColumnType, Description, Role
from rfselect_api import openapi, uploads
from rfselect_api.bodies import IdempotencyKey, ShortText
from rfselect_api.context import Caller, Context, Service, keyed_router
from rfselect_api.downloads import json_answer
from rfselect_api.helpers import LISTING, SEARCHING
from rfselect_api.ingestion import ingest
from rfselect_api.problems import documented
from rfselect_api.queries import Page, Parameters, RecordPaging, RowPaging, Wait, next_cursor
from rfselect_api.records import Record, mark_created, record_fields
from rfselect_api.visits import Visit
from rfselect_store import datasets, jobs, matrices, projects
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


Dataset = Annotated[ReadyDataset | UnreadDataset, Field(discriminator="status")]


class DatasetPage(Page[Dataset]):
    pass


class ColumnDescription(BaseModel, use_attribute_docstrings=True):
    name: str
    """The name that a job uses for it."""
    role: Role
    """A variable is a predictor. An annotation is one only if a job includes it."""
    type: ColumnType
    """What its cells hold."""
    missing: int
    """How many samples have no value."""
    levels: list[str] | None
    """The first 20 of a text column."""


class ColumnPage(Page[ColumnDescription]):
    pass


class DatasetFilter(RecordPaging):
    reference: ShortText | None = None
    """Only datasets with this reference."""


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
    found, last = connect(settings).read(datasets.listing, project, query.reference, query.window)
    return DatasetPage(items=list(map(_view, found)), next_cursor=next_cursor(last)).model_dump_json()


@router.get("/v1/datasets/{dataset_id}")
async def get_dataset(
    dataset_id: str, query: Annotated[Wait, Query()], service: Service, visit: Visit
) -> Dataset:
    """A dataset as it is now or, with `wait`, as soon as it has been read."""
    record = await service.read(datasets.get, visit.project, dataset_id)
    if query.wait and record.status == "reading":
        await visit.unless_gone(service.watcher.wait(dataset_id, query.wait))
        record = await service.read(datasets.get, visit.project, dataset_id)
    return _view(record)


@router.get("/v1/datasets/{dataset_id}/columns", response_model=ColumnPage, responses=documented(409))
async def list_columns(
    dataset_id: str, query: Annotated[RowPaging, Query()], service: Service, visit: Visit
) -> Response:
    """The annotations, then the variables in the file's order."""
    await service.read(datasets.get_ready, visit.project, dataset_id)
    return json_answer(await visit.in_helper(SEARCHING, _columns, service.settings, dataset_id, query))


def _columns(settings: Settings, dataset_id: str, query: RowPaging) -> str:
    found = [
        column for column in matrices.columns(connect(settings), dataset_id) if query.matches(column.name)
    ]
    items = [ColumnDescription(**column._asdict()) for column in found[query.rows]]
    return ColumnPage(items=items, next_cursor=query.next_cursor(len(found))).model_dump_json()


@router.delete("/v1/datasets/{dataset_id}", status_code=204, responses=documented(409))
async def delete_dataset(
    dataset_id: str, query: Annotated[Deletion, Query()], service: Service, caller: Caller
) -> None:
    """Remove a dataset that no job refers to or, with `cascade`, its jobs too."""
    await service.delete(jobs.remove_dataset, caller.project, dataset_id, query.cascade)
