"""Turning whole columns into rows with shuffles, which beats picking a large node's ranks one by one.

Shuffles are cheap only within 16 bytes, so the result is left in pieces of that size: one sample's ranks in a
group of columns. A tile is one vector from each column of a group.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from rfselect.forest.runtime.compiling import Emit, operation
from rfselect.forest.runtime.records import Array
from rfselect.forest.simd.lanes import I32, VECTOR_BYTES, register_bytes

PIECE_BYTES = 16
_PIECES = VECTOR_BYTES // PIECE_BYTES


def new_ranks(columns: int, samples: int, kind: np.dtype[Any]) -> Array:
    """With room after it, since the last tile of a column reads past that column's end."""
    return np.empty(columns * samples + VECTOR_BYTES, kind)[:-VECTOR_BYTES].reshape(columns, samples)


def piece_offsets(ranks: Array) -> Array:
    """Where each sample's piece starts, in bytes. In a tile, sample q * width + j is piece q of vector j."""
    samples, width = ranks.shape[1], PIECE_BYTES // ranks.itemsize
    offsets = PIECE_BYTES * np.arange(-(-samples // (width * _PIECES)) * width * _PIECES, dtype=np.uint32)
    return offsets.reshape(-1, width, _PIECES).transpose(0, 2, 1).ravel()


def _shuffled(builder: Any, first: Any, second: Any, order: Any) -> Any:
    order = list(order)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(order)), order))


def _transposed(builder: Any, vectors: list[Any], width: int) -> Iterator[Any]:
    """Interleave the pieces' lower halves, and finish with those before the upper, to spare registers."""
    if len(vectors) == 1:
        yield vectors[0]
        return
    count, half = vectors[0].type.count, len(vectors) // 2
    lower = [at - at % width + at % width // 2 + at % 2 * count for at in range(count)]
    for offset in (0, width // 2):
        order = [lane + offset for lane in lower]
        paired = [_shuffled(builder, vectors[at], vectors[at + half], order) for at in range(half)]
        yield from _transposed(builder, paired, width)


def _address(builder: Any, start: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(cgutils.pointer_add(builder, start, offset), kind.as_pointer())


@operation
def transpose_tile(typing: Any, ranks: Any, group: Any, tile: Any, pieces: Any) -> tuple[Any, Emit]:
    """Write tile number `tile` of the columns listed in `group` to its place in `pieces`."""
    width = PIECE_BYTES * 8 // ranks.dtype.bitwidth

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        table, size = context.make_array(ranks)(context, builder, values[0]), values[2].type
        step, stride = register_bytes(context), builder.extract_value(table.strides, 0)
        vector = ir.VectorType(context.get_value_type(ranks.dtype), width * step // PIECE_BYTES)
        source = cgutils.pointer_add(builder, table.data, builder.mul(values[2], size(VECTOR_BYTES)))
        target = cgutils.pointer_add(builder, values[3], builder.mul(values[2], size(width * VECTOR_BYTES)))
        listed = (builder.load(builder.gep(values[1], [size(at)])) for at in range(width))
        columns = [
            cgutils.pointer_add(builder, source, builder.mul(builder.zext(row, size), stride))
            for row in listed
        ]
        for part in range(0, VECTOR_BYTES, step):
            vectors = [builder.load(_address(builder, column, part, vector), align=1) for column in columns]
            for at, result in enumerate(_transposed(builder, vectors, width)):
                builder.store(result, _address(builder, target, at * VECTOR_BYTES + part, vector), align=1)

    return types.none(ranks, group, types.intp, pieces), emit


@operation
def transposed_row(typing: Any, ranks: Any, pieces: Any, offset: Any, like: Any) -> tuple[Any, Emit]:
    """The ranks of the sample at `offset`, in lanes like `like`. `pieces` has a row per group of columns."""
    width = PIECE_BYTES * 8 // ranks.dtype.bitwidth

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, size = context.make_array(pieces)(context, builder, values[1]), values[2].type
        start = cgutils.pointer_add(builder, table.data, values[2])
        kind, stride = (
            ir.VectorType(context.get_value_type(ranks.dtype), width),
            builder.extract_value(table.strides, 0),
        )
        parts = [
            builder.load(_address(builder, start, builder.mul(stride, size(group)), kind), align=1)
            for group in range(max(1, like.count // width))
        ]
        while len(parts) > 1:
            joined = range(2 * parts[0].type.count)
            parts = [_shuffled(builder, parts[at], parts[at + 1], joined) for at in range(0, len(parts), 2)]
        row = _shuffled(builder, parts[0], parts[0], range(like.count))
        return builder.zext(row, context.get_value_type(like))

    return like(ranks, pieces, types.intp, like), emit
