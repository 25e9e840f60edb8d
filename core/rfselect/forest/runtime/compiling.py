"""How kernels are compiled, specialised and cached."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic, overload

from rfselect.caching import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
Emit = Callable[..., Any]

log = logging.getLogger("rfselect")

# Kernels allocate nothing, so they can do without numba's reference counts, which are atomic and slow.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INTERNAL = {**_OPTIONS, "no_cpython_wrapper": True}
_preparing = threading.Lock()
_standalone: dict[object, Any] = {}

signed = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves an unsigned number unsigned, and mixing the two kinds gives a float."""


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(forceinline=False, **_INTERNAL)(function))


def inlined(function: Function) -> Function:
    """A kernel that is merged into its callers, since passing arrays and vectors costs more than it does."""
    return cast(Function, numba.njit(forceinline=True, **_INTERNAL)(function))


def operation(define: Callable[..., tuple[Any, Emit]]) -> Callable[..., Any]:
    """An operation for kernels. `define` gives its signature, and a function that emits its LLVM code."""
    return intrinsic(define)  # type: ignore[no-any-return]


def by_first_type(implementations: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """One name for several kernels, chosen at compile time by the named tuple that comes first."""

    @wraps(next(iter(implementations.values())))
    def name(*arguments: Any) -> Any:
        raise NotImplementedError("only kernels can call this")

    @overload(name, jit_options={"forceinline": True, **_INTERNAL}, strict=False)  # type: ignore[untyped-decorator]
    @wraps(name)
    def choose(*arguments: Any) -> Any:
        return implementations[arguments[0].instance_class]

    return name


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, once for each set of argument types, and keep it on disk."""
    prepared: dict[object, Callable[..., Any]] = {}

    @wraps(function)
    def call(*arguments: Any) -> Any:
        key = _type_key(arguments)
        if key not in prepared:
            with _preparing:
                if key not in prepared:
                    prepared[key] = _prepare(function, tuple(map(numba.typeof, arguments)))
        return prepared[key](*arguments)

    return cast(Function, call)


def _type_key(value: Any) -> object:
    """Tells apart what `numba.typeof` does, at a tenth of its cost."""
    if isinstance(value, tuple):
        return type(value), *map(_type_key, value)
    if hasattr(value, "flags"):
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.f_contiguous, flags.writeable
    return type(value)


def address_of(function: Callable[..., Any], signature: Any) -> int:
    """Compile a function on its own, for kernels to call by address, so that they do not each compile it."""
    with _preparing:
        if (function, signature) not in _standalone:
            with _cache_for(function, signature) as cached:
                _standalone[function, signature] = numba.cfunc(signature, cache=cached, _nrt=False)(function)
        return int(_standalone[function, signature].address)


def _prepare(function: Callable[..., Any], signature: tuple[Any, ...]) -> Callable[..., Any]:
    with _cache_for(function, signature) as cached:
        dispatcher = numba.njit(cache=cached, **_OPTIONS)(function)
    return cast(Callable[..., Any], dispatcher.compile(signature))


@contextmanager
def _cache_for(function: Callable[..., Any], signature: Any) -> Iterator[bool]:
    """Point numba to a folder, and say if it is writable. If not, each process compiles for itself."""
    # A folder per signature: processes that compile at once would race for the slots of a shared index.
    folder = _kernel_folder() / f"{function.__name__}-{_digest(repr(signature).encode())}"
    if not any(folder.glob("*/*.nbc")):
        log.info("Compiling %s for this kind of data. This happens once.", function.__name__)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        yield os.access(folder, os.W_OK)
    finally:
        numba.config.CACHE_DIR = users_folder


@cache
def _kernel_folder() -> Path:
    """Named after all kernel sources, because numba does not notice a change in a callee's file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return cache_folder() / f"kernels-{_digest(sources + numba.__version__.encode())}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
