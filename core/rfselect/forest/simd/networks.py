"""Small sorting networks, as straight-line code that keeps a few rows of a block in registers."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types

from rfselect.forest.runtime.compiling import Emit, operation
from rfselect.forest.simd.lanes import I32, VECTOR_BYTES, register_bytes

Comparisons = list[tuple[int, int]]


def odd_even_sort(count: int) -> Comparisons:
    """Batcher's network for the next power of two, without the rows past `count`."""

    def merge(rows: range) -> Comparisons:
        if len(rows) == 2:
            return [(rows[0], rows[1])]
        return merge(rows[0::2]) + merge(rows[1::2]) + list(zip(rows[1:-1:2], rows[2::2], strict=True))

    def sort(rows: range) -> Comparisons:
        half = len(rows) // 2
        return sort(rows[:half]) + sort(rows[half:]) + merge(rows) if half and rows[0] < count else []

    return [pair for pair in sort(range(1 << (count - 1).bit_length())) if pair[1] < count]


def bitonic_merge(count: int, flips: bool = False, first: int = 0) -> Comparisons:
    """Sorts a bitonic sequence, or with `flips` two sorted halves."""
    half = count // 2
    if not half:
        return []
    across = [(first + row, first + (count - 1 - row if flips else half + row)) for row in range(half)]
    return across + bitonic_merge(half, first=first) + bitonic_merge(half, first=first + half)


def on_run(network: Callable[[int], Comparisons], lengths: Sequence[int]) -> Callable[..., Any]:
    """An operation `(keys, first, length)` on neighbouring rows, for any of `lengths`."""

    def define(typing: Any, keys: Any, first: Any, length: Any) -> tuple[Any, Emit]:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            start, done = (
                builder.gep(_rows(builder, values[0], keys), [values[1]]),
                builder.append_basic_block(),
            )
            cases = builder.switch(values[2], done)
            for count in lengths:
                builder.position_at_end(builder.append_basic_block())
                cases.add_case(count, builder.block)
                rows = [builder.gep(start, [I32(row)]) for row in range(count)]
                _compare(context, builder, network(count), rows, rows)
                builder.branch(done)
            builder.position_at_end(done)

        return types.none(keys, types.intp, types.intp), emit

    return operation(define)


def on_spaced_rows(comparisons: Comparisons) -> Callable[..., Any]:
    """An operation `(keys, lower, upper, stride, stop)` on rows `stride` apart, half from each start.

    Row `stop` is read in place of any from there on, and the row after it is written, so that no load has to
    wait for a store.
    """

    def define(typing: Any, keys: Any, lower: Any, upper: Any, stride: Any, stop: Any) -> tuple[Any, Emit]:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
            start, count = _rows(builder, values[0], keys), 1 + max(map(max, comparisons))
            rows = [
                builder.gep(start, [builder.add(first, builder.mul(values[3], first.type(step)))])
                for first in values[1:3]
                for step in range(count // 2)
            ]
            end = builder.gep(start, [values[4]])
            sources, targets = (
                [builder.select(builder.icmp_unsigned("<", row, end), row, spare) for row in rows]
                for spare in (end, builder.gep(end, [I32(1)]))
            )
            _compare(context, builder, comparisons, sources, targets)

        return types.none(keys, *[types.intp] * 4), emit

    return operation(define)


def _rows(builder: Any, pointer: Any, keys: Any) -> Any:
    bits = keys.dtype.bitwidth
    return builder.bitcast(pointer, ir.VectorType(ir.IntType(bits), VECTOR_BYTES * 8 // bits).as_pointer())


def _compare(
    context: Any, builder: Any, comparisons: Comparisons, sources: list[Any], targets: list[Any]
) -> None:
    """Each row is loaded as late, and stored as early, as can be, to spare registers."""
    vector, parts = sources[0].type.pointee, VECTOR_BYTES // register_bytes(context)
    pointer = ir.VectorType(vector.element, vector.count // parts).as_pointer()
    last_use = {row: step for step, pair in enumerate(comparisons) for row in pair}
    for part in range(parts):
        source, target = (
            [builder.gep(builder.bitcast(row, pointer), [I32(part)]) for row in rows]
            for rows in (sources, targets)
        )
        held: dict[int, Any] = {}
        for step, pair in enumerate(comparisons):
            a, b = (held[row] if row in held else builder.load(source[row], align=1) for row in pair)
            less = builder.icmp_unsigned("<", a, b)
            held[pair[0]], held[pair[1]] = builder.select(less, a, b), builder.select(less, b, a)
            for row in pair:
                if last_use[row] == step:
                    builder.store(held[row], target[row], align=1)
