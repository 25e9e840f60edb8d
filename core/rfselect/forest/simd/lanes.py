"""A SIMD vector type for kernels, with one candidate variable in each lane.

The operations emit generic LLVM vectors, so they run on any CPU and give the same bits on each.
Integer lanes are unsigned. In an operator, a scalar on the right stands for that value in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from rfselect.forest.runtime.compiling import Emit, operation

Lanes = Any
VECTOR_BYTES = 64

I32 = ir.IntType(32)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"Lanes({element} x {count})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = ir.IntType(1) if lanes.element == types.boolean else manager[lanes.element].get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def register_bytes(context: Any) -> int:
    """Code that holds many vectors runs once for each part of this size, or it would run out of registers."""
    *_, features = context.codegen().magic_tuple()
    return VECTOR_BYTES if "+avx512bw" in features else VECTOR_BYTES // 2


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: LanesType) -> Any:
    if isinstance(given, LanesType):
        return value
    blank = ir.Constant(context.get_value_type(lanes), None)
    first = builder.insert_element(blank, context.cast(builder, value, given, lanes.element), I32(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(I32, lanes.count), None))


def _define_operator(
    functions: list[Any], on_integers: str, on_floats: str = "", compares: bool = False
) -> None:
    def result(left: Any, right: Any) -> Any:
        if not isinstance(left, LanesType) or not (right == left or isinstance(right, types.Number)):
            return None
        return LanesType(types.boolean, left.count) if compares else left

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = signature.args
        operands = values[0], _spread(context, builder, values[1], right, left)
        real = isinstance(left.element, types.Float)
        if compares:
            return (builder.fcmp_ordered if real else builder.icmp_unsigned)(on_integers, *operands)
        return getattr(builder, on_floats if real else on_integers)(*operands)

    for function in functions:
        type_callable(function)(lambda context: result)
        for right in (LanesType, types.Number):
            lower_builtin(function, LanesType, right)(emit)


_define_operator([operator.add, operator.iadd], "add", "fadd")
_define_operator([operator.sub], "sub", "fsub")
_define_operator([operator.mul], "mul", "fmul")
_define_operator([operator.truediv], "", "fdiv")
_define_operator([operator.and_], "and_")
_define_operator([operator.or_], "or_")
_define_operator([operator.xor], "xor")
_define_operator([operator.lshift], "shl")
_define_operator([operator.rshift], "lshr")
for _function, _symbol in [(operator.gt, ">"), (operator.ge, ">="), (operator.lt, "<"), (operator.eq, "==")]:
    _define_operator([_function], _symbol, compares=True)


def _intrinsic(builder: Any, name: str, result: Any, values: Any, fastmath: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values, fastmath=fastmath)


def _row_address(context: Any, builder: Any, table: Any, array: Any, row: Any, lanes: LanesType) -> Any:
    data = context.make_array(table)(context, builder, array).data
    first = builder.gep(data, [builder.mul(row, row.type(lanes.count))])
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


@operation
def load(typing: Any, table: Any, row: Any) -> tuple[Any, Emit]:
    """A row of a table whose rows are `VECTOR_BYTES` long."""
    lanes = LanesType(table.dtype, VECTOR_BYTES * 8 // table.dtype.bitwidth)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, table, values[0], values[1], lanes), align=1)

    return lanes(table, types.intp), emit


@operation
def load_like(typing: Any, table: Any, row: Any, like: Any) -> tuple[Any, Emit]:
    """A row of a table whose rows have as many lanes as `like`."""
    lanes = LanesType(table.dtype, like.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row_address(context, builder, table, values[0], values[1], lanes), align=1)

    return lanes(table, types.intp, like), emit


@operation
def store(typing: Any, table: Any, row: Any, lanes: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row_address(context, builder, table, values[0], values[1], lanes), align=1)

    return types.none(table, types.intp, lanes), emit


@operation
def fill_from(typing: Any, cells: Any, like: Any, value: Any) -> tuple[Any, Emit]:
    """Write `value` to as many cells as `like` has lanes."""
    lanes = LanesType(cells.dtype, like.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _spread(context, builder, values[2], value, lanes)
        builder.store(vector, builder.bitcast(values[0], vector.type.as_pointer()), align=1)

    return types.none(cells, like, value), emit


@operation
def filled(typing: Any, like: Any, value: Any) -> tuple[Any, Emit]:
    """Lanes of the type of `like`, all holding `value`."""
    return like(like, value), lambda context, builder, _, values: _spread(
        context, builder, values[1], value, like
    )


@operation
def lane_numbers(typing: Any, like: Any) -> tuple[Any, Emit]:
    return like(like), lambda context, *_: ir.Constant(context.get_value_type(like), list(range(like.count)))


@operation
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], values[1], _spread(context, builder, values[2], otherwise, chosen))

    return chosen(mask, chosen, otherwise), emit


@operation
def greater(typing: Any, first: Any, second: Any) -> tuple[Any, Emit]:
    """Of each pair of floats. Unlike `where`, this keeps a running maximum off the mask registers."""
    return first(first, second), lambda context, builder, _, values: _intrinsic(
        builder, f"llvm.maxnum.v{first.count}f32", values[0].type, values, ("nnan", "nsz")
    )


@operation
def floats(typing: Any, integers: Any) -> tuple[Any, Emit]:
    """In single precision. Each lane, or its low 32 bits, is read as a signed number."""
    result = LanesType(types.float32, integers.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        resize = builder.sext if integers.element.bitwidth < 32 else builder.trunc
        words = resize(values[0], ir.VectorType(I32, integers.count))
        return builder.sitofp(words, context.get_value_type(result))

    return result(integers), emit


@operation
def ones_in(typing: Any, bits: Any) -> tuple[Any, Emit]:
    """How many bits are set, in a whole number or in each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = values[0].type
        name = f"v{kind.count}{kind.element}" if isinstance(bits, LanesType) else str(kind)
        return _intrinsic(builder, f"llvm.ctpop.{name}", kind, values)

    return bits(bits), emit


def _folded(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """Every lane combined with all others, in an order that is the same on any CPU."""
    count = vector.type.count
    for power in reversed(range(count.bit_length() - 1)):
        partners = ir.Constant(ir.VectorType(I32, count), [lane ^ (1 << power) for lane in range(count)])
        vector = combine(vector, builder.shuffle_vector(vector, vector, partners))
    return vector


@operation
def lane_sum(typing: Any, lanes: Any) -> tuple[Any, Emit]:
    """Of 64-bit lanes."""
    real = isinstance(lanes.element, types.Float)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sums = _folded(builder, values[0], builder.fadd if real else builder.add)
        return builder.extract_element(sums, I32(0))

    return (types.float64 if real else types.int64)(lanes), emit


@operation
def first_greatest(typing: Any, scores: Any) -> tuple[Any, Emit]:
    """The first lane that holds the greatest score."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        greatest = _folded(
            builder, values[0], lambda a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
        )
        found = builder.bitcast(builder.fcmp_ordered("==", values[0], greatest), ir.IntType(scores.count))
        return builder.zext(builder.cttz(found, cgutils.true_bit), context.get_value_type(types.intp))

    return types.intp(scores), emit
