"""Building beside scikit-learn's recursive elimination, and predicting beside ranger, in processor time."""

import time
from collections.abc import Callable

import numpy as np
from sklearn.feature_selection import RFE, RFECV

import rfselect
from benchmarks.panels.peers import forest, in_r
from benchmarks.panels.simulations import strong

NEW_SAMPLES = 10_000


def seconds(work: Callable[[], object], times: int = 1) -> float:
    found = []
    for _ in range(times):
        start = time.process_time()
        work()
        found.append(time.process_time() - start)
    return min(found)


def building() -> bool:
    """scikit-learn is timed on one training set, and that is multiplied by the number of fits."""
    X, y = strong(np.random.default_rng(1), 100, 5000)
    spec = rfselect.panel(X, y, folds=2, cv_repeats=1, seed=1, threads=1).run.spec | {
        "folds": None,
        "cv_repeats": None,
    }
    own, fits = seconds(lambda: rfselect.panel(X, y, **spec, threads=1)), 10 * 3 + 1
    nested = fits * seconds(
        lambda: RFECV(forest(True, 100), min_features_to_select=10, step=0.1, cv=5).fit(X[:90], y[:90])
    )
    plain = fits * seconds(
        lambda: RFE(forest(True, 100), n_features_to_select=10, step=0.1).fit(X[:90], y[:90])
    )
    print(
        f"Building: {own:.1f} s. RFECV: {nested:.0f} s ({nested / own:.0f} times). RFE: {plain:.0f} "
        f"s ({plain / own:.1f} times)."
    )
    return own <= nested / 5


def predicting(samples: int) -> bool:
    rng = np.random.default_rng(1)
    X = rng.standard_normal((samples + NEW_SAMPLES, 10))
    y = 1 * (X[:, :3].sum(axis=1) + rng.standard_normal(len(X)) > 0)
    model = rfselect.panel(
        X[:samples], y[:samples], model="forest", folds=2, cv_repeats=1, seed=1, threads=1
    ).model
    own = seconds(lambda: model.predict(X[samples:]), 3)
    ranger = in_r("ranger", x=X[:samples], y=y[:samples], new=X[samples:]).item()
    print(
        f"Predicting, trained on {samples}: {own:.3f} s. ranger: {ranger:.3f} s ({ranger / own:.1f} times)."
    )
    return own <= ranger / 2


def check() -> bool:
    holds = [building(), predicting(100), predicting(2000)]
    return all(holds)
