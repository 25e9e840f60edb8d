"""Opening a file, compressed or not."""

import bz2
import gzip
import lzma
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from rfselect.data.context import Context, library_failures
from rfselect.errors import InputError, listing

BLOCK_BYTES = 1 << 20
ZIP = b"PK\x03\x04"
_COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}


def first_bytes(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(1024)
    file.seek(0)
    return start


@contextmanager
def open_unpacked(
    path: Path, context: Context, check_start: Callable[[IO[bytes], Context], None]
) -> Iterator[IO[bytes]]:
    """The content as a seekable file. What is unpacked has no name on disk, so it cannot be left behind.

    Whenever much more has been unpacked, `check_start` gets the chance to refuse the file by that part.
    """
    with ExitStack() as stack:
        try:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            size = file.seek(0, 2)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.", "unreadable_file") from error
        context.limits.check("max_bytes", size, "bytes in the file")
        with library_failures("a compressed file"):
            packed = _packed_stream(file, context)
        if packed:
            file = stack.enter_context(tempfile.TemporaryFile())
            next_check = context.limits.max_cells  # A cell takes at least a byte.
            for block in _limited_blocks(stack.enter_context(packed), context):
                file.write(block)
                if file.tell() > next_check:
                    check_start(file, context)
                    next_check = file.seek(0, 2) * 3 // 2
        yield file


def _packed_stream(file: IO[bytes], context: Context) -> IO[bytes] | None:
    start = first_bytes(file)
    for name, (magic, opener) in _COMPRESSIONS.items():
        if re.match(magic, start):
            context.notes.dialect["compression"] = name
            stream: IO[bytes] = opener(file)
            return stream
    if not start.startswith(ZIP):
        return None
    archive = zipfile.ZipFile(file)
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
    if "xl/workbook.xml" in names:
        return None
    if len(names) != 1:
        raise InputError(
            f"The zip archive holds {len(names):,} files ({listing(names)}). "
            "Give the table alone, as CSV or xlsx.",
            "unsupported_format",
        )
    context.notes.dialect["compression"] = "zip"
    context.limits.check("max_unpacked_bytes", archive.getinfo(names[0]).file_size, "unpacked bytes")
    return archive.open(names[0])


def _limited_blocks(packed: IO[bytes], context: Context) -> Iterator[bytes]:
    total = unbroken = 0
    while True:
        with library_failures("a compressed file"):
            block = packed.read(BLOCK_BYTES)
        if not block:
            return
        total += len(block)
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        context.limits.check("max_unpacked_bytes", total, "unpacked bytes")
        if unbroken > context.limits.max_json_bytes:  # JSON may well be one line.
            context.limits.check("max_line_length", unbroken, "characters in a line")
        yield block
