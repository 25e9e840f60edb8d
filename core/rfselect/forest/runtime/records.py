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
"""An entry of a bag holds a sample's number, and below it a weight. A heavier sample takes several."""

WHOLE, SECOND, MIN_LEAF = 0, 2, 4
"""Rows of `Workspace.lane_totals`. Each is followed by room for what `fill_from` writes past its end."""

LEAF = -1
NO_SCORE = -1.0
MISSING_LAST = -1

NODE = np.dtype(
    [
        ("column", np.int32),  # or LEAF
        ("left", np.uint32),  # the right child comes next
        ("cut", np.uint32),  # ranks up to this go left
        ("default_left", np.bool_),  # the side of missing values, and of the levels not listed
        ("depth", np.uint32),
        ("start", np.uint32),  # the node's range in the list of samples that is being passed down the tree
        ("stop", np.uint32),
        ("weight", np.uint32),
        ("levels_start", np.uint32),  # for categories, a sorted range of `Trees.levels`
        ("levels_stop", np.uint32),
        ("next_waiting", np.uint32),
        ("gain", np.float32),  # for checking a tree against the oracle
        ("seed", np.uint64),
        ("value", np.float64),
    ],
    align=True,
)

SEARCH = np.dtype(
    [
        # The node, as its criterion sums it up.
        ("node", np.uint32),
        ("start", np.int64),
        ("rows", np.int64),
        ("weight", np.int64),
        ("second", np.int64),  # the weight of the second of two classes
        ("channels", np.int64),  # its rows of `Workspace.channels`
        ("min_leaf", np.int64),
        ("gain_per_score", np.float64),
        ("enough", np.float64),  # a score that ends the search
        ("chance", np.float64),  # the mean score of a cut that has nothing to do with the outcome
        # Its candidates.
        ("number", np.uint32),
        ("state", np.uint64),  # of its random stream
        ("remaining", np.int64),
        ("chosen", np.int64),  # in a conditional forest, the column to search next
        ("reserve", np.int64),  # and the one after it
        ("lane", np.int64),  # the first of its `count` lanes in the current block
        ("count", np.int64),
        ("all_categories", np.bool_),
        ("masks", np.int64),  # how many of `Workspace.masks` it fills
        # The best split so far.
        ("score", np.float64),
        ("best_lane", np.int64),  # or -1 if it came from an earlier block
        ("column", np.uint32),
        ("low", np.uint32),  # the last rank that goes left, 0 being missing; for a category, the last place
        ("high", np.uint32),  # the next rank in the node
        ("position", np.int64),  # the entries that go left
        ("ordering", np.int64),  # which ordering of a category's levels, or `MISSING_LAST`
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
    donors: Array
    """Unless empty, the second half of the columns is not stored: it is the first, read at these samples."""


class Trees(NamedTuple):
    """A batch of grown trees, if they are kept."""

    nodes: Array
    roots: Array
    """Tree `t` is `nodes[roots[t] : roots[t + 1]]`, parents before children."""
    levels: Array
    drawn: Array
    """How often each tree drew each sample."""


class GrowthLimits(NamedTuple):
    mtry: int
    min_node_size: int
    min_leaf_size: int
    max_depth: int
    rank_shift: int
    """A key holds, from the top: the rank, from this bit up; a code for the outcome; the weight."""
    weight_bits: int
    """More than `WEIGHT_BITS` where a key stands for all the entries of its rank and class."""
    plain: bool
    """No column has a trait."""
    smoothed: bool
    """Candidates compete, and are credited, by the mean score of all their cuts and not by the best."""
    trees_at_once: int
    keeps_trees: bool
    """Without this, only the gains are of use."""
    cuts_midway: bool
    """Between two in-bag values, and not at the lower."""


class Workspace(NamedTuple):
    """One thread's scratch memory for growing several trees at once."""

    subjects: Array
    """How often each was drawn."""
    undrawn: Array
    entries: Array
    """Two halves, and then one node's donors.

    Each node has a range of one half, in order of outcome. Its children share that range of the other.
    """
    payload: Array
    """Per entry, the low bits of its keys."""
    response: Array
    """Per entry, the number that orders the levels of a category."""
    channels: Array
    """From the row of a node's first entry, three numbers for each of its classes or event times."""
    nodes: Array
    waiting: Array
    """By their number of entries, the heads of the lists of nodes that are yet to be searched."""
    searches: Array
    """Those that have lanes of the block, and last a spare one."""
    picked: Array
    """Each lane's column."""
    picked_rows: Array
    """Its row of ranks."""
    borrows: Array
    """Per lane, whether it reads that row through the donors."""
    last_drawn_at: Array
    """Per column, the last search that had it as a candidate."""
    pieces: Array
    """The picked columns, transposed."""
    piece_of: Array
    """Per sample."""
    masks: Array
    mask_bits: Array
    bit_counts: Array
    """These three serve `counting`: one node's masks, a vector for each, and a vector for each lane."""
    block: Array
    """A row of keys per entry, a lane per candidate."""
    sorter: int
    """The address of the code that sorts the block."""
    lane_totals: Array
    lane_channels: Array
    tallies: Array
    """Per class or event time, the weight left of the cut in each lane."""
    scores: Array
    positions: Array
    """Per lane, the entries left of its best cut."""
    level_sums: Array
    """Room for three sums per level. Each user lays them out its own way, and leaves them 0."""
    level_keys: Array
    level_places: Array
    level_counts: Array
    """Per lane, and 0 for a number."""
    stop: Array
    """One flag for all threads. Once it is set, kernels soon return, and their work is void."""
