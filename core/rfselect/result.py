"""What a job found, with what is needed to repeat it."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from rfselect.arrays import Arrays
from rfselect.errors import Notice

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, JsonValue]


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
    sha256: str | None
    samples: Usage | None
    variables: Usage | None
    versions: dict[str, str]
    started_at: datetime
    finished_at: datetime
    seconds: float
    threads: int


class Document(BaseModel):
    """The result as JSON. Kinds of job other than `selection` add their own fields."""

    model_config = ConfigDict(extra="allow")

    kind: Literal["selection", "tuning", "stability", "study"]
    selected: list[str]
    """Most important first."""
    warnings: list[Notice]
    summary: Json
    run: Run


@dataclass(frozen=True, eq=False)
class Result:
    """The fields of `document` are attributes too: `selected`, `warnings`, `summary`, `run`."""

    document: Document
    table: Arrays
    """The variables table by column, one row per predictor in input order.

    Columns are float (NaN for null), bool, or text (object arrays of str, None for null). The columns in
    `WHOLE_NUMBER_COLUMNS` are floats that stand for whole numbers.
    """
    figures: Arrays = field(default_factory=dict)
    """Numbers of bounded size that the plots need, so that a report needs no dataset."""

    def __getattr__(self, name: str) -> Any:
        if name == "document" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.document, name)

    @cached_property
    def variables(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.table).astype(dict.fromkeys(WHOLE_NUMBER_COLUMNS & set(self.table), "Int64"))


WHOLE_NUMBER_COLUMNS = frozenset({"rank", "cluster", "hits", "decided_in_round", "kept_until_size"})
