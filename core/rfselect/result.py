"""What a job found, with what is needed to repeat it."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, JsonValue

from rfselect.arrays import Arrays, pack, unpack
from rfselect.data.record import ReadingRecord
from rfselect.errors import Notice

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, JsonValue]
Row = dict[str, Any]
"""Of the scores of a tuning or a study."""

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


class Document(BaseModel):
    """The result as JSON. Kinds of job other than `selection` add their own fields."""

    model_config = ConfigDict(extra="allow")

    kind: Literal["selection", "tuning", "stability", "study"]
    selected: list[str]
    """Most important first."""
    warnings: list[Notice]
    summary: Json
    run: Run


@dataclass(frozen=True, eq=False, repr=False)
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
        return cls(Document.model_validate(header["document"]), table, figures)
