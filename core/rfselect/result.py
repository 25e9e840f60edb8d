"""What a job found, with what is needed to repeat it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, Self, cast

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator, with_config
from typing_extensions import TypedDict, TypeVar

from rfselect import registry
from rfselect.arrays import Arrays, pack, unpack
from rfselect.data.record import ReadingRecord
from rfselect.errors import Notice
from rfselect.schemas import ShownAs, any_of

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, JsonValue]

WHOLE_NUMBER_COLUMNS = frozenset({"rank", "cluster", "hits", "decided_in_round", "kept_until_size"})


class LeftOut(BaseModel):
    reason: str
    names: list[str]


class Usage(BaseModel):
    """How many samples or variables were used, and which were not."""

    used: int
    left_out: list[LeftOut] = []


class Run(BaseModel):
    """What is needed to repeat the job: submitting `spec` on the same data gives the same result."""

    spec: Json
    request: Json | None = None
    """The spec as the user gave it. Null in a result that was stored without it."""
    sha256: str | None
    reading: ReadingRecord | None = None
    """Null unless the data came from a file."""
    samples: Usage | None
    variables: Usage | None
    versions: dict[str, str]
    started_at: datetime
    finished_at: datetime
    seconds: float
    threads: int


class Document(BaseModel, use_attribute_docstrings=True):
    """The result as JSON. Each kind of job has a subclass, with its own `summary` and further fields."""

    kind: str
    selected: list[str]
    """Most important first."""
    warnings: list[Notice]
    summary: Mapping[str, Any]
    run: Run


class Conditioning(TypedDict):
    count: int
    names: list[str]
    """The first 20."""


@with_config(ConfigDict(extra="allow", use_attribute_docstrings=True))
class SelectionSummary(TypedDict, total=False):
    """What the summary of any method can hold. Each method has a subclass."""

    mtry: int | None
    """Null where it changes from forest to forest."""
    within_subjects: bool
    """With `groups`, whether the outcome varies within subjects."""
    signal_p_value: float
    """Of the test that the data hold any signal at all."""
    holding_up: int
    """For Vita and Boruta, how many of the selected variables the direct looks select too."""
    conditioned_on: dict[str, Conditioning]
    """With conditional importance, what each leading variable was conditioned on."""
    oob_error: float | None
    oob_error_measure: str
    oob_samples: int
    oob_error_by_class: dict[str, float | None]
    oob_r_squared: float | None
    oob_c_index: float | None


class Pair(BaseModel, use_attribute_docstrings=True):
    """Two selected variables that matter together, beyond the sum of their own effects."""

    variables: list[str]
    """The two names."""
    q_value: float
    """Adjusted for all the pairs searched."""


class SelectionDocument(Document):
    """The result of a selection. `run.spec.method.name` says which summary it has."""

    kind: Literal["selection"]
    summary: Annotated[
        SelectionSummary, ShownAs(lambda: any_of(method.summary for method in registry.methods().values()))
    ]

    pairs: list[Pair] = Field(default_factory=list)
    """The interactions, the most significant first. Only `calibrated` looks for them."""

    @model_validator(mode="after")
    def _has_the_summary_of_its_method(self) -> Self:
        method = cast(dict[str, str], self.run.spec["method"])
        registry.method(method["name"]).check_summary(self.summary)
        return self


Document_co = TypeVar("Document_co", bound=Document, default=Document, covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[Document_co]):
    document: Document_co
    table: Arrays
    """The variables table by column, one row per predictor in input order.

    Columns are float (NaN for null), bool, or text (object arrays of str, None for null). The columns in
    `WHOLE_NUMBER_COLUMNS` are floats that stand for whole numbers.
    """
    figures: Arrays = field(default_factory=dict)
    """Numbers of bounded size that the plots need, so that a report needs no dataset."""

    @property
    def kind(self) -> str:
        return self.document.kind

    @property
    def selected(self) -> list[str]:
        return self.document.selected

    @property
    def warnings(self) -> list[Notice]:
        return self.document.warnings

    @property
    def all_warnings(self) -> list[Notice]:
        """Those from reading the data, then the job's own."""
        return [*(self.run.reading.warnings if self.run.reading else []), *self.warnings]

    @property
    def summary(self) -> Mapping[str, Any]:
        """`document.summary` is the same, with its type."""
        return self.document.summary

    @property
    def run(self) -> Run:
        return self.document.run

    @cached_property
    def variables(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.table).astype(dict.fromkeys(WHOLE_NUMBER_COLUMNS & set(self.table), "Int64"))

    def to_bytes(self) -> bytes:
        """The stored form: one archive of plain arrays, with all text as JSON."""
        texts = {name: values.tolist() for name, values in self.table.items() if values.dtype == object}
        header = {
            "document": self.document.model_dump(mode="json"),
            "columns": list(self.table),
            "texts": texts,
        }
        arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        arrays |= {
            f"column.{at}": self.table[name] for at, name in enumerate(self.table) if name not in texts
        }
        return pack(arrays | {f"figure.{name}": values for name, values in self.figures.items()})

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        arrays = unpack(stored)
        header = json.loads(arrays["header"].tobytes())
        table = {
            name: np.array(header["texts"][name], object)
            if name in header["texts"]
            else arrays[f"column.{at}"]
            for at, name in enumerate(header["columns"])
        }
        figures = {key.removeprefix("figure."): arrays[key] for key in arrays if key.startswith("figure.")}
        document = registry.job_kind(header["document"]["kind"]).document.model_validate(header["document"])
        return cls(cast(Document_co, document), table, figures)
