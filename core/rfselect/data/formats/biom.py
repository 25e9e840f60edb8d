"""BIOM 1, which is JSON. BIOM 2 is read with the other HDF5 formats."""

import re
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, JsonValue, ValidationError

from rfselect.data.cells.categories import metadata_column
from rfselect.data.context import Context, library_failures
from rfselect.data.labels import as_cell
from rfselect.data.matrices.dense import Dense
from rfselect.data.matrices.sparse import Sparse
from rfselect.data.table.grid import check_size
from rfselect.data.table.matrix import NamedMatrix
from rfselect.errors import InputError


class _Entry(BaseModel, coerce_numbers_to_str=True):
    id: str
    metadata: dict[str, JsonValue] | None = None


class _Biom(BaseModel):
    matrix_type: Literal["sparse", "dense"]
    rows: Annotated[list[_Entry], Field(fail_fast=True)]
    columns: Annotated[list[_Entry], Field(fail_fast=True)]
    data: Annotated[list[Annotated[list[float], Field(fail_fast=True)]], Field(fail_fast=True)]


def is_biom(content: bytes) -> bool:
    return bool(re.search(rb'"matrix_type"\s*:\s*"(sparse|dense)"', content))


def read_biom(content: bytes, context: Context) -> NamedMatrix:
    from scipy import sparse

    context.notes.format, context.notes.orientation = "biom", "samples_in_columns"
    try:
        biom = _Biom.model_validate_json(content)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        path = ".".join(str(step)[:60] for step in first["loc"][:3])
        raise InputError(
            f"{path or 'BIOM'}: {first['msg']}. Write the BIOM file again.", "damaged_file"
        ) from None
    shape = len(biom.columns), len(biom.rows)
    check_size(*shape, context, 0)  # The limit on JSON bounds its bytes.
    with library_failures("BIOM"):
        data = np.array(biom.data).reshape(len(biom.data), shape[0] if biom.matrix_type == "dense" else 3)
        if biom.matrix_type == "sparse":
            places = data[:, 1].astype(int), data[:, 0].astype(int)
            values: Sparse | Dense = Sparse.of(sparse.csc_array((data[:, 2], places), shape))
        else:
            values = Dense(data.reshape(shape[::-1]).T)
    fields = [sample.metadata or {} for sample in biom.columns]
    names = dict.fromkeys(name for own in fields for name in own)
    context.limits.check("max_annotations", len(names), "annotations")
    metadata = {
        name: metadata_column(name, [as_cell(own.get(name)) for own in fields], context) for name in names
    }
    return NamedMatrix(
        values, [row.id for row in biom.rows], [sample.id for sample in biom.columns], metadata
    )
