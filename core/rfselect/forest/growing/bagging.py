"""Drawing the samples that a tree is grown on."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.runtime.compiling import inlined, signed
from rfselect.forest.runtime.records import MAX_WEIGHT, WEIGHT_BITS, Array, Workspace
from rfselect.forest.runtime.streams import advance, mix, scaled
from rfselect.forest.simd.memory import cells_from


class Bagging(NamedTuple):
    """Trees draw subjects from pools: one, or one per class."""

    subject_of: Array
    unit_of: Array
    places: Array
    """Each sample's place among those of its unit, from 0."""
    unit_sizes: Array
    has_replicates: bool
    """A random one of a unit's samples stands for it, so that large units weigh no more."""
    members: Array
    """The subjects that can be drawn, pool after pool."""
    pool_starts: Array
    draws: Array
    """Per pool."""
    replace: bool


@inlined
def sample_of(entry: np.uint32) -> np.uint32:
    return np.uint32(entry >> WEIGHT_BITS)


@inlined
def weight_of(entry: np.uint32) -> int:
    return int(entry & MAX_WEIGHT)


@inlined
def draw_bag(
    bagging: Bagging, state: np.uint64, start: int, drawn: Array, work: Workspace
) -> tuple[int, int]:
    """Fill `drawn`, and the workspace's entries from `start`. Returns where they stop, and their weight."""
    counts = work.subjects
    for subject in range(len(counts)):
        counts[subject] = 0
    for pool in range(len(bagging.draws)):
        members = cells_from(bagging.members, bagging.pool_starts[pool])
        size = bagging.pool_starts[pool + 1] - bagging.pool_starts[pool]
        if bagging.replace:
            for _ in range(bagging.draws[pool]):
                state, bits = advance(state)
                counts[members[scaled(bits, size)]] += 1
            continue
        undrawn = cells_from(work.undrawn, 0)
        for index in range(size):
            undrawn[index] = members[index]
        for _ in range(bagging.draws[pool]):
            state, bits = advance(state)
            pick, size = scaled(bits, size), size - 1
            counts[undrawn[pick]], undrawn[pick] = 1, undrawn[size]
    entries, stop, total, luck = cells_from(work.entries, 0), start, 0, advance(state)[1]
    for sample in range(len(drawn)):
        drawn[sample] = weight = signed(counts[bagging.subject_of[sample]])
        if bagging.has_replicates:
            unit = bagging.unit_of[sample]
            weight *= scaled(mix(mix(luck + unit)), bagging.unit_sizes[unit]) == bagging.places[sample]
        total += weight
        while weight > MAX_WEIGHT:
            entries[stop] = (sample << WEIGHT_BITS) | MAX_WEIGHT
            stop, weight = stop + 1, weight - MAX_WEIGHT
        entries[stop] = (sample << WEIGHT_BITS) | weight
        stop += weight > 0
    return stop, total
