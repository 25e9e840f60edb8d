import numpy as np
import pytest

from rfselect.forest.runtime.compiling import entry_point
from rfselect.forest.simd.sorting import SPARE_ROWS, sort_lanes, sorter_for


@entry_point
def _sort(block, rows, sorter):
    sort_lanes(block, rows, sorter)


@pytest.mark.parametrize("kind", [np.uint16, np.uint64])
def test_the_network_sorts_every_length_and_stays_within_its_room(kind):
    rng, lanes = np.random.default_rng(0), 64 // np.dtype(kind).itemsize
    for rows in [*range(1, 600), 1023, 1024, 1025, 2049, 3000, 4096, 5001]:
        block = rng.integers(
            np.iinfo(kind).max, size=(rows + SPARE_ROWS + 1, lanes), dtype=kind, endpoint=True
        )
        before = block.copy()
        _sort(block, rows, sorter_for(block.dtype))
        assert (block[:rows] == np.sort(before[:rows], axis=0)).all()
        assert (block[-1] == before[-1]).all()
