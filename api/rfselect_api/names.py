"""Searching the names of a million columns or variables."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rfselect.arrays import Ints


class NameIndex:
    """The names as one text, since a scan of that is a hundred times as fast as a loop over them."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    @cached_property
    def _joined(self) -> tuple[str, Ints]:
        folded = [name.casefold() for name in self._names]
        return "\0".join(folded), np.cumsum([0, *(len(name) + 1 for name in folded)])

    def find(self, part: str) -> Iterator[int]:
        """The positions of the names that contain `part`, in any letter case."""
        if not part:
            yield from range(len(self._names))
            return
        (text, starts), part, start = self._joined, part.casefold(), 0
        while (found := text.find(part, start)) >= 0:
            position = int(np.searchsorted(starts, found, "right")) - 1
            start = int(starts[position + 1])
            if found + len(part) < start:
                yield position
