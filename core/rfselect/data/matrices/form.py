"""A matrix that is in memory, as plain arrays in which each column's cells lie together."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Self

from rfselect.arrays import Arrays, Ints
from rfselect.data.matrices.base import Cells, Matrix

Fetch = Callable[[str, int, int], Cells]
"""From the name of one of a form's arrays, a start and a stop, to that slice of its first axis."""


class Form(Matrix):
    @abstractmethod
    def keep(self, columns: Ints) -> Self:
        """A matrix of these columns alone."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """What there is to store, beside the shape and `missing`."""

    @classmethod
    @abstractmethod
    def restored(cls, fetch: Fetch, columns: range, samples: int, missing: int | None) -> Self:
        """These columns of the matrix whose `arrays` were stored."""
