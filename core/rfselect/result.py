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
from rfselect.schemas import ShownAs, any_of, described

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, JsonValue]

WHOLE_NUMBER_COLUMNS = frozenset({"rank", "cluster", "hits", "decided_in_round", "kept_until_size"})


class LeftOut(BaseModel, use_attribute_docstrings=True):
    reason: str
    """Why, in words."""
    names: list[str]
    """All of them."""


class Usage(BaseModel, use_attribute_docstrings=True):
    """How many samples or variables were used, and which were not."""

    used: int
    """How many took part."""
    left_out: list[LeftOut] = []
    """The others, by reason."""


class Run(BaseModel, use_attribute_docstrings=True):
    """What is needed to repeat the job: submitting `spec` on the same data gives the same result."""

    spec: Json
    """With every default and the seed filled in."""
    request: Json | None = None
    """The spec as the user gave it. Null in a result that was stored without it."""
    sha256: str | None
    """Of the data's content. Null for a study that makes its own data."""
    reading: ReadingRecord | None = None
    """Null unless the data came from a file."""
    samples: Usage | None
    """Which samples were used."""
    variables: Usage | None
    """Which variables were used."""
    versions: dict[str, str]
    """Of rfselect and the libraries that it computes with."""
    started_at: datetime
    """When the computation began."""
    finished_at: datetime
    """When it ended."""
    seconds: float
    """The time between the two."""
    threads: int
    """How many it could use. They do not change the result."""


class Document(BaseModel, use_attribute_docstrings=True):
    """The result as JSON. Each kind of job has a subclass, with its own `summary` and further fields."""

    kind: str
    selected: list[str]
    """Most important first."""
    warnings: list[Notice]
    """What to know before relying on the result."""
    summary: Mapping[str, Any]
    run: Run
    """How to repeat it."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class Conditioning(TypedDict):
    count: int
    """How many variables it was conditioned on."""
    names: list[str]
    """The first 20."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class ScalingSummary(TypedDict):
    variables: int
    """How many were scaled."""
    least_factor: float
    """The smallest size factor. The median sample's is about 1."""
    greatest_factor: float
    """The largest size factor."""
    share_kept: float
    """The share of the counts that thinning kept, and 1 where depth did not follow the outcome."""


@with_config(ConfigDict(extra="allow", use_attribute_docstrings=True))
class SelectionSummary(TypedDict, total=False):
    """What the summary of any method can hold. Each method has a subclass."""

    mtry: Annotated[int | None, described("Null where it changes from forest to forest.")]
    within_subjects: Annotated[bool, described("With `groups`, whether the outcome varies within subjects.")]
    subjects: Annotated[int, described("With `groups`, how many subjects there are.")]
    strata: Annotated[int, described("With `strata`, how many there are.")]
    scaling: Annotated[ScalingSummary, described("What `scaling` did, unless it is none.")]
    events: Annotated[int, described("For survival, how many samples have an event.")]
    event_value: Annotated[str, described("For survival, the value that was taken to mark an event.")]
    signal_p_value: Annotated[float, described("Of the test that the data hold any signal at all.")]
    holding_up: Annotated[
        int, described("For Vita and Boruta, how many of the selected variables the direct looks select too.")
    ]
    conditioned_on: Annotated[
        dict[str, Conditioning],
        described("With conditional importance, what each leading variable was conditioned on."),
    ]
    oob_error: Annotated[float | None, described("The out-of-bag prediction error.")]
    oob_error_measure: Annotated[str, described("What `oob_error` measures.")]
    oob_samples: Annotated[int, described("How many samples were ever out of bag.")]
    oob_error_by_class: Annotated[
        dict[str, float | None], described("The share of each class that is misclassified.")
    ]
    oob_r_squared: Annotated[float | None, described("For regression, the variance explained out of bag.")]
    oob_c_index: Annotated[float | None, described("For survival, the concordance out of bag.")]


class Pair(BaseModel, use_attribute_docstrings=True):
    """Two selected variables that matter together, beyond the sum of their own effects."""

    variables: list[str]
    """The two names."""
    q_value: float
    """Adjusted for all the pairs searched."""


class Balance(BaseModel, use_attribute_docstrings=True):
    """How a column that describes the samples is related to the outcome."""

    name: str
    """The column's."""
    p_value: float
    """Of a chi-squared or rank test, in which a subject counts once."""
    by_class: dict[str, str]
    """For up to four classes, the median and quartiles, or the count of the level that differs most."""
    adjusted: bool
    """Whether the analysis adjusted for it."""
    option: Literal["strata", "covariates"] | None
    """The field that adjusts for it. Null where it decides the outcome, so that none can."""


class SelectionDocument(Document):
    """The result of a selection. `run.spec.method.name` says which summary it has."""

    kind: Literal["selection"]
    summary: Annotated[
        SelectionSummary, ShownAs(lambda: any_of(method.summary for method in registry.methods().values()))
    ]
    """The method's own figures."""
    pairs: list[Pair] = Field(default_factory=list)
    """The interactions, the most significant first. Only `calibrated` looks for them."""
    balance: list[Balance] = Field(default_factory=list)
    """Up to 30 annotations, those that follow the outcome most first."""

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
