"""How to read a file, and how large it may be. Light enough for the API to import at start-up."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, PositiveInt, ValidationError, field_validator

from rfselect.errors import LimitError, invalid_spec

Orientation = Literal["samples_in_rows", "samples_in_columns"]
_Text = Annotated[str, Field(max_length=1_000)]
_Texts = Annotated[list[_Text], Field(max_length=10_000)]


class ReadOptions(BaseModel):
    """What a file does not say about itself. Each field is a text, a number or a list of texts."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    orientation: Orientation | None = None
    """Whether each sample is a row or a column. By default it is detected."""
    id_column: _Text | None = None
    """The column of sample ids or, with samples in columns, of variable names."""
    annotations: _Texts = []
    """Columns that describe samples, such as age or batch. They are not searched as variables."""
    missing: _Texts = []
    """More texts that mean a missing value, such as `n.d.` or `-999`. `<*` matches `<0.01` and the like."""
    text_columns: _Texts = []
    """Columns that hold categories, even though some or all of them look like numbers."""
    worksheet: _Text | None = None
    """The workbook's sheet to read, where several hold data."""
    long: _Texts = []
    """For a table with one measurement a row: its sample, variable and value columns, in that order."""
    repeats: Literal["mean", "median", "sum", "first", "last"] | None = None
    """How to combine a long table's replicates of one sample and variable. By default they are refused."""
    normalize: Literal["none", "cpm"] | None = None
    """`cpm` scales each sample to counts per million. Either value turns an analysis's own `scaling` off."""
    quantity: _Text | None = None
    """Which of several values for each sample to read: MaxQuant's `iBAQ`, say, or VCF's `DS`."""
    layer: _Text | None = None
    """Which of several matrices to read: h5ad's `raw` or a layer, an object in RData, or a mothur label."""
    samples_id_column: _Text | None = None
    """The sample sheet's column of ids. By default the one that matches the data."""
    samples_worksheet: _Text | None = None
    """The worksheet that holds the sample sheet: in its own workbook or, without one, in the data's."""
    samples_header_line: PositiveInt | None = None
    """The line of the sample sheet that holds its column names, counted from 1."""
    delimiter: Literal["comma", "tab", "semicolon", "pipe", "space"] | None = None
    """The character between cells. By default it is detected."""
    decimal: Literal["point", "comma"] | None = None
    """Needed only where a number such as `1,234` could be read in two ways."""
    header_line: PositiveInt | None = None
    """The line that holds the column names, counted from 1. By default it is detected."""

    @field_validator("long")
    @classmethod
    def _three_columns(cls, columns: list[str]) -> list[str]:
        names = [name.strip() for name in columns[0].split(",")] if len(columns) == 1 else columns
        if names and not len(names) == len(set(names)) == 3:
            raise ValueError("name three different columns: sample, variable and value")
        return names

    @classmethod
    def of(cls, options: Self | Mapping[str, Any] | None) -> Self:
        """Bad options are an `InputError`."""
        try:
            return cls.model_validate(options or {})
        except ValidationError as error:
            raise invalid_spec(error) from None

    def given(self) -> dict[str, JsonValue]:
        return self.model_dump(mode="json", exclude_defaults=True)


class Limits(BaseModel):
    """The largest input that is read. Each has a setting: `max_cells` is `RFSELECT_MAX_CELLS`."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    max_bytes: PositiveInt = 16 << 30
    """Bytes in a file as it is given."""
    max_unpacked_bytes: PositiveInt = 16 << 30
    """Bytes in a compressed file once it is unpacked."""
    max_json_bytes: PositiveInt = 256 << 20
    """Bytes in a JSON table, which is parsed whole."""
    max_workbook_bytes: PositiveInt = 2 << 30
    """Unpacked bytes in a workbook."""
    max_cells: PositiveInt = 600_000_000
    """Rows times columns. Of a binary or sparse matrix, each 8 bytes count as one cell."""
    max_workbook_cells: PositiveInt = 30_000_000
    """Rows times columns of a worksheet, which is loaded whole."""
    max_variables: PositiveInt = 2_000_000
    """Variables."""
    max_samples: PositiveInt = 2_000_000
    """Samples."""
    max_annotations: PositiveInt = 2_000
    """Annotation columns, a sample sheet's included."""
    max_texts: PositiveInt = 5_000_000
    """Different texts among a table's cells."""
    max_line_length: PositiveInt = 64 << 20
    """Characters in a line."""
    max_name_length: PositiveInt = 4_000
    """Characters in a name, a sample id or a category."""
    max_h5ad_seconds: PositiveInt = 30
    """Seconds for a child process to load a file, and more for a large one. A damaged one can stall it."""

    @classmethod
    def from_environment(cls) -> Self:
        settings = {name: os.environ.get(f"RFSELECT_{name.upper()}") for name in cls.model_fields}
        return cls.model_validate({name: value for name, value in settings.items() if value})

    def check(self, limit: str, amount: int, what: str) -> None:
        """Refuse an `amount` of `what` that is past the field named `limit`."""
        most = getattr(self, limit)
        if amount > most:
            raise LimitError(
                f"Too many {what}: at least {amount:,}, and the limit is {most:,}. "
                f"The setting RFSELECT_{limit.upper()} raises it.",
                "limit_exceeded",
            )


DEFAULT_OPTIONS = ReadOptions()
