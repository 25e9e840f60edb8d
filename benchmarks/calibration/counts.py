"""Simulated counts. Depth and composition are drawn before any scaling, as they arise in a sequencer."""

from functools import partial

import numpy as np

from benchmarks.calibration.designs import Case

MARKERS = 20


def counts(
    rng,
    strength=1,
    *,
    samples=80,
    variables=1500,
    markers=MARKERS,
    fold=3.0,
    deeper=1.0,
    abundant=False,
    sparse=False,
    dispersion=0.3,
    failed=None,
    estimated=False,
    numeric=False,
):
    """Negative-binomial counts whose first columns are raised in the cases, which are sequenced `deeper`.

    `failed` is the share of its reads that one control gets. With `numeric`, the outcome runs from 0 to 1.
    """
    y = rng.random(samples) if numeric else np.arange(samples) % 2
    means = np.exp(rng.normal(-1.5, 2, variables) if sparse else rng.normal(3.5, 1.5, variables))
    if sparse:
        means[:markers], dispersion = np.exp(rng.normal(1.5, 1, markers)), 1.0
    if abundant:
        means = np.sort(means)[::-1]
    true = np.arange(variables) < markers * strength
    amounts = means * fold ** np.outer(y, true) * rng.gamma(1 / dispersion, dispersion, (samples, variables))
    reads = means.sum() * np.exp(rng.normal(0, 0.3, samples)) * deeper**y
    reads[0] *= failed or 1
    X = rng.poisson(amounts * (reads / amounts.sum(axis=1))[:, None]).astype(float)
    if estimated:
        X *= rng.uniform(0.8, 1, X.shape)
    return Case(X, y, true)


COUNTS = {
    "cases 1.6 times as deep": partial(counts, deeper=1.6),
    "the markers are the most abundant": partial(counts, abundant=True),
    "sparse, cases 3 times as deep": partial(counts, sparse=True, deeper=3),
    "weak markers, cases 1.6 times as deep": partial(counts, deeper=1.6, fold=1.6),
    "weak markers, one library at 3%": partial(counts, deeper=1.6, fold=1.6, failed=0.03),
    "a fifth of the genes raised": partial(counts, markers=300, fold=2),
    "estimated counts": partial(counts, deeper=1.6, fold=1.6, estimated=True),
    "4 v 4": partial(counts, samples=8, markers=150, deeper=1.6, dispersion=0.08),
    "sparse, depth follows a number": partial(counts, sparse=True, deeper=5, fold=6, numeric=True),
}
