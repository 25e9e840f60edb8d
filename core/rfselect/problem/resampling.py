"""Holding subjects out: subsamples for stability, and folds for panels.

Both take whole subjects, and keep classes, events and batches in proportion.
"""

import numpy as np
from numpy.random import Generator

from rfselect.arrays import Flags, Ints
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome


def subjects_by_kind(outcome: Outcome, design: Design) -> dict[str, int]:
    """How many subjects there are of each kind that no resample can do without."""
    wanted = {f"of class {label!r}": outcome.y == code for code, label in enumerate(outcome.classes)}
    if outcome.task == "survival":
        wanted["with an event"] = outcome.event
    return {label: len(np.unique(design.subjects[members])) for label, members in wanted.items()}


def subsample(outcome: Outcome, design: Design, share: float, rng: Generator) -> Flags:
    """The samples to train on, by systematic sampling."""
    order = _lined_up(outcome, design.subjects, design.strata, rng)
    training = np.empty(len(order), bool)
    training[order] = np.diff(np.floor(rng.random() + share * np.arange(len(order) + 1))) > 0
    return training[design.subjects]


def folds(outcome: Outcome, design: Design, count: int, rng: Generator) -> Ints:
    """Each sample's fold, from 0."""
    together = _kept_together(design, count)
    order = _lined_up(outcome, together, design.strata * (together is design.subjects), rng)
    return (np.argsort(order) % count)[together]


def _kept_together(design: Design, count: int) -> Ints:
    """Subjects, or strata as small as matched sets, since held-out samples are compared within them."""
    firsts = np.unique(design.subjects, return_index=True)[1]
    used, strata = np.unique(design.strata[firsts], return_inverse=True)
    if len(used) >= count and len(firsts) < 2 * count * len(used):
        return strata[design.subjects]
    return design.subjects


def _lined_up(outcome: Outcome, sets: Ints, strata: Ints, rng: Generator) -> Ints:
    """The sets by class or event, then by batch, and then at random."""
    kind = np.bincount(sets, outcome.y if outcome.classes else outcome.event) / np.bincount(sets)
    return np.lexsort((rng.random(len(kind)), strata[np.unique(sets, return_index=True)[1]], kind))
