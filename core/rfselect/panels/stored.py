"""The types of which a model's file is made: dataclasses and arrays, which pydantic reads from JSON."""

from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, GetPydanticSchema
from pydantic_core import core_schema

from rfselect.arrays import Floats, Ints

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)


def _as_list(item: core_schema.CoreSchema, kind: type[np.generic]) -> Any:
    schema = core_schema.no_info_after_validator_function(
        lambda items: np.array(items, kind),
        core_schema.list_schema(item, fail_fast=True),
        serialization=core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist),
    )
    return GetPydanticSchema(lambda *_: schema)


Numbers = Annotated[Floats, _as_list(core_schema.float_schema(allow_inf_nan=False), np.float64)]
Positions = Annotated[Ints, _as_list(core_schema.int_schema(ge=0, lt=2**31), np.int64)]


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)
