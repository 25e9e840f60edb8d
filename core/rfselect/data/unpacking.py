"""Opening a file, compressed or not, and the files that belong with it."""

import bz2
import gzip
import lzma
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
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
_KIND = "a compressed file"
_MAIN_FILE = re.compile(r"\.(bed|mtx)(\.gz)?$|/data/feature-table\.biom$")


def first_bytes(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(1024)
    file.seek(0)
    return start


class Parcel:
    """The file that holds the values, unpacked and seekable, with those beside it in its zip or its folder.

    What is unpacked has no name on disk, so it cannot be left behind. Whenever much more has been unpacked,
    `check_start` gets the chance to refuse the file by that part.
    """

    def __init__(
        self,
        path: Path,
        context: Context,
        files: ExitStack,
        check_start: Callable[[IO[bytes], Context], None],
    ) -> None:
        self._context, self._files, self._check_start = context, files, check_start
        self.path = _main_file_in(path) if path.is_dir() else path
        self.name = self.path.name
        file = self._open(self.path)
        with library_failures(_KIND):
            self._archive = zipfile.ZipFile(file) if first_bytes(file).startswith(ZIP) else None
        if self._archive and not workbook_format(self._archive):
            self.name = _main_member(self._archive)
            context.notes.dialect["compression"] = "zip"
            file = self._member(self._archive, self.name)
        self.file = self._decompressed(file, context.notes.dialect)

    def beside(self, name: str) -> IO[bytes] | None:
        """The companion of this name, compressed or not, where the file's own name calls for companions."""
        for own in (name, name + ".gz") if _MAIN_FILE.search(self.name) else ():
            if self._archive and own in self._archive.namelist():
                return self._decompressed(self._member(self._archive, own), {})
            if not self._archive and (path := self.path.with_name(own)).is_file():
                return self._decompressed(self._open(path), {})
        return None

    def _open(self, path: Path) -> IO[bytes]:
        try:
            file: IO[bytes] = self._files.enter_context(path.open("rb"))
            size = file.seek(0, 2)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.", "unreadable_file") from error
        self._context.limits.check("max_bytes", size, "bytes in the file")
        return file

    def _member(self, archive: zipfile.ZipFile, name: str) -> IO[bytes]:
        self._context.limits.check("max_unpacked_bytes", archive.getinfo(name).file_size, "unpacked bytes")
        with library_failures(_KIND):
            packed = archive.open(name)
        return self._copied(packed)

    def _decompressed(self, file: IO[bytes], dialect: dict[str, str]) -> IO[bytes]:
        for name, (magic, opener) in _COMPRESSIONS.items():
            if re.match(magic, first_bytes(file)):
                dialect["compression"] = name
                return self._copied(opener(file))
        return file

    def _copied(self, packed: IO[bytes]) -> IO[bytes]:
        file = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        next_check = self._context.limits.max_cells  # A cell takes at least a byte.
        with packed:
            for block in _limited_blocks(packed, self._context):
                file.write(block)
                if file.tell() > next_check:
                    self._check_start(file, self._context)
                    next_check = file.seek(0, 2) * 3 // 2
        file.seek(0)
        return file


def workbook_format(archive: zipfile.ZipFile) -> str | None:
    names = archive.namelist()
    if {"content.xml", "META-INF/manifest.xml"} <= set(names):
        return "ods"
    return "xlsx" if "xl/workbook.xml" in names else "xlsb" if "xl/workbook.bin" in names else None


def _main_file_in(folder: Path) -> Path:
    names = sorted(path.name for path in folder.iterdir() if _MAIN_FILE.search(path.name))
    if len(names) != 1:
        raise InputError(
            f"{folder} is a folder, and not one with a single .bed or .mtx file.", "unreadable_file"
        )
    return folder / names[0]


def _main_member(archive: zipfile.ZipFile) -> str:
    names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|\.DS_Store$", name)]
    main = names if len(names) == 1 else list(filter(_MAIN_FILE.search, names))
    if len(main) == 1:
        return main[0]
    if any(re.fullmatch(r"[-\w]{36}/VERSION", name) for name in names):
        advice = "It is a QIIME 2 artifact, but no feature table: unpack it with qiime tools export."
    else:
        advice = "Give the table alone, or one PLINK .bed with its .bim and .fam, or one 10x matrix's folder."
    raise InputError(
        f"The zip archive holds {len(names):,} files ({listing(names)}). {advice}", "unsupported_format"
    )


def _limited_blocks(packed: IO[bytes], context: Context) -> Iterator[bytes]:
    total = unbroken = 0
    while True:
        with library_failures(_KIND):
            block = packed.read(BLOCK_BYTES)
        if not block:
            return
        total += len(block)
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        context.limits.check("max_unpacked_bytes", total, "unpacked bytes")
        if unbroken > context.limits.max_json_bytes:  # JSON may well be one line.
            context.limits.check("max_line_length", unbroken, "characters in a line")
        yield block
