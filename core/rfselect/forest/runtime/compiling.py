"""How kernels are compiled and specialised."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.ccallback import CFunc
from numba.extending import intrinsic, overload

from rfselect.forest.runtime.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Emit = Callable[..., Any]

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
            compiled: Any = CFunc(function, (signature.args, signature.return_type), {}, {"_nrt": False})
            compiled._cache = KernelCache(function)
            compiled.compile()
            _standalone[function, signature] = compiled
        return int(_standalone[function, signature].address)


def _prepare(function: Callable[..., Any], signature: tuple[Any, ...]) -> Callable[..., Any]:
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Callable[..., Any], dispatcher.compile(signature))
