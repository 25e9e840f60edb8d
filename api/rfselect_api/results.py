"""What a finished job found."""

from collections.abc import Callable
from dataclasses import dataclass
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
from rfselect_api.downloads import csv_attachment, csv_bytes, file_route, json_answer
from rfselect_api.helpers import BRIEF, Answer, Arguments, Lane
from rfselect_api.problems import documented
from rfselect_api.queries import Page, Parameters, RowPaging
from rfselect_api.visits import Visit
from rfselect_store import results
from rfselect_store.database import connect
from rfselect_store.errors import NotFound
from rfselect_store.settings import Settings

router = keyed_router("results")
router.responses |= documented(409)

_ANY_DOCUMENT = one_of((kind.document for kind in job_kinds().values()), "kind")


@dataclass(frozen=True)
class _Stored:
    """The result of the caller's job `job_id`. Any other job is a 404 or a 409."""

    job_id: str
    service: Service
    visit: Visit

    async def in_helper(
        self, lane: Lane, function: Callable[[bytes, *Arguments], Answer], *args: *Arguments
    ) -> Answer:
        """Call `function` on what `Result.from_bytes` reads. Only the helper loads that."""
        address = self.service.settings, self.visit.project, self.job_id
        return await self.visit.in_helper(lane, _on_content, *address, function, args)


def _on_content(
    settings: Settings, project: str, job_id: str, function: Callable[..., Answer], args: tuple[object, ...]
) -> Answer:
    return function(connect(settings).read(results.content, project, job_id), *args)


StoredResult = Annotated[_Stored, Depends()]


class Variable(BaseModel):
    """One predictor. The method's own columns follow these, and what does not apply is null."""

    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)

    name: str
    """As in the dataset."""
    importance: float | None = None
    """In the units of the job's `importance`."""
    rank: int | None = None
    """1 is the most important."""
    selected: bool | None = None
    """Whether the method selected it."""
    decision: Literal["confirmed", "tentative", "rejected", "excluded"] | None = None
    """`excluded` means that it took no part in the analysis."""
    p_value: float | None = None
    """Not adjusted for multiple testing."""
    q_value: float | None = None
    """The p-value, adjusted for multiple testing."""


class VariablePage(Page[Variable]):
    pass


class TableView(Parameters):
    selected: bool | None = None
    """Only the selected variables, or only the others."""
    sort: Literal["input", "rank"] = "input"
    """The dataset's order, or the most important first."""


class TablePaging(TableView, RowPaging):
    pass


@router.get("/v1/jobs/{job_id}/result", response_model=_ANY_DOCUMENT)
async def get_result(job_id: str, service: Service, caller: Caller) -> Response:
    """The selected variables, and what is needed to repeat the run."""
    document = await service.read(results.document, caller.project, job_id)
    return json_answer(document)


@router.get("/v1/jobs/{job_id}/variables", response_model=VariablePage)
async def list_variables(query: Annotated[TablePaging, Query()], stored: StoredResult) -> Response:
    """The table of variables, in pages."""
    return json_answer(await stored.in_helper(BRIEF, _page, query))


@router.get("/v1/jobs/{job_id}/variables.csv", **file_route("text/csv"))
async def download_variables(query: Annotated[TableView, Query()], stored: StoredResult) -> Response:
    """The whole table. A name that a spreadsheet would run as a formula comes behind an apostrophe."""
    return csv_attachment("variables.csv", await stored.in_helper(BRIEF, _csv, query))


@router.get("/v1/jobs/{job_id}/scores.csv", **file_route("text/csv"))
async def download_scores(stored: StoredResult) -> Response:
    """The scores of a tuning or a study, a row per setting."""
    return csv_attachment("scores.csv", await stored.in_helper(BRIEF, _scores))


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
