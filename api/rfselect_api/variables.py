"""A result's table of variables: filtered, sorted and searched."""

from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from fastapi import Query, Response
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from rfselect.arrays import Arrays, Ints
from rfselect.errors import listing
from rfselect.result import WHOLE_NUMBER_COLUMNS, Result
from rfselect_api.context import Service, keyed_router
from rfselect_api.downloads import csv_attachment, csv_bytes, file_route, json_answer
from rfselect_api.helpers import BRIEF
from rfselect_api.names import NameIndex
from rfselect_api.problems import documented, invalid_request
from rfselect_api.queries import Page, Parameters, RowPaging
from rfselect_api.visits import Visit
from rfselect_store import results
from rfselect_store.database import Database, connect
from rfselect_store.settings import Settings

router = keyed_router("results")
router.responses |= documented(409)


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


class TableView(Parameters, frozen=True):
    selected: bool | None = None
    """Only the selected variables, or only the others."""
    direction: Literal["up", "down"] | None = None
    """Only variables with this direction."""
    max_q: float | None = Field(None, ge=0, le=1)
    """Only variables whose q-value is at most this."""
    sort: str = "input"
    """`input` for the dataset's order, or a column: `rank`, say, or `-effect` for the largest first."""


class TablePaging(TableView, RowPaging, frozen=True):
    pass


@router.get("/v1/jobs/{job_id}/variables", response_model=VariablePage)
async def list_variables(
    job_id: str, query: Annotated[TablePaging, Query()], service: Service, visit: Visit
) -> Response:
    """The table of variables, in pages."""
    return json_answer(await visit.in_helper(BRIEF, _page, service.settings, visit.project, job_id, query))


@router.get("/v1/jobs/{job_id}/variables.csv", **file_route("text/csv"))
async def download_variables(
    job_id: str, query: Annotated[TableView, Query()], service: Service, visit: Visit
) -> Response:
    """The whole table. A name that a spreadsheet would run as a formula comes behind an apostrophe."""
    content = await visit.in_helper(BRIEF, _csv, service.settings, visit.project, job_id, query)
    return csv_attachment("variables.csv", content)


class _Table:
    """It keeps its latest views, so that the next page or letter typed costs the same however long it is."""

    def __init__(self, columns: Arrays) -> None:
        self.columns = columns
        self.rows = lru_cache(maxsize=4)(self._rows)

    def _rows(self, view: TableView) -> tuple[Ints, NameIndex]:
        if not self.columns:
            return np.zeros(0, np.int64), NameIndex([])
        rows = self._order(view.sort)
        if view.selected is not None:
            rows = rows[self._column("selected")[rows] == view.selected]
        if view.direction is not None:
            rows = rows[self._column("direction")[rows] == view.direction]
        if view.max_q is not None:
            rows = rows[self._column("q_value")[rows] <= view.max_q]
        return rows, NameIndex(self.columns["name"][rows].tolist())

    def _order(self, sort: str) -> Ints:
        """Nulls come last either way, and ties go by rank."""
        if sort == "input":
            return np.arange(len(self.columns["name"]))
        values = self._column(sort.removeprefix("-"))
        if values.dtype == object:
            texts = values.tolist()
            places = {text: at for at, text in enumerate(sorted(set(texts) - {None}, key=_alphabetical))}
            values = np.array([places.get(text, np.nan) for text in texts])
        return np.lexsort([self.columns["rank"], values * (-1.0 if sort.startswith("-") else 1.0)])

    def _column(self, name: str) -> np.ndarray:
        if name not in self.columns:
            detail = f"This table has no column {listing([name])}. It has {listing(list(self.columns), 40)}."
            raise invalid_request(detail)
        return self.columns[name]


def _alphabetical(text: str) -> tuple[str, str]:
    return text.casefold(), text


@lru_cache(maxsize=2)
def _loaded(database: Database, project: str, job_id: str) -> _Table:
    return _Table(Result.from_bytes(database.read(results.content, project, job_id)).table)


def _table(settings: Settings, project: str, job_id: str) -> _Table:
    database = connect(settings)
    database.read(results.require, project, job_id)  # It may have been deleted since it was loaded.
    return _loaded(database, project, job_id)


def _csv(settings: Settings, project: str, job_id: str, view: TableView) -> bytes:
    table = _table(settings, project, job_id)
    rows, _ = table.rows(view)
    return csv_bytes({name: column[rows] for name, column in table.columns.items()})


def _page(settings: Settings, project: str, job_id: str, query: TablePaging) -> bytes:
    table = _table(settings, project, job_id)
    rows, index = table.rows(TableView(**query.model_dump(include=set(TableView.model_fields))))
    found, cursor = query.page(index.find(query.search))
    columns = {name: column[rows[found]].tolist() for name, column in table.columns.items()}
    for name in WHOLE_NUMBER_COLUMNS & set(columns):
        columns[name] = [int(value) if value == value else None for value in columns[name]]
    items = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return to_json({"items": items, "next_cursor": cursor}, inf_nan_mode="null")
