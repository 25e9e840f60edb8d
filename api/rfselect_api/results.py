"""What a finished job found."""

from typing import Annotated, Literal

import numpy as np
from fastapi import Depends, Query, Response
from pydantic import BaseModel, ConfigDict
from pydantic_core import to_json

from rfselect.arrays import Arrays
from rfselect.registry import job_kinds
from rfselect.report.kinds import report_of
from rfselect.result import WHOLE_NUMBER_COLUMNS, Result
from rfselect.schemas import one_of
from rfselect_api.context import Caller, Service, keyed_router
from rfselect_api.downloads import csv_attachment, csv_bytes, file_route
from rfselect_api.helpers import in_helper
from rfselect_api.problems import documented
from rfselect_api.queries import Page, Parameters, RowPaging
from rfselect_store import results
from rfselect_store.errors import NotFound

router = keyed_router("results")
router.responses |= documented(409)

_ANY_DOCUMENT = one_of((kind.document for kind in job_kinds().values()), "kind")


async def _stored_result(job_id: str, service: Service, caller: Caller) -> bytes:
    return await service.read(results.content, caller.project, job_id)


StoredResult = Annotated[bytes, Depends(_stored_result)]
"""The result of the caller's job `job_id`, for `Result.from_bytes`. Any other job is a 404 or a 409."""


class Variable(BaseModel):
    """One predictor. The method's own columns follow these, and what does not apply is null."""

    model_config = ConfigDict(extra="allow")

    name: str
    importance: float | None = None
    rank: int | None = None
    selected: bool | None = None
    decision: Literal["confirmed", "tentative", "rejected", "excluded"] | None = None
    p_value: float | None = None
    q_value: float | None = None


class TableView(Parameters):
    selected: bool | None = None
    sort: Literal["input", "rank"] = "input"


class TablePaging(TableView, RowPaging):
    pass


@router.get("/v1/jobs/{job_id}/result", response_model=_ANY_DOCUMENT)
async def get_result(job_id: str, service: Service, caller: Caller) -> Response:
    """The selected variables, and what is needed to repeat the run."""
    document = await service.read(results.document, caller.project, job_id)
    return Response(document, media_type="application/json")


@router.get("/v1/jobs/{job_id}/variables", response_model=Page[Variable])
async def list_variables(query: Annotated[TablePaging, Query()], stored: StoredResult) -> Response:
    return Response(await in_helper(_page, stored, query), media_type="application/json")


@router.get("/v1/jobs/{job_id}/variables.csv", **file_route("text/csv"))
async def download_variables(query: Annotated[TableView, Query()], stored: StoredResult) -> Response:
    """The whole table. A name that a spreadsheet would run as a formula comes behind an apostrophe."""
    return csv_attachment("variables.csv", await in_helper(_csv, stored, query))


@router.get("/v1/jobs/{job_id}/scores.csv", **file_route("text/csv"))
async def download_scores(stored: StoredResult) -> Response:
    """The scores of a tuning or a study, a row per setting."""
    return csv_attachment("scores.csv", await in_helper(_scores, stored))


def _table(stored: bytes, view: TableView) -> Arrays:
    table = Result.from_bytes(stored).table
    if not table:
        return table
    rows = np.argsort(table["rank"], kind="stable") if view.sort == "rank" else np.arange(len(table["name"]))
    if view.selected is not None:
        rows = rows[table["selected"][rows] == view.selected]
    return {name: column[rows] for name, column in table.items()}


def _csv(stored: bytes, view: TableView) -> bytes:
    return csv_bytes(_table(stored, view))


def _page(stored: bytes, query: TablePaging) -> bytes:
    table = _table(stored, query)
    found = [row for row, name in enumerate(table.get("name", ())) if query.matches(name)]
    columns = {name: column[found[query.rows]].tolist() for name, column in table.items()}
    for name in WHOLE_NUMBER_COLUMNS & set(columns):
        columns[name] = [int(value) if value == value else None for value in columns[name]]
    items = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return to_json({"items": items, "next_cursor": query.next_cursor(len(found))}, inf_nan_mode="null")


def _scores(stored: bytes) -> bytes:
    result = Result.from_bytes(stored)
    tables = report_of(result).csv_tables()
    if "scores" not in tables:
        raise NotFound(f"A {result.kind} job has no scores. Its table is variables.csv.", "no_scores")
    return csv_bytes(tables["scores"])
