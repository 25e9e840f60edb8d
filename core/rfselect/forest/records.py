"""The plain data that kernels share."""

from typing import Any, NamedTuple

import numpy as np

Array = Any
"""An array inside a kernel, where numba's typing applies and not NumPy's."""
Record = Any

HAS_MISSING = 1
CATEGORICAL = 2

WEIGHT_BITS = 3
MAX_WEIGHT = (1 << WEIGHT_BITS) - 1
"""A sample that is drawn more often than this takes several entries of the bag."""

LEAF = -1

NODE = np.dtype(
    [
        ("column", np.int32),  # or LEAF
        ("left", np.int32),  # the right child comes next
        ("cut", np.uint32),  # ranks up to this go left
        ("default_left", np.bool_),  # the side of missing values, and of the levels not listed
        ("depth", np.int32),
        ("start", np.int32),  # the node's range in the list of samples that is being passed down the tree
        ("stop", np.int32),
        ("weight", np.int32),
        ("levels_start", np.int64),  # for categories, a sorted range of `Trees.levels`
        ("levels_stop", np.int64),
        ("gain", np.float64),
        ("value", np.float64),
    ],
    align=True,
)


class Columns(NamedTuple):
    """The predictors as a forest sees them, with samples in order of their outcome."""

    ranks: Array
    """A row per column: dense ranks from 1, and 0 where missing."""
    traits: Array
    """`HAS_MISSING` and `CATEGORICAL`, per column."""
    source: Array
    """Each column's row in `values`. A shadow shares its variable's."""
    values: Array
    """The value that each rank stands for. Empty where no forest needs it."""


class Trees(NamedTuple):
    """A batch of grown trees."""

    nodes: Array
    roots: Array
    """Tree `t` is `nodes[roots[t] : roots[t + 1]]`, parents before children."""
    levels: Array
    drawn: Array
    """How often each tree drew each sample."""


class Limits(NamedTuple):
    mtry: int
    min_node_size: int
    min_leaf_size: int
    max_depth: int
    rank_shift: int
    """A key holds, from the top: the rank, from this bit up; a code for the outcome; the weight."""
    plain: bool
    """No column has a trait."""
    smoothed: bool
    """Candidates compete, and are credited, by the mean score of all their cuts and not by the best."""


class Workspace(NamedTuple):
    """One thread's scratch memory for growing trees."""

    stream: Array
    samples: Array
    """The bag's entries, each node's in one range, in order of their outcome."""
    weights: Array
    spill: Array
    subjects: Array
    """How often each was drawn."""
    payload: Array
    """The low bits of the keys of the current node's entries."""
    block: Array
    """A row of keys per entry, a lane per candidate."""
    picked: Array
    pieces: Array
    """The picked columns, transposed."""
    last_drawn_at: Array
    """Per column, the last node that had it as a candidate."""
    channels: Array
    """Three numbers for each class or event time of the current node."""
    tallies: Array
    """Per class or event time, the weight left of the cut in each lane."""
    response: Array
    """Per sample, the number that orders the levels of a category."""
    level_sums: Array
    level_keys: Array
    level_places: Array
    level_counts: Array
    """Per lane, and 0 for a number."""
