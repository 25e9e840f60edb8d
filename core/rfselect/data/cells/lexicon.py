"""What a cell's text means: a number, a missing value, or a text.

A whole table is one float64 matrix. A text cell is a NaN whose spare bits hold the text's place in a
`Lexicon`, so a mixed table takes no more memory than a numeric one and is transposed for free.
"""

import math
import re
import struct
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Flags, Floats, Ints
from rfselect.data.context import Context

Decimal = Literal["point", "comma"]

MISSING = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>", "[not available]", "[not applicable]"})
_NAN_BITS = 0x7FF8 << 48
_NUMBERS_REMEMBERED = 10_000

_PLAIN = r"[-+]?(?:(?:\d+(?:{0}\d*)?|{0}\d+)(?:e[-+]?\d+)?|inf|infinity)"
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([{1} '\u2019\xa0\u202f])\d{{3}}(?:\1\d{{3}})*(?:{0}\d*)?"
_MARKS: dict[Decimal, tuple[str, str]] = {"point": (r"\.", ","), "comma": (",", ".")}
_FLAGS = re.ASCII | re.IGNORECASE
_IS_PLAIN = {mark: re.compile(_PLAIN.format(*signs), _FLAGS).fullmatch for mark, signs in _MARKS.items()}
_IS_GROUPED = {mark: re.compile(_GROUPED.format(*signs), _FLAGS).fullmatch for mark, signs in _MARKS.items()}


def parse_number(text: str, decimal: Decimal) -> float | None:
    """The value that `float` gives, allowing for thousands separators but not for its `1_000`."""
    if not _IS_PLAIN[decimal](text):
        text = text.replace("\N{MINUS SIGN}", "-")
        if grouped := _IS_GROUPED[decimal](text):
            text = text.replace(grouped[1], "")
        elif not _IS_PLAIN[decimal](text):
            return None
    return float(text.replace(",", "."))


def is_number(text: str) -> bool:
    """Whether `text` is a number under either decimal mark."""
    return parse_number(text, "point") is not None or parse_number(text, "comma") is not None


def is_text(cells: Floats) -> Flags:
    return cells.view(np.int64) > _NAN_BITS


def is_filled(cells: Floats) -> Flags:
    return is_text(cells) | ~np.isnan(cells)


def text_places(cells: Floats) -> Ints:
    """The place in the lexicon of each text cell."""
    return cells.view(np.int64) - (_NAN_BITS + 1)


class Lexicon(dict[str, float]):
    """Maps a cell as it is written to its value, and keeps the texts that it has met."""

    def __init__(self, context: Context, decimal: Decimal | None = None) -> None:
        self.texts: list[str] = []
        self.decimal = decimal
        self.missing_spellings: dict[str, None] = {}
        """Those met so far, in order."""
        self._limits = context.limits
        more = {text.strip().lower() for text in context.options.missing}
        self._missing = MISSING | more
        self._words = self._missing | {"inf", "infinity"}
        self._missing_starts = tuple(text[:-1] for text in more if len(text) > 1 and text.endswith("*"))
        self.missing_numbers = {number for text in more if (number := self._number(text)) is not None}

    def __missing__(self, cell: str) -> float:
        text = cell.strip()
        number = self._number(text)
        if number is not None:
            value = math.nan if number in self.missing_numbers else number
            if len(self) > _NUMBERS_REMEMBERED:
                return value
        elif text != cell:
            value = self[text]
        elif text.lower() in self._missing or text.lower().startswith(self._missing_starts):
            self.missing_spellings[text] = None
            value = math.nan
        else:
            self.texts.append(text)
            self._limits.check("max_texts", len(self.texts), "different texts in the table")
            value = struct.unpack("d", struct.pack("q", _NAN_BITS + len(self.texts)))[0]
        self[cell] = value
        return value

    def _number(self, text: str) -> float | None:
        number = parse_number(text, self.decimal or "point")
        if self.decimal is None and "," in text:
            as_comma = parse_number(text, "comma")
            # 1,234 could be either: it stays a text, and is then reported.
            return as_comma if number is None else number if as_comma is None else None
        return number

    def row(self, cells: list[str]) -> Floats:
        return np.fromiter(map(self.__getitem__, cells), np.float64, len(cells))

    def distinct(self, cells: list[str]) -> Floats:
        """`row` for cells that are mostly names not met before, which are taken in together."""
        names = [
            cell
            for cell in cells
            if cell[:1].isalpha()
            and cell not in self
            and not cell[-1].isspace()
            and cell.lower() not in self._words
        ]
        if not any(start[:1].isalpha() for start in self._missing_starts):
            places = np.arange(len(self.texts), len(self.texts) + len(names)) + (_NAN_BITS + 1)
            self.update(zip(names, places.view(np.float64).tolist(), strict=True))
            self.texts += names
            self._limits.check("max_texts", len(self.texts), "different texts in the table")
        return self.row(cells)

    def text(self, cell: float) -> str:
        """The text that a cell stands for, or nothing if it is a number or missing."""
        bits: int = struct.unpack("q", struct.pack("d", cell))[0]
        return self.texts[bits - _NAN_BITS - 1] if bits > _NAN_BITS else ""

    def texts_of(self, cells: Floats) -> list[str]:
        """`text` for many cells."""
        places = np.where(is_text(cells), text_places(cells), -1).tolist()
        return [self.texts[place] if place >= 0 else "" for place in places]

    def texts_among(self, cells: Floats) -> list[str]:
        return [self.texts[place] for place in set(text_places(cells[is_text(cells)]).tolist())]

    def numbers(self, values: NDArray[Any]) -> Floats:
        """Cells from a binary format, whose NaNs may have any bits and must not pass for texts."""
        cells = np.require(values, np.float64, "W")
        cells[np.isnan(cells)] = np.nan
        return self.mark_missing(cells)

    def mark_missing(self, numbers: Floats) -> Floats:
        """Apply the `missing` option, in place, to numbers that were parsed elsewhere."""
        for number in self.missing_numbers:
            numbers[numbers == number] = np.nan
        return numbers
