"""The one in-memory form of a table, whatever file it came from."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.data.labels import as_label
from rfselect.data.matrices.base import Cells, Matrix
from rfselect.data.matrices.compacting import in_bytes
from rfselect.data.matrices.dense import Dense
from rfselect.data.record import ReadingRecord
from rfselect.errors import InputError, listing, suggestion


@dataclass(frozen=True, eq=False)
class Column:
    """One value per sample, NaN where missing. In a text column the values are positions in `levels`."""

    values: Floats
    levels: Sequence[str] | None = None
    twins: Sequence[str] | None = None
    """Two cells, such as 1.1 and 1.10, that were read as one number but might be two labels."""

    def as_levels(self) -> tuple[Ints, list[str]]:
        """Each sample's position (-1 if missing) among the labels that occur, and those labels."""
        known = ~np.isnan(self.values)
        distinct, positions = np.unique(self.values[known], return_inverse=True)
        codes = np.full(len(self.values), -1)
        codes[known] = positions
        levels = self.levels
        return codes, [as_label(value) if levels is None else levels[int(value)] for value in distinct]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples by variables, with annotations that are predictors only when an analysis includes them.

    Names are unique across variables and annotations. Any column can be an analysis's outcome.
    """

    names: Sequence[str]
    cells: Matrix | Cells
    """An array has samples in rows, any numeric type and either memory order. NaN is missing."""
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The labels of each text variable, sorted unless the file orders them. Its values are positions."""
    annotations: Mapping[str, Column] = field(default_factory=dict)
    sample_ids: Sequence[str] | None = None
    twins: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """`Column.twins` of the variables that have any."""
    reading: ReadingRecord | None = None
    """None unless the data came from a file."""
    is_held: bool = False
    """See `held`."""

    def held(self, sha256: str | None = None) -> Self:
        """The same data, for an owner that lets nothing change them, so that they are hashed only once.

        With their `sha256`, they are not hashed at all.
        """
        held = self if self.is_held else replace(self, is_held=True)
        if sha256:
            vars(held)["_held_hash"] = sha256
        return held

    @cached_property
    def matrix(self) -> Matrix:
        if isinstance(self.cells, Matrix):
            return self.cells
        return in_bytes(self.cells) if self.is_held else Dense(self.cells)

    @property
    def values(self) -> Floats:
        """All of `matrix` as float64, with samples in rows: a read-only copy, unless it is kept so."""
        values = self.matrix.as_floats()
        if not (isinstance(self.matrix, Dense) and values is self.matrix.values):
            values.flags.writeable = False
        return values

    @property
    def n_samples(self) -> int:
        return self.matrix.shape[0]

    @property
    def n_variables(self) -> int:
        return len(self.names)

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def sample_labels(self) -> Sequence[str]:
        """The ids, or row numbers from 1 where the data have none."""
        return self.sample_ids or [str(row + 1) for row in range(self.n_samples)]

    def column(self, name: str, role: str = "column") -> Column:
        """The variable or annotation called `name`. `role` says what asked for it, should it be absent."""
        self.require(name, role)
        if name in self.annotations:
            return self.annotations[name]
        (values,) = self.matrix.read(np.array([self.positions[name]]))
        return Column(values, self.levels.get(name), self.twins.get(name))

    def require(self, name: str, role: str) -> None:
        """That there is such a column, without reading it."""
        if name in self.annotations or name in self.positions:
            return
        if name in self.sample_labels:
            advice = " A sample has that name: if the table was read the wrong way round, set orientation."
        else:
            advice = suggestion(name, [*self.annotations, *self.names])
        raise InputError(f"{role}: the data have no column named {name!r}.{advice}", "unknown_column")

    def label_column(self, name: str, role: str) -> Column:
        """A column whose values are to be classes, batches, subjects or categories."""
        column = self.column(name, role)
        if column.twins:
            raise InputError(
                f"{role}: {name!r} holds {listing(column.twins)}, which were read as one number. If they are "
                "different labels, read the data again with the column in text_columns (in a data frame, "
                "make it a category). If not, spell them alike.",
                "ambiguous_labels",
            )
        return column

    @property
    def sha256(self) -> str:
        """A hash of the content, so the same table has the same hash whichever file format held it.

        The arrays may be the caller's own and may change, so it is made afresh unless the data are `held`.
        """
        return self._held_hash if self.is_held else self._hash()

    @cached_property
    def _held_hash(self) -> str:
        return self._hash()

    def _hash(self) -> str:
        annotated = sorted(self.annotations)
        labels = [
            self.names,
            self.sample_ids,
            sorted(self.levels.items()),
            [(name, self.annotations[name].levels) for name in annotated],
            *sorted(self.twins.items()),
            *((name, twins) for name in annotated if (twins := self.annotations[name].twins)),
        ]
        digest = hashlib.sha256(json.dumps(labels, default=list).encode())
        for name in annotated:
            digest.update(np.ascontiguousarray(self.annotations[name].values, "<f8").data)
        for rows in (self.cells if isinstance(self.cells, Matrix) else Dense(self.cells)).by_sample():
            digest.update(np.ascontiguousarray(rows, "<f8").data)
        return digest.hexdigest()
