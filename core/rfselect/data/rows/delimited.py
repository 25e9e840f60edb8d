"""Delimited text as a source of rows."""

import csv
import re
from collections.abc import Iterator
from itertools import chain

from rfselect.data.cells.lexicon import Decimal, Lexicon
from rfselect.data.context import Context
from rfselect.data.rows.bulk import BulkParser
from rfselect.data.rows.dialect import DELIMITERS, settle_decimal, settle_delimiter
from rfselect.data.rows.lines import TextFile
from rfselect.data.rows.source import COMMENT_STARTS, Block, Record, Source, picked, take_head
from rfselect.errors import InputError

_BLOCK_CHARACTERS = 1 << 17
_FIRST_CELLS = 100
_EXCEL_HINT = re.compile(r'"?sep=.?"?\s*', re.IGNORECASE)


def _ends_inside_quotes(line: str) -> bool:
    if line.startswith(("!Sample_", "!Series_")):
        # GEO quotes every cell and leaves its content as it was typed, line breaks and quotes included.
        last = line.rstrip("\n").rpartition("\t")[2]
        return last.startswith('"') and last.count('"') == 1
    return line.count('"') % 2 == 1 and not line.startswith(COMMENT_STARTS)


class DelimitedText(Source):
    def __init__(self, text: TextFile, context: Context) -> None:
        super().__init__(context)
        self.text = text
        self.n_lines = text.n_lines
        first = self._first_line = context.options.header_line or 1
        lines = take_head((number, line) for number, line in text.lines() if number >= first and line.strip())
        lines = [(number, line) for number, line in lines if not _EXCEL_HINT.fullmatch(line)]
        self._delimiter_name = context.options.delimiter or settle_delimiter([line for _, line in lines])
        self._delimiter = DELIMITERS[self._delimiter_name]
        context.notes.dialect["delimiter"] = self._delimiter_name
        head = take_head(self._joined(lines[0][0] if lines else first))
        self.head = [Record(line, list(map(str.strip, self._split(line, text)))) for line, text in head]

    def records(self, first: int = 1, cells_needed: int = -1) -> Iterator[Record]:
        return (Record(line, self._split(line, text, cells_needed)) for line, text in self._joined(first))

    def records_at(self, lines: set[int], columns: list[int], width: int) -> Iterator[Record]:
        # Labels stand at either end, and most of the time would go into splitting the matrix between them.
        n_left = max((column + 1 for column in columns if 2 * column < width), default=0)
        n_right = max((width - column for column in columns if 2 * column >= width), default=0)
        among_ends = [column if column < n_left else column - width + n_left + n_right for column in columns]
        delimiter = None if self._delimiter == " " else self._delimiter
        for line, text in self._joined(min(lines, default=0)):
            if line in lines:
                right = text.rsplit(delimiter, n_right)[1:]
                if right and (self.has_uneven_rows or '"' in "".join(right)):
                    yield Record(line, picked(self._split(line, text), columns))
                else:
                    ends = self._split(line, text, n_left)[:n_left] + right
                    yield Record(line, picked(ends, among_ends))

    def decimal(self, first: int, usual: Decimal | None = None) -> Decimal | None:
        body = [record for record in self.head if record.line >= first]
        decimal = settle_decimal(body, self._delimiter_name, self.context.options.decimal or usual)
        self.context.notes.dialect["decimal"] = decimal or "point"
        return decimal

    def blocks(self, first: int, last: int, header: list[str], lexicon: Lexicon) -> Iterator[Block]:
        bulk = BulkParser(self._delimiter, len(header), lexicon)
        # A few cells mostly show where the texts are, which saves parsing a long first row cell by cell.
        if rows := [row for line, row in self.head if first <= line <= last and len(row) == len(header)]:
            bulk.learn(lexicon.row(rows[0][:_FIRST_CELLS])[None])
        for lines, texts in self._batches(first, last):
            if (cells := bulk.parse(texts)) is not None:
                yield Block(lines, cells)
            else:
                block = self.parse(map(Record, lines, map(self._split, lines, texts)), header, lexicon)
                bulk.learn(block.cells)
                yield block

    def _batches(self, first: int, last: int) -> Iterator[tuple[list[int], list[str]]]:
        lines: list[int] = []
        texts: list[str] = []
        size = 0
        for line, text in self._joined(first):
            if line > last:
                break
            lines.append(line)
            texts.append(text)
            size += len(text)
            if size >= _BLOCK_CHARACTERS or line == first:
                yield lines, texts
                lines, texts, size = [], [], 0
        if lines:
            yield lines, texts

    def _joined(self, first: int) -> Iterator[tuple[int, str]]:
        """The text of each record that is not blank. A quoted cell may run over several lines."""
        lines = self.text.lines()
        for number, line in lines:
            if number < self._first_line or not line or line.isspace():
                continue
            if '"' in line and _ends_inside_quotes(line):
                line = self._completed(number, line, lines)
            if number >= first:
                yield number, line

    def _completed(self, number: int, line: str, lines: Iterator[tuple[int, str]]) -> str:
        taken = [line]

        def following() -> Iterator[str]:
            size = 0
            for _, more in lines:
                taken.append(more)
                size += len(more)
                self.context.limits.check("max_line_length", size, f"characters in line {number}")
                yield more
            raise csv.Error

        self._parse_quoted(number, chain([line], following()))
        if len(taken) > 1:
            self._parse_quoted(number, iter(taken), strict=True)
        return "".join(taken)

    def _split(self, line: int, text: str, cells_needed: int = -1) -> list[str]:
        spaced = self._delimiter == " "
        if spaced and text.startswith("# "):
            return [text.strip()]
        if '"' not in text:
            return text.rstrip("\n").split(None if spaced else self._delimiter, cells_needed)
        if spaced:
            return self._parse_quoted(line, iter([text.replace("\t", " ").strip()]))
        # Quotes mostly end after an id and a label, and splitting the rest is much quicker.
        cut = text.find(self._delimiter, text.rfind('"'))
        if cut < 0:
            return self._parse_quoted(line, iter([text]))
        rest = text[cut + 1 :].rstrip("\n").split(self._delimiter, cells_needed)
        return self._parse_quoted(line, iter([text[:cut]])) + rest

    def _parse_quoted(self, line: int, texts: Iterator[str], strict: bool = False) -> list[str]:
        try:
            return next(csv.reader(texts, delimiter=self._delimiter, skipinitialspace=True, strict=strict))
        except csv.Error:
            raise InputError(
                f"Line {line}: a quote opens a cell and is not closed where the cell ends. "
                'Close it, and write a quote inside a cell as "".',
                "unclosed_quote",
            ) from None
