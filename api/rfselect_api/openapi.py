"""What FastAPI cannot infer of the OpenAPI document, such as bodies that routes read for themselves."""

from typing import Any

from pydantic import BaseModel, Field, create_model
from pydantic.json_schema import models_json_schema

from rfselect.data.json_table import JsonTable
from rfselect.data.options import ReadOptions
from rfselect_api.problems import ProblemDetails
from rfselect_api.submissions import Envelope
from rfselect_api.uploads import DatasetLabels, Naming
from rfselect_store.keys import KeyRequest
from rfselect_store.models import Json
from rfselect_store.planning import DEFAULT_KIND, MODELS

_FILE: Json = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}
_PATH_PARAMETERS = {
    "dataset_id": "The dataset's `id`.",
    "job_id": "The job's `id`.",
    "key_id": "The key's `id`, which is not the key itself.",
    "name": "The plot's `name`.",
    "format": "The image's format.",
}
_EXAMPLE_DATASET = "the id from POST /v1/datasets"


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _body(content: Json) -> Json:
    return {"requestBody": {"required": True, "content": content}}


def _form(**files: str) -> Json:
    """A form has no nulls, and its `metadata` is JSON in a text."""
    properties: Json = {name: _FILE | {"description": meaning} for name, meaning in files.items()}
    for model in (DatasetLabels, ReadOptions):
        for name, field in model.model_json_schema()["properties"].items():
            properties[name] = field.get("anyOf", [field])[0] | {"description": field["description"]}
    properties["metadata"] = {"type": "string", "description": properties["metadata"]["description"]}
    schema = {"type": "object", "properties": properties, "required": list(files)[:1]}
    return {"multipart/form-data": {"schema": schema | {"additionalProperties": False}}}


def _submission(kind: str, model: type[BaseModel]) -> type[BaseModel]:
    told_apart: dict[str, Any] = {"kind": (model.model_fields["kind"].annotation, Field())}
    fields = {} if kind == DEFAULT_KIND else told_apart
    return create_model(_SUBMISSIONS[kind], __base__=(model, Envelope), __doc__=model.__doc__, **fields)


_SUBMISSIONS = {kind: f"{kind.title()}Job" for kind in MODELS}
_EXAMPLES: dict[str, Json] = {
    "default": {"outcome": "class"},
    "vita": {"outcome": "class", "method": "vita", "forest": {"trees": 10000}, "seed": 1},
    "boruta": {"outcome": "class", "method": {"name": "boruta", "max_rounds": 50}, "reference": "order-17"},
}

UPLOAD = _body(
    _form(file="The table.", samples="A sample sheet or CLS file.")
    | {"application/json": {"schema": _reference(JsonTable.__name__)}}
)
SHEET = _body(_form(samples="A sample sheet or CLS file."))
NAMING = _body({"application/json": {"schema": _reference(Naming.__name__)}})
KEY = _body({"application/json": {"schema": _reference(KeyRequest.__name__)}})
SUBMISSION = _body(
    {
        "application/json": {
            "schema": {"anyOf": [_reference(name) for name in _SUBMISSIONS.values()]},
            "examples": {
                name: {"value": {"dataset_id": _EXAMPLE_DATASET, **spec}} for name, spec in _EXAMPLES.items()
            },
        }
    }
)


def complete(document: Json) -> None:
    schemas = document["components"]["schemas"]
    schemas.update(_components() | schemas)
    for schema in schemas.values():
        for field in schema.get("properties", {}).values():
            if isinstance(field.get("default"), dict | list):  # client generators cannot express these
                del field["default"]
    for operations in document["paths"].values():
        for operation in operations.values():
            for parameter in operation.get("parameters", []):
                if parameter["in"] == "path":
                    parameter["description"] = _PATH_PARAMETERS.get(parameter["name"], "")


def _components() -> Json:
    models: list[type[BaseModel]] = [ProblemDetails, JsonTable, KeyRequest, Naming]
    models += [_submission(kind, model) for kind, model in MODELS.items()]
    _, schema = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )
    definitions: Json = schema["$defs"]
    return definitions
