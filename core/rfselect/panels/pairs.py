"""Pairs that matter only together, which a forest among thousands of variables would not meet."""

import numpy as np
from scipy import special

from rfselect.arrays import Ints
from rfselect.forest.ranks.encoding import dense_ranks
from rfselect.forest.ranks.midranks import centred_midranks
from rfselect.looks.pairs import screen
from rfselect.panels.cohort import Cohort
from rfselect.parts import Control
from rfselect.threads import column_chunks

_LEVEL, _MOST_PAIRS, _MOST_CLASSES = 0.001, 2, 4
"""The level is strict, since a pair enters the panel without the inner cross-validation's check."""
_MOST_WORDS = 2e9


def paired(cohort: Cohort, control: Control) -> Ints:
    """The variables of the strongest pairs that pass Bonferroni's bar, pair after pair."""
    if cohort.design.n_units < cohort.n:  # the screen takes samples to be independent
        cohort = cohort.of(np.unique(cohort.design.units, return_index=True)[1])
    outcome, count = cohort.outcome, cohort.p
    if outcome.classes:
        largest = np.argsort(-outcome.class_sizes, kind="stable")
        splits = [outcome.y == code for code in largest[: 1 if len(largest) == 2 else _MOST_CLASSES]]
    else:
        splits = [outcome.scores > np.median(outcome.scores)]
    leads = int(min(count - 1, _MOST_WORDS / (count * len(splits) * (cohort.n // 32 + 5))))
    bar = _LEVEL / max(1, leads * (count - leads / 2) * len(splits))
    # No pair's z squared is much above the number of samples, less for an uneven split.
    splits = [each for each in splits if 4 * each.sum() * (1 - each.mean()) > special.ndtri(bar / 2) ** 2]
    if leads < 1 or not splits:
        return np.empty(0, np.int64)
    upper = (
        centred_midranks(dense_ranks(cohort.values[chunk])) > 0 for chunk in column_chunks(count, cohort.n)
    )
    halves, found = np.concatenate([np.packbits(own, axis=1) for own in upper]), []
    for cases in splits:
        order, scores, partner = screen(halves, cases, leads, bar, control.span(0, 0))
        found += [(-scores[at], order[at], order[partner[at]]) for at in np.flatnonzero(scores)]
    members = dict.fromkeys(member for _, *pair in sorted(found)[: 2 * _MOST_PAIRS] for member in pair)
    return np.array(list(members)[: 2 * _MOST_PAIRS], np.int64)
