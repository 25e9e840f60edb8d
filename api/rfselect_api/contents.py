"""What a dataset holds: its columns, their levels, and a corner of its table."""

import math
from functools import lru_cache
from typing import Annotated

import numpy as np
from fastapi import Query, Response
from pydantic import BaseModel

from rfselect.data.dataset import Column
from rfselect.data.description import ColumnSummary, ColumnType, Role
from rfselect.data.labels import as_label
from rfselect_api.context import Service, keyed_router
from rfselect_api.downloads import json_answer
from rfselect_api.helpers import BRIEF, SEARCHING
from rfselect_api.names import NameIndex
from rfselect_api.problems import documented
from rfselect_api.queries import Page, Parameters, RowPaging
from rfselect_api.visits import Visit
from rfselect_store import datasets, matrices
from rfselect_store.database import Database, connect
from rfselect_store.settings import Settings

router = keyed_router("datasets")
router.responses |= documented(409)

_CORNER_SAMPLES, _CORNER_ANNOTATIONS, _CORNER_VARIABLES = 5, 3, 5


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


class LevelPaging(RowPaging):
    column: str
    """The column's name."""


class Level(BaseModel, use_attribute_docstrings=True):
    name: str
    """As `classes` and `where` name it."""
    samples: int
    """How many have it."""


class LevelPage(Page[Level]):
    pass


class CornerColumn(BaseModel, use_attribute_docstrings=True):
    name: str
    """The name that a job uses for it."""
    role: Role
    """Whether it is a variable or an annotation."""
    cells: list[str | None]
    """One for each of `samples`, and null where it is missing."""


class Corner(BaseModel, use_attribute_docstrings=True):
    """The start of the table as it was read, with samples in rows."""

    samples: list[str]
    """The first few ids, or row numbers where the data have none."""
    columns: list[CornerColumn]
    """The first few annotations and variables."""


@router.get("/v1/datasets/{dataset_id}/columns", response_model=ColumnPage)
async def list_columns(
    dataset_id: str, query: Annotated[RowPaging, Query()], service: Service, visit: Visit
) -> Response:
    """The annotations, then the variables in the file's order."""
    await service.read(datasets.get_ready, visit.project, dataset_id)
    return json_answer(await visit.in_helper(SEARCHING, _columns, service.settings, dataset_id, query))


@router.get("/v1/datasets/{dataset_id}/levels", response_model=LevelPage)
async def list_levels(
    dataset_id: str, query: Annotated[LevelPaging, Query()], service: Service, visit: Visit
) -> Response:
    """The different values of one column, with their numbers of samples."""
    await service.read(datasets.get_ready, visit.project, dataset_id)
    return json_answer(await visit.in_helper(BRIEF, _levels, service.settings, dataset_id, query))


@router.get("/v1/datasets/{dataset_id}/corner")
async def get_corner(
    dataset_id: str, _: Annotated[Parameters, Query()], service: Service, visit: Visit
) -> Corner:
    """A few cells, to check that the file was read the right way round."""
    await service.read(datasets.get_ready, visit.project, dataset_id)
    return await visit.in_helper(BRIEF, _corner, service.settings, dataset_id)


@lru_cache(maxsize=2)
def _indexed_columns(database: Database, dataset_id: str) -> tuple[list[ColumnSummary], NameIndex]:
    columns = matrices.columns(database, dataset_id)
    return columns, NameIndex([column.name for column in columns])


def _columns(settings: Settings, dataset_id: str, query: RowPaging) -> str:
    columns, index = _indexed_columns(connect(settings), dataset_id)
    rows, cursor = query.page(index.find(query.search))
    items = [ColumnDescription(**columns[row]._asdict()) for row in rows]
    return ColumnPage(items=items, next_cursor=cursor).model_dump_json()


def _levels(settings: Settings, dataset_id: str, query: LevelPaging) -> str:
    codes, names = matrices.whole_if_small(settings, dataset_id).column(query.column).as_levels()
    sizes = np.bincount(codes[codes >= 0])
    rows, cursor = query.page(NameIndex(names).find(query.search))
    items = [Level(name=names[row], samples=int(sizes[row])) for row in rows]
    return LevelPage(items=items, next_cursor=cursor).model_dump_json()


def _corner(settings: Settings, dataset_id: str) -> Corner:
    dataset = matrices.whole_if_small(settings, dataset_id)
    shown: dict[Role, list[str]] = {
        "annotation": list(dataset.annotations)[:_CORNER_ANNOTATIONS],
        "variable": list(dataset.names[:_CORNER_VARIABLES]),
    }
    columns = [
        CornerColumn(name=name, role=role, cells=_first_cells(dataset.column(name)))
        for role, names in shown.items()
        for name in names
    ]
    return Corner(samples=list(dataset.sample_labels[:_CORNER_SAMPLES]), columns=columns)


def _first_cells(column: Column) -> list[str | None]:
    return [
        None if math.isnan(value) else column.levels[int(value)] if column.levels else as_label(value)
        for value in column.values[:_CORNER_SAMPLES].tolist()
    ]
