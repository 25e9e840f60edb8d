"""A text file as numbered lines."""

import io
from collections.abc import Iterator
from typing import IO

import numpy as np
from charset_normalizer import from_bytes

from rfselect.data.context import Context
from rfselect.data.unpacking import BLOCK_BYTES
from rfselect.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAVE_AGAIN = "Save it as CSV in UTF-8, or as xlsx."


def _line_ends(block: bytes) -> int:
    codes = np.frombuffer(block, np.uint8)
    is_feed = codes == ord("\n")
    if b"\r" in block:
        is_feed[:-1] |= (codes[:-1] == ord("\r")) & ~is_feed[1:]
    return int(np.count_nonzero(is_feed)) + block.endswith(b"\r")


class TextFile:
    def __init__(self, file: IO[bytes], context: Context) -> None:
        self._file = file
        self._limits = context.limits
        file.seek(0)
        self.n_lines = 1
        """No fewer than the file has."""
        sample = b""
        while block := file.read(BLOCK_BYTES):
            if not sample and not block.isascii():
                # The sample must not end inside a character.
                while block[-1] > 127 and len(block) < BLOCK_BYTES + 1_000 and (more := file.read(2)):
                    block += more
                sample = block
            self.n_lines += _line_ends(block)
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        if not matches:
            raise InputError(f"The file is neither text nor a known format. {_SAVE_AGAIN}", "not_text")
        # Not the library's best: among numbers it has too few letters to rank by, and may garble UTF-8.
        self.encoding = min((match.encoding for match in matches), key=_ENCODINGS.index)
        context.notes.dialect["encoding"] = self.encoding.replace("_", "-")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its ending. Only the newest iterator may be advanced."""
        descriptor = io.FileIO(self._file.fileno(), closefd=False)
        descriptor.seek(0)
        most = self._limits.max_line_length
        number = 0
        with io.TextIOWrapper(descriptor, self.encoding) as stream:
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
