"""A tool's own column names, put back where someone has changed their case or R has put dots for spaces."""

import re
from collections.abc import Sequence

_OUTER_NAMES = 200


class Spelling:
    """`key` is a column that each of its tables has. `before` and `after` stand beside a sample's name."""

    def __init__(
        self, key: str, names: Sequence[str] = (), before: Sequence[str] = (), after: Sequence[str] = ()
    ) -> None:
        self._key = key
        self._whole = {_folded(name): name for name in (key, *names, *before)}
        self._starts = {_folded(words) + " ": words + " " for words in sorted(before, key=len, reverse=True)}
        self._ends = {" " + _folded(words): " " + words for words in sorted(after, key=len, reverse=True)}
        self._is_key = re.compile(re.escape(key).replace(r"\ ", "[ .]"), re.IGNORECASE).fullmatch

    def restored(self, header: list[str]) -> list[str]:
        """A header that lacks the key, or spells it as the tool does, is left as it is."""
        outer = header[:_OUTER_NAMES] + header[-_OUTER_NAMES:]
        if self._key in outer or not any(map(self._is_key, outer)):
            return header
        return list(map(self._restored_name, header))

    def _restored_name(self, name: str) -> str:
        if _folded(name) in self._whole:
            return self._whole[_folded(name)]
        for start, spelled in self._starts.items():
            if _folded(name[: len(start)]) == start:
                return spelled + name[len(start) :]
        for end, spelled in self._ends.items():
            if _folded(name[-len(end) :]) == end:
                return name[: -len(end)] + spelled
        return name


def _folded(name: str) -> str:
    return name.lower().replace(".", " ")
