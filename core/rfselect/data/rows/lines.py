"""A text file as numbered lines."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

import numpy as np

from rfselect.data.context import Context
from rfselect.data.unpacking import BLOCK_BYTES
from rfselect.errors import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_BYTES_DECODED_AT_ONCE = 1 << 16  # Python's own 8 kB takes twice as long.
_SAVE_AGAIN = "Save it as CSV in UTF-8, or as xlsx."


def _line_ends(block: bytes) -> int:
    codes = np.frombuffer(block, np.uint8)
    is_feed = codes == ord("\n")
    if b"\r" in block:
        is_feed[:-1] |= (codes[:-1] == ord("\r")) & ~is_feed[1:]
    return int(np.count_nonzero(is_feed)) + block.endswith(b"\r")


def _encoding_of(sample: bytes) -> str:
    import chardet  # Slow to import, and most files are ASCII.

    encoding = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=BLOCK_BYTES)["encoding"]
    if encoding is None:
        raise InputError(f"The file is neither text nor a known format. {_SAVE_AGAIN}", "not_text")
    return codecs.lookup(encoding).name


class TextFile:
    def __init__(self, file: IO[bytes], context: Context) -> None:
        self._file = file
        self._limits = context.limits
        file.seek(0)
        self.n_lines = 1
        """No fewer than the file has."""
        sample = b""
        while block := file.read(BLOCK_BYTES):
            # Any block of ASCII reads alike in every encoding, so the first other one is the evidence.
            sample = sample or (b"" if block.isascii() else block)
            self.n_lines += _line_ends(block)
        self.encoding = _encoding_of(sample) if sample else "utf-8"
        context.notes.dialect["encoding"] = self.encoding.removesuffix("-sig")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its ending. Only the newest iterator may be advanced."""
        descriptor = io.FileIO(self._file.fileno(), closefd=False)
        descriptor.seek(0)
        most = self._limits.max_line_length
        number = 0
        with io.TextIOWrapper(descriptor, self.encoding) as stream:
            stream._CHUNK_SIZE = _BYTES_DECODED_AT_ONCE  # type: ignore[attr-defined]
            try:
                while line := stream.readline(most + 2):
                    number += 1
                    if len(line) > most:
                        self._limits.check("max_line_length", len(line) - 1, f"characters in line {number}")
                    if "\0" in line:
                        raise InputError(f"Line {number} is not text. {_SAVE_AGAIN}", "not_text")
                    yield number, line.removeprefix("\ufeff")
            except UnicodeError as error:
                raise InputError(
                    f"The text after line {number} is not all {self.encoding}. {_SAVE_AGAIN}", "not_text"
                ) from error

    def split(self, delimiter: str | None = None) -> list[list[str]]:
        """The cells of each line that is not blank, for a list that names a matrix's rows or columns."""
        if self.n_lines - 1 > self._limits.max_samples:
            self._limits.check("max_variables", self.n_lines - 1, "names")
        return [line.strip().split(delimiter) for _, line in self.lines() if line.strip()]
