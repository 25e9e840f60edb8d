"""Compiling or loading the common kernels ahead of the first job."""

import numpy as np

from rfselect.library import select


def warm_up() -> None:
    """Covers the default method, Vita and Boruta for two classes in under 255 samples."""
    X = np.random.default_rng(0).normal(size=(20, 4))
    select(X, np.arange(20) % 2, forest={"trees": 2}, seed=0, threads=1)
