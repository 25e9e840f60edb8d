"""Array types, and named arrays as bytes: how stages, parts and results are stored. Nothing is pickled."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


def spaced(count: int, most: int) -> Ints:
    """At most so many of `count` positions, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(packed: bytes) -> Arrays:
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        return dict(archive)
