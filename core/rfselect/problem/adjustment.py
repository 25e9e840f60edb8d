"""Taking batches and subjects out of the predictors, so that no column can stand in for them."""

import numpy as np

from rfselect.data.dataset import Floats
from rfselect.problem.design import Design


def adjusted(values: Floats, design: Design, random: np.random.Generator) -> Floats:
    """`values` has a row per numeric column."""
    blocks = design.strata if design.adjustment == "rank within strata" else design.blocks
    order, sizes = np.argsort(blocks, kind="stable"), np.bincount(blocks)
    starts = np.cumsum(sizes) - sizes
    if design.adjustment == "centre within blocks":
        known = ~np.isnan(values)
        sums = np.add.reduceat(np.where(known, values, 0)[:, order], starts, axis=1)
        counts = np.add.reduceat(known[:, order], starts, axis=1, dtype=np.int64)
        centred: Floats = values - (sums / np.maximum(counts, 1))[:, blocks]
        return centred
    # Ties fall at random, with missing values lowest. Tied ranks would differ by stratum and give it away.
    quantiles = np.empty_like(values)
    for members in np.split(order, starts[1:]):
        shuffled = random.permuted(np.broadcast_to(members, (len(values), len(members))), axis=1)
        own = np.nan_to_num(np.take_along_axis(values, shuffled, axis=1), nan=-np.inf)
        ranked = np.take_along_axis(shuffled, np.argsort(own, axis=1, kind="stable"), axis=1)
        places = (np.arange(len(members)) + random.random(own.shape)) / len(members)
        np.put_along_axis(quantiles, ranked, places, axis=1)
    return quantiles
