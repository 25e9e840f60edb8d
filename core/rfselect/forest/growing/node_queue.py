"""The nodes that are yet to be searched, in one list for each number of entries.

Taking the largest first puts nodes of one size side by side in a block, where they waste no rows, and keeps
the lengths of successive loops equal, so that the CPU predicts them.
"""

import numpy as np

from rfselect.forest.runtime.compiling import inlined
from rfselect.forest.runtime.records import Workspace

NO_NODE, FIRST_NODE = 0, 1
LEAVES = 0
"""The list of nodes that cannot be split."""


@inlined
def add_waiting(index: int, size: int, work: Workspace) -> None:
    work.nodes[np.uint32(index)].next_waiting = work.waiting[np.uint32(size)]
    work.waiting[np.uint32(size)] = index


@inlined
def take_largest(size: int, smallest: int, work: Workspace) -> tuple[int, int]:
    """A node, or `NO_NODE`, and its list. No waiting node is larger than `size`."""
    while size > smallest and work.waiting[np.uint32(size)] == NO_NODE:
        size -= 1
    index = work.waiting[np.uint32(size)]
    if index != NO_NODE:
        work.waiting[np.uint32(size)] = work.nodes[index].next_waiting
    return index, size
