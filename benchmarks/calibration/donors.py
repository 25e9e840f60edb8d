"""Simulated donors with many cells each."""

from functools import partial

import numpy as np

from benchmarks.calibration.designs import Case


def donors(rng, strength=1, *, count=16, cells=(60, 60), variables=500, markers=25, types=None):
    """`cells` bounds a donor's number of them. `types` gives the cell types' shares in controls and cases."""
    classes, sizes = np.arange(count) % 2, rng.integers(cells[0], cells[1] + 1, count)
    donor = np.repeat(np.arange(count), sizes)
    true = np.arange(variables) < markers * strength
    X = (0.5 * rng.normal(size=(count, variables)) + 1.1 * np.outer(classes, true))[donor]
    X += rng.normal(size=X.shape)
    options = {"groups": donor}
    if types:
        shares = [rng.dirichlet(8 * np.array(types[own])) for own in classes]
        kind = np.concatenate(
            [rng.choice(len(own), size, p=own) for own, size in zip(shares, sizes, strict=True)]
        )
        X = X * rng.uniform(0.7, 1.3, (len(types[0]), variables))[kind]
        X += 2 * rng.normal(size=(len(types[0]), variables))[kind]
        options["strata"] = kind
    return Case(X, classes[donor], true, options=options)


def averaged(case):
    """What a lab would do first: take out each cell type's mean, and then average each donor."""
    X, donor = case.X.copy(), case.options["groups"]
    for kind in np.unique(kinds := case.options.get("strata", 0 * donor)):
        X[kinds == kind] -= X[kinds == kind].mean(axis=0)
    means = np.array([X[donor == own].mean(axis=0) for own in np.unique(donor)])
    return Case(means, case.y[np.unique(donor, return_index=True)[1]], case.true)


DONORS = {
    "16 donors x 60 cells": donors,
    "5 to 100 cells a donor": partial(donors, cells=(5, 100)),
    "three cell types": partial(donors, cells=(30, 90), types=[(0.5, 0.3, 0.2)] * 2),
    "cell types follow the outcome": partial(
        donors, cells=(30, 90), types=[(0.6, 0.2, 0.2), (0.2, 0.5, 0.3)]
    ),
    "the same, with 10 to 15 cells": partial(
        donors, cells=(10, 15), types=[(0.6, 0.2, 0.2), (0.2, 0.5, 0.3)]
    ),
}
