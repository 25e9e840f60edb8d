"""Drawing the samples that a tree is grown on."""

from typing import NamedTuple

import numpy as np

from rfselect.forest.compiling import inlined
from rfselect.forest.records import MAX_WEIGHT, Array, Workspace
from rfselect.forest.streams import below, mix, next_bits, scaled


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
def draw_bag(bagging: Bagging, drawn: Array, work: Workspace) -> tuple[int, int]:
    """Fill `drawn` and the workspace's entries. Returns the number of entries and their total weight."""
    counts, members = work.subjects, work.spill
    for subject in range(len(counts)):
        counts[subject] = 0
    for pool in range(len(bagging.draws)):
        start, size = bagging.pool_starts[pool], bagging.pool_starts[pool + 1] - bagging.pool_starts[pool]
        for index in range(size):
            members[index] = bagging.members[start + index]
        for _ in range(bagging.draws[pool]):
            pick = below(work.stream, size)
            counts[members[pick]] += 1
            if not bagging.replace:
                size -= 1
                members[pick] = members[size]
    entries, total, luck = np.uint32(0), 0, next_bits(work.stream)
    for sample in range(len(drawn)):
        drawn[sample] = weight = int(np.int64(counts[bagging.subject_of[sample]]))
        if bagging.has_replicates:
            unit = bagging.unit_of[sample]
            weight *= scaled(mix(mix(luck + unit)), bagging.unit_sizes[unit]) == bagging.places[sample]
        total += weight
        while weight > MAX_WEIGHT:
            work.samples[entries], work.weights[entries] = sample, MAX_WEIGHT
            entries, weight = np.uint32(entries + 1), weight - MAX_WEIGHT
        work.samples[entries], work.weights[entries] = sample, weight
        entries = np.uint32(entries + (weight > 0))
    return int(np.int64(entries)), total
