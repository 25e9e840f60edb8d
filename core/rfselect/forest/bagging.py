"""Drawing the samples that a tree is grown on."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.compiling import inlined
from rfselect.forest.records import MAX_WEIGHT, Array, Workspace
from rfselect.forest.streams import below


class Bagging(NamedTuple):
    """Trees draw units, which are samples or whole subjects, from pools: one, or one per class."""

    unit_of: Array
    """Each sample's unit."""
    members: Array
    """The units that can be drawn, pool after pool."""
    pool_starts: Array
    draws: Array
    """Per pool."""
    replace: bool


@inlined
def draw_bag(bagging: Bagging, drawn: Array, work: Workspace) -> tuple[int, int]:
    """Fill `drawn` and the workspace's entries. Returns the number of entries and their total weight."""
    counts, members = work.units, work.spill
    for unit in range(len(counts)):
        counts[unit] = 0
    for pool in range(len(bagging.draws)):
        start, size = bagging.pool_starts[pool], bagging.pool_starts[pool + 1] - bagging.pool_starts[pool]
        for index in range(size):
            members[index] = bagging.members[start + index]
        for _ in range(bagging.draws[pool]):
            index = below(work.stream, size)
            counts[members[index]] += 1
            if not bagging.replace:
                size -= 1
                members[index] = members[size]
    entries, total = np.uint32(0), 0
    for sample in range(len(drawn)):
        weight = np.int64(counts[bagging.unit_of[sample]])
        drawn[sample] = weight
        total += weight
        while weight > MAX_WEIGHT:
            work.samples[entries], work.weights[entries] = sample, MAX_WEIGHT
            entries, weight = np.uint32(entries + 1), weight - MAX_WEIGHT
        work.samples[entries], work.weights[entries] = sample, weight
        entries = np.uint32(entries + (weight > 0))
    return int(np.int64(entries)), total
