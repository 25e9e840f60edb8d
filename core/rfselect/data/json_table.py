"""The JSON form of a table, for services that hold their data in memory."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, JsonValue

_Cells = Annotated[list[float | str | bool | None], Field(fail_fast=True)]


class JsonTable(BaseModel):
    """A row of `values` for each sample. A cell is a number, a text, true or false, or null for missing."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        use_attribute_docstrings=True,
        json_schema_extra={
            "examples": [
                {
                    "variables": ["TP53", "BRCA1"],
                    "sample_ids": ["s1", "s2", "s3", "s4"],
                    "values": [[1.2, 0.4], [1.1, None], [3.5, 0.6], [3.9, 0.5]],
                    "annotations": {"class": ["normal", "normal", "tumor", "tumor"]},
                }
            ]
        },
    )

    variables: Annotated[list[str], Field(fail_fast=True)]
    """The name of each column of `values`."""
    values: Annotated[list[_Cells], Field(fail_fast=True)]
    """A row for each sample, with a cell for each variable."""
    sample_ids: Annotated[list[str | int], Field(fail_fast=True)] | None = None
    """An id for each row of `values`."""
    annotations: dict[str, _Cells] = {}
    """Columns that are not measurements, such as the outcome, each with a cell for every sample."""
    name: str | None = None
    """The dataset's name."""
    reference: str | None = None
    """Your own id for it. Lists can be filtered by it."""
    metadata: dict[str, JsonValue] | None = None
    """Any JSON object of up to 16 kB."""
