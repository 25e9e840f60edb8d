"""The fast path for text: whole blocks of lines through NumPy's C parser."""

import re
from collections import defaultdict
from itertools import count

import numpy as np

from rfselect.arrays import Floats
from rfselect.data.cells.lexicon import Lexicon, is_text

_MOST_TEXT_COLUMNS = 256
# Spellings of NaN that NumPy reads and nobody writes, so that a text cell can be put back as it was.
_FOR_SPELLING, _FOR_EMPTY = b"+nAn", b"-nAn"
_MARKED = re.compile(b"nAn")
_SWAPPED_MARKS = bytes.maketrans(b".,", b",.")


class BulkParser:
    """Parses a block exactly as the lexicon would, or declines it.

    A declined block is parsed cell by cell, which shows where the texts are and how missing is spelled.
    """

    def __init__(self, delimiter: str, width: int, lexicon: Lexicon) -> None:
        self._delimiter = delimiter
        self._width = width
        self._lexicon = lexicon
        self._text_columns = {0}
        self._spelling = ""
        self._has_empty_cells = False

    def learn(self, cells: Floats) -> None:
        # A row without numbers is a row of labels, and says nothing about the columns.
        columns = np.flatnonzero(is_text(cells)[np.isfinite(cells).any(axis=1)].any(axis=0))
        if len(self._text_columns) + len(columns) <= _MOST_TEXT_COLUMNS:
            self._text_columns.update(columns.tolist())
        spellings = self._lexicon.missing_spellings
        self._has_empty_cells = "" in spellings and self._delimiter != " "
        usable = (text for text in spellings if text.isalpha() or text.upper().endswith("N/A"))
        self._spelling = next((text for text in usable if text.lower() != "nan"), "")

    def parse(self, lines: list[str]) -> Floats | None:
        is_encoded = self._spelling or self._has_empty_cells or self._lexicon.decimal == "comma"
        if self._delimiter == "," and self._lexicon.decimal == "comma":
            return None
        if (readable := self._encoded(lines) if is_encoded else lines) is None:
            return None
        # NumPy numbers the cells of the text columns without entering Python code.
        numbered: dict[str, int] = defaultdict(count().__next__)
        columns = list(self._text_columns)
        try:
            cells = np.loadtxt(
                readable,
                delimiter=None if self._delimiter == " " else self._delimiter,
                comments=None,
                quotechar='"',
                converters=dict.fromkeys(columns, numbered.__getitem__),
                ndmin=2,
            )
        except ValueError:
            return None
        texts = "\1".join(numbered)
        # NumPy and the csv module may differ on a quote that does not begin its cell.
        if cells.shape != (len(lines), self._width) or ' "' in texts or texts.count("\1") >= len(numbered):
            return None
        values = self._lexicon.distinct((self._decoded(texts) if is_encoded else texts).split("\1"))
        places = cells[:, columns].astype(np.int64)
        self._lexicon.mark_missing(cells)[:, columns] = values[places]
        return cells

    def _encoded(self, lines: list[str]) -> list[str] | None:
        """The lines with missing values and decimal marks as NumPy reads them, if that can be undone."""
        text = "\0".join(lines).encode()
        if _MARKED.search(text):
            return None
        if self._spelling:
            text = re.sub(re.escape(self._spelling.encode()), _FOR_SPELLING, text)
        if self._has_empty_cells:
            codes = np.frombuffer(text, np.uint8).copy()
            is_delimiter = codes == ord(self._delimiter)
            # No UTF-8 text has the byte 255.
            codes[:-1][is_delimiter[:-1] & (is_delimiter[1:] | (codes[1:] == ord("\n")))] = 255
            text = codes.tobytes().replace(b"\xff", self._delimiter.encode() + _FOR_EMPTY)
        return self._swap_marks(text).decode().split("\0")

    def _decoded(self, cells: str) -> str:
        text = self._swap_marks(cells.encode())
        return text.replace(_FOR_EMPTY, b"").replace(_FOR_SPELLING, self._spelling.encode()).decode()

    def _swap_marks(self, text: bytes) -> bytes:
        return text.translate(_SWAPPED_MARKS) if self._lexicon.decimal == "comma" else text
