import numpy as np
import pandas as pd

from rfselect.arrays import pack, unpack
from rfselect.parts import Control, Stage

QUICK = {"method": "vita", "forest": {"trees": 150}, "seed": 1, "threads": 1}


def marked(samples=60, variables=200, markers=3, shift=2.0, seed=0):
    """Two classes of unequal size. The first variables are markers."""
    X = np.random.default_rng(seed).normal(size=(samples, variables))
    y = np.arange(samples) % 3 == 0
    X[:, :markers] += shift * y[:, None]
    return pd.DataFrame(X).add_prefix("v"), np.where(y, "ill", "well")


def findings(result):
    return result.document.model_dump(exclude={"run"})


def run_as_workers_do(make_plan):
    """A fresh plan for every step, the parts backwards, and everything through its stored form."""
    step = make_plan().first_stage()
    while isinstance(step, Stage):
        state = unpack(pack(step.state))
        outputs = [pack(make_plan().run_part(state, at, Control())) for at in reversed(range(step.parts))]
        step = make_plan().advance(state, map(unpack, reversed(outputs)), Control())
    return step
