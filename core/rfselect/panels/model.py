"""A panel's model: what it predicts, and its file, which is gzipped JSON."""

import gzip
import io
import os
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, with_config

from rfselect.arrays import Arrays, Floats
from rfselect.data.dataset import Dataset
from rfselect.data.frames import as_inputs
from rfselect.errors import InputError, LimitError, Notice, invalid_spec, listing, warn
from rfselect.machine import available_threads
from rfselect.panels.documents import Performance
from rfselect.panels.formula import formula, term_names
from rfselect.panels.linear import LinearScore
from rfselect.panels.link import Link
from rfselect.panels.scaling import KeptScaling
from rfselect.panels.specs import MOST_CLASSES, MOST_MEMBERS
from rfselect.panels.stored import STRICT, require
from rfselect.panels.tables import predicted_columns
from rfselect.panels.trees import KeptForest
from rfselect.panels.variables import Variable, read_variables
from rfselect.spec import Survival, Task
from rfselect.wording import counted, shortened

if TYPE_CHECKING:
    import pandas as pd

FILE_NAME = "model.rfselect"
VERSION = 1
MOST_BYTES = 128 << 20
"""Of the file, and of its JSON."""
MOST_NODES = 2_500_000
"""A node takes under 50 bytes of JSON."""


class Predicted(NamedTuple):
    numbers: Floats
    """A row per sample: the classes' probabilities, or one number."""
    table: Arrays
    warnings: list[Notice]


@with_config(STRICT)
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PanelModel:
    """Predicts the outcome of new samples from a panel."""

    format: Literal["rfselect model"] = "rfselect model"
    version: Literal[1] = 1
    task: Task
    outcome: str | Survival
    classes: Annotated[list[str], Field(max_length=MOST_CLASSES)]
    """The reference first."""
    groups: str | None
    strata: list[str]
    """The training data's columns, which a validation looks for."""
    trained_on: str
    """The SHA-256 of the training data."""
    normalize: str | None
    """What was applied when they were read."""
    fingerprints: list[str]
    """Of their samples."""
    performance: Performance | None = None
    """By cross-validation."""
    variables: Annotated[list[Variable], Field(min_length=1, max_length=MOST_MEMBERS)]
    scaling: KeptScaling | None
    link: Link
    scorer: Annotated[LinearScore | KeptForest, Field(discriminator="kind")]

    def __post_init__(self) -> None:
        classes = len(set(self.classes))
        right = classes == len(self.classes) and (
            classes > 1 if self.task == "classification" else not classes
        )
        require(right and len(self.link.usual) == max(1, classes), "its classes do not suit its task")
        require(
            isinstance(self.outcome, Survival) == (self.task == "survival"),
            "its outcome does not suit its task",
        )
        require(self.scorer.kind == "linear" or self.scorer.task == self.task, "its trees have another task")
        self.scorer.check(len(self.variables), classes)
        if self.scaling:
            self.scaling.check(len(self.variables))

    @property
    def names(self) -> list[str]:
        """The panel."""
        return [variable.name for variable in self.variables]

    @property
    def formula(self) -> list[str] | None:
        """Of a linear score. None for a forest."""
        if self.scorer.kind == "forest":
            return None
        return formula(self.scorer, self.link, self.term_names, self.task, self.classes)

    @property
    def term_names(self) -> list[str]:
        """Of a linear score."""
        return (
            term_names(self.scorer.terms, self.variables, self.scaling)
            if self.scorer.kind == "linear"
            else []
        )

    def predict(self, X: Any) -> "pd.DataFrame":
        """A row per sample of a data frame, a `Dataset` or an array. Columns are matched by name.

        Returns:
            `prediction`: the likeliest class, the amount, or for survival the log hazard ratio to a usual
            sample. For classes, `probability_CLASS`. `outside_range`, and whether the sample is `incomplete`.

        Raises:
            InputError: If a variable of the panel is absent, or holds text where it held numbers.
        """
        import pandas as pd

        if isinstance(X, pd.Series):
            X = X.to_frame().T.infer_objects()
        inputs = as_inputs(self._needed(X) if isinstance(X, pd.DataFrame) else X)
        predicted = self.applied(inputs.dataset, available_threads())
        warn(predicted.warnings)
        index: Any = inputs.dataset.sample_ids if inputs.index is None else inputs.index
        return pd.DataFrame(predicted.table, index)

    def _needed(self, frame: "pd.DataFrame") -> "pd.DataFrame":
        """Other columns may hold anything. If one is absent all stay, so that its like can be named."""
        labels = frame.columns.astype(str)
        needed = [*self.names, *(self.scaling.references if self.scaling else [])]
        return frame.loc[:, labels.isin(needed)] if set(self.names) <= set(labels) else frame

    def prepared(self, dataset: Dataset, warnings: list[Notice]) -> Floats:
        """A row per variable, as the scorer takes them."""
        if dataset.n_samples == 0:
            raise InputError("There are no samples to predict.", "too_few_samples")
        if dataset.reading and self.normalize and dataset.reading.normalize != self.normalize:
            detail = (
                f"The training data were read with normalize={self.normalize}, and these with "
                f"normalize={dataset.reading.normalize}. Unless the values are on one scale, read them alike."
            )
            warnings.append(Notice(code="read_differently", detail=detail))
        values = read_variables(dataset, self.variables, warnings)
        return self.scaling.applied(dataset, values, warnings) if self.scaling else values

    def applied(self, dataset: Dataset, threads: int) -> Predicted:
        warnings: list[Notice] = []
        values = self.prepared(dataset, warnings)
        low, high = np.array([(each.low, each.high) for each in self.variables]).T
        flags = {
            "outside_range": (values < low[:, None]) | (values > high[:, None]),
            "incomplete": np.isnan(values),
        }
        advice = {
            "outside_range": "far outside the training data in {}. Check the units and the platform.",
            "incomplete": "with no usable value in {}, and so a less certain prediction.",
        }
        for code, cells in flags.items():
            if cells.any():
                where = listing([self.names[at] for at in np.flatnonzero(cells.any(axis=1))])
                samples = counted(int(cells.any(axis=0).sum()), "sample")
                warnings.append(Notice(code=code, detail=f"{samples} {advice[code].format(where)}"))
        numbers = self.link.predictions(self.scorer.scores(values, threads))
        table = predicted_columns(numbers, self.classes) | {
            code: cells.any(axis=0) for code, cells in flags.items()
        }
        return Predicted(numbers, table, warnings)

    def to_bytes(self) -> bytes:
        text = _adapter().dump_json(self)
        if len(text) > MOST_BYTES:
            raise LimitError(
                f"The model would take over {MOST_BYTES >> 20} MB. Ask for fewer trees.", "model_too_large"
            )
        return gzip.compress(text, 3, mtime=0)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `rfselect.load_model` and `rfselect predict` read."""
        Path(path).write_bytes(self.to_bytes())

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return read_model, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<PanelModel: {self.scorer.kind} {self.task} on {listing(self.names, 10)}>"


class _Heading(BaseModel):
    format: Literal["rfselect model"]
    version: int


@cache
def _adapter() -> TypeAdapter[PanelModel]:
    return TypeAdapter(PanelModel)


def load_model(path: str | os.PathLike[str]) -> PanelModel:
    """Read a model that `save`, the command or the service wrote. The file is data, and nothing in it runs.

    Raises:
        InputError: If it is no model, damaged, too large, or from a later version.
    """
    with Path(path).open("rb") as stream:
        return read_model(stream.read(MOST_BYTES + 1))


def read_model(content: bytes) -> PanelModel:
    text = _unpacked(content)
    try:
        version = _Heading.model_validate_json(text).version
    except ValidationError:
        raise _damaged("it does not begin as one") from None
    if version != VERSION:
        raise InputError(
            f"The model's file has format version {version}, and this rfselect reads {VERSION}. "
            "Upgrade rfselect.",
            "model_version",
        )
    try:
        return _adapter().validate_json(text)
    except ValidationError as error:
        raise _damaged(shortened(invalid_spec(error).detail)) from None


def _unpacked(content: bytes) -> bytes:
    try:
        text = (
            content
            if len(content) > MOST_BYTES
            else gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
        )
    except (OSError, EOFError, zlib.error) as error:
        raise _damaged(f"it cannot be unpacked ({error})") from None
    if len(text) > MOST_BYTES:
        raise LimitError(
            f"A model takes at most {MOST_BYTES >> 20} MB, and this file holds more.", "model_too_large"
        )
    return text


def _damaged(why: str) -> InputError:
    return InputError(f"This is no rfselect model, or it is damaged: {why}.", "invalid_model")
