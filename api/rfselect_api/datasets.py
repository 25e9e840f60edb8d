"""/v1/datasets"""

from contextlib import ExitStack
from typing import Annotated, Any, Literal

from anyio import CapacityLimiter, to_thread
from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from rfselect.data.description import ColumnType, Description, Role
from rfselect_api import openapi, uploads
from rfselect_api.bodies import IdempotencyKey, ShortText
from rfselect_api.context import Caller, Context, Service, keyed_router
from rfselect_api.helpers import in_helper
from rfselect_api.ingestion import ingest
from rfselect_api.problems import documented
from rfselect_api.queries import Page, Parameters, RecordPaging, RowPaging, Wait, record_page
from rfselect_api.records import Record, mark_created, record_fields
from rfselect_store import datasets, jobs, matrices, projects
from rfselect_store.database import connect
from rfselect_store.models import DatasetRecord, Key
from rfselect_store.settings import Settings

router = keyed_router("datasets")

# There may be a million columns, so searches run one at a time and delay no submission.
_COLUMN_LISTERS = CapacityLimiter(1)


class UnreadDataset(Record):
    status: Literal["reading", "failed"]
    name: str | None


class ReadyDataset(Description, Record):
    status: Literal["ready"]
    name: str | None
    sha256: str
    """Of the table's content, whichever file format held it."""
    stored_bytes: int


Dataset = Annotated[ReadyDataset | UnreadDataset, Field(discriminator="status")]


class Column(BaseModel, use_attribute_docstrings=True):
    name: str
    role: Role
    type: ColumnType
    missing: int
    levels: list[str] | None
    """The first 20 of a text column."""


class DatasetFilter(RecordPaging):
    reference: ShortText | None = None


class Deletion(Parameters):
    cascade: bool = False
    """Cancel and delete the jobs that refer to it, too."""


_CREATED: dict[int | str, dict[str, Any]] = {
    202: {"model": Dataset, "description": "Still being read. Wait for it at `Location`."},
    **documented(400, 409, 415),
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


@router.get("/v1/datasets")
async def list_datasets(
    query: Annotated[DatasetFilter, Query()], service: Service, caller: Caller
) -> Page[Dataset]:
    """The project's datasets, newest first."""
    return record_page(
        await service.read(datasets.listing, caller.project, query.reference, query.window), _view
    )


@router.get("/v1/datasets/{dataset_id}")
async def get_dataset(
    dataset_id: str, query: Annotated[Wait, Query()], service: Service, caller: Caller
) -> Dataset:
    record = await service.read(datasets.get, caller.project, dataset_id)
    if query.wait and record.status == "reading":
        await service.watcher.wait(dataset_id, query.wait)
        record = await service.read(datasets.get, caller.project, dataset_id)
    return _view(record)


@router.get("/v1/datasets/{dataset_id}/columns", response_model=Page[Column], responses=documented(409))
async def list_columns(
    dataset_id: str, query: Annotated[RowPaging, Query()], service: Service, caller: Caller
) -> Response:
    """The annotations, then the variables in the file's order."""
    await service.read(datasets.get_ready, caller.project, dataset_id)
    return Response(
        await in_helper(_columns, service.settings, dataset_id, query, limiter=_COLUMN_LISTERS),
        media_type="application/json",
    )


def _columns(settings: Settings, dataset_id: str, query: RowPaging) -> str:
    found = [
        column for column in matrices.columns(connect(settings), dataset_id) if query.matches(column.name)
    ]
    items = [Column(**column._asdict()) for column in found[query.rows]]
    return Page(items=items, next_cursor=query.next_cursor(len(found))).model_dump_json()


@router.delete("/v1/datasets/{dataset_id}", status_code=204, responses=documented(409))
async def delete_dataset(
    dataset_id: str, query: Annotated[Deletion, Query()], service: Service, caller: Caller
) -> None:
    await service.write(jobs.remove_dataset, caller.project, dataset_id, query.cascade)
    await service.erase_deleted()
