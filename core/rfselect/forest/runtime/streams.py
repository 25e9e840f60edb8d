"""Random streams for kernels by Wang Yi's wyrand, seeded through SplitMix64's mixer."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from rfselect.forest.runtime.compiling import Emit, inlined, operation
from rfselect.forest.runtime.records import Array

_STEP = np.uint64(0xA0761D6478BD642F)
_TWIST = np.uint64(0xE7037ED1A0B428DB)


@operation
def _folded_product(typing: Any, first: Any, second: Any) -> tuple[Any, Emit]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), values[0].type)

    return types.uint64(types.uint64, types.uint64), emit


@inlined
def mix(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inlined
def tree_state(seed: np.uint64, tree: int) -> np.uint64:
    """A tree's stream depends on nothing but its forest's seed and its number."""
    return mix(seed + mix(np.uint64(tree + 1) * _STEP))


@inlined
def advance(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state and 64 random bits."""
    state += _STEP
    return state, _folded_product(state, state ^ _TWIST)


@inlined
def scaled(bits: np.uint64, bound: int) -> np.uint32:
    """Uniform on 0 to `bound` - 1, from the upper half of the bits."""
    return np.uint32(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@inlined
def below(stream: Array, bound: int) -> np.uint32:
    """From a stream whose state is the one cell of an array."""
    stream[0], bits = advance(stream[0])
    return scaled(bits, bound)
