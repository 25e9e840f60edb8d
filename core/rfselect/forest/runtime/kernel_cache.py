"""Compiled kernels on disk, in place of numba's own cache.

That one does not notice a change in a callee's file, fails on a full disk or a damaged file, and has an index
that unlike CPUs can overwrite for each other. Here one checksummed file holds one kernel, and its name covers
all that the code depends on.
"""

import hashlib
import inspect
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import zstandard
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from rfselect.caching import cache_folder, keep

log = logging.getLogger("rfselect")


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = zstandard.decompress(self._path(signature, context.codegen()).read_bytes())
        except (OSError, zstandard.ZstdError):
            log.info("Compiling %s for this kind of data. This happens once.", self._function.__name__)
            return None
        return CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses that hold in this process alone
            content = zstandard.ZstdCompressor(write_checksum=True).compress(dumps(compiled._reduce()))
            keep(self._path(signature, compiled.codegen), content)

    def _path(self, signature: Any, codegen: Any) -> Path:
        own_file = Path(inspect.getfile(self._function))
        tools = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
        kernel = self._function.__module__, signature, _sources(own_file.parent, "*.py")
        folder = cache_folder() / f"kernels-{_sources(Path(__file__).parents[1], '*/**/*.py')}"
        variant = _digest(repr((tools, codegen.magic_tuple(), kernel)).encode())
        return folder / f"{self._function.__name__}-{variant}"


@cache
def _sources(folder: Path, pattern: str) -> str:
    return _digest(b"".join(path.read_bytes() for path in sorted(folder.glob(pattern))))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
