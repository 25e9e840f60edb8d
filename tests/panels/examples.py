"""Small studies with a known answer."""

from functools import cache

import numpy as np
import pandas as pd

import rfselect

QUICK = {"size": 3, "folds": 3, "cv_repeats": 1, "forest": {"trees": 60}, "seed": 1, "threads": 1}
TASKS = ["two", "three", "regression", "survival"]


def study(task="two", samples=90, variables=30, seed=0):
    """The outcome follows g0, g1 and the level "b" of `site`. `twin` nearly copies g0."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(samples, variables))).add_prefix("g")
    X.index = [f"s{seed}_{at}" for at in range(samples)]
    X["site"] = rng.choice(["a", "b", "c"], samples)
    X["twin"] = X.g0 + 0.1 * rng.normal(size=samples)
    signal = (X.g0 - X.g1 + 2 * (X.site == "b") - 0.7 + 0.4 * rng.normal(size=samples)).to_numpy()
    if task == "survival":
        time, end = rng.exponential(np.exp(-1.5 * signal)), rng.exponential(5, samples)
        return X, (np.minimum(time, end), time < end)
    if task == "regression":
        return X, 100 + signal
    labels = np.array(["control", "case"] if task == "two" else ["low", "middle", "high"])
    return X, labels[np.digitize(signal, [0] if task == "two" else [-0.7, 0.7])]


@cache
def built(task="two", model="auto"):
    classes = {"classes": ["control", "case"]} if task == "two" else {}
    return rfselect.panel(*study(task), model=model, **classes, **QUICK)
