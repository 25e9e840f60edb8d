"""JSON schemas for fields whose types are known only once the registry is loaded."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Any

from pydantic import Field, GetJsonSchemaHandler, TypeAdapter
from pydantic.json_schema import JsonSchemaValue


@dataclass(frozen=True)
class ShownAs:
    """An annotation that gives a field the JSON schema of another type, made when it is asked for."""

    make_type: Callable[[], Any]

    def __get_pydantic_json_schema__(self, _: object, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return handler(TypeAdapter(self.make_type()).core_schema)


def any_of(types: Iterable[Any]) -> Any:
    return reduce(operator.or_, types)


def one_of(models: Iterable[Any], told_apart_by: str) -> Any:
    return Annotated[any_of(models), Field(discriminator=told_apart_by)]
