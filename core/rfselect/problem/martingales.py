"""What a Cox model of the covariates leaves unexplained: each sample's events, observed less expected."""

import numpy as np

from rfselect.arrays import Floats, Ints
from rfselect.problem.outcome import Outcome

_ROUNDS, _MOST_LOG_RISK = 25, 15
_RHO = 0.3
"""Fleming and Harrington's weight. It costs up to 5% under proportional hazards, and gains more than that
where some long survivors were at high risk, whose plain residuals would drown all others."""


def martingale_residuals(outcome: Outcome, basis: Floats, blocks: Ints) -> Floats:
    """Each block has its own baseline. Breslow's estimate of it and a Poisson step take turns."""
    order = np.lexsort((outcome.y, blocks))
    blocks, event, terms = blocks[order], outcome.event[order], basis[:, order] * np.sqrt(len(order))
    moments = np.cumsum((np.diff(blocks, prepend=-1) != 0) | (np.diff(outcome.y[order], prepend=-1) != 0)) - 1
    block_of = blocks[np.flatnonzero(np.diff(moments, prepend=-1))]
    firsts, ends = (np.searchsorted(block_of, block_of, side) for side in ("left", "right"))
    log_risk = np.zeros(len(order))
    for _ in range(_ROUNDS):
        risk = np.exp(np.clip(log_risk, -_MOST_LOG_RISK, _MOST_LOG_RISK))
        from_on = np.append(np.cumsum(np.bincount(moments, risk)[::-1])[::-1], 0)
        hazard = np.append(
            0, np.cumsum(np.bincount(moments, event) / np.maximum(from_on[:-1] - from_on[ends], 1e-9))
        )
        expected = risk * (hazard[1:] - hazard[firsts])[moments]
        step = (
            np.linalg.solve((terms * expected) @ terms.T + np.eye(len(terms)), terms @ (event - expected))
            @ terms
        )
        log_risk += step / max(1, np.abs(step).max() / 2)
    weight = np.exp(-_RHO * expected)
    residuals: Floats = (event * weight - (1 - weight) / _RHO)[np.argsort(order)]
    return residuals
