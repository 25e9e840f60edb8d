"""What the criteria read while they scan the cuts of a block.

A channel holds a few numbers of one class or event time in a node. Each criterion names them.
"""

from typing import NamedTuple

import numpy as np

from rfselect.forest.runtime.compiling import inlined
from rfselect.forest.runtime.records import Record, Workspace
from rfselect.forest.simd.lanes import Lanes, fill_from, load, load_like
from rfselect.forest.simd.memory import cells_from, lane_count

CHANNEL_WIDTH = 3


class Totals(NamedTuple):
    """Of each lane's node."""

    whole: Lanes
    """Its weight, n."""
    second: Lanes
    """The weight of the second of two classes."""
    heaviest: int
    """The greatest n in the block."""
    most_channels: int


@inlined
def spread_channels(search: Record, most: int, work: Workspace) -> None:
    """Give a search's lanes, and those after them, its channels. Empty ones make up the number."""
    like, own = load(work.block, 0), cells_from(work.channels, CHANNEL_WIDTH * search.start)
    for at in range(CHANNEL_WIDTH * most):
        value = own[at] if at < CHANNEL_WIDTH * search.channels else np.float32(0)
        fill_from(cells_from(work.lane_channels, 2 * at * lane_count(work) + search.lane), like, value)


@inlined
def channel_lanes(channel: int, quantity: int, like: Lanes, work: Workspace) -> Lanes:
    """One quantity of a channel, for each lane's node. Every other row is room for `fill_from` to overrun."""
    return load_like(work.lane_channels, 2 * (CHANNEL_WIDTH * channel + quantity), like)


@inlined
def sides_product(left: Lanes, whole: Lanes) -> Lanes:
    """n_left n_right."""
    return left * (whole - left)
