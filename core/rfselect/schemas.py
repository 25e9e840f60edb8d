"""What Pydantic cannot infer of a schema, such as types that are known once the registry is loaded."""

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


def described(meaning: str) -> Any:
    """For a field that a TypedDict's subclasses inherit. Pydantic would not pass its docstring on to them."""
    return Field(description=meaning)


def fail_fast(core_schema: Any) -> None:
    """Make each list and dictionary stop at its first bad item. A million errors would take a gigabyte."""
    if isinstance(core_schema, dict):
        if core_schema.get("type") in ("list", "dict"):
            core_schema["fail_fast"] = True
        inner = [part for key, part in core_schema.items() if key not in ("default", "metadata")]
    else:
        inner = list(core_schema) if isinstance(core_schema, list | tuple) else []
    for part in inner:
        fail_fast(part)
