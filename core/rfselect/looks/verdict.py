"""Taking every look, and going from their p-values to one per variable and to a selection."""

from typing import NamedTuple

import numpy as np
from scipy import special

from rfselect.arrays import Flags, Floats
from rfselect.forest.runtime.records import Array
from rfselect.looks import power
from rfselect.looks.detectable import detectable_effect
from rfselect.looks.direct import look_directly
from rfselect.looks.pairs import look_for_pairs
from rfselect.looks.power import EVIDENCE, DetectableEffect, Evidence, PairSearch
from rfselect.looks.shadows import Forests
from rfselect.looks.survey import View
from rfselect.parts import Control
from rfselect.significance import q_values


class Verdict(NamedTuple):
    """Each array has an entry per variable."""

    score: Floats
    """The p-value as a two-sided z score, which goes on rising where the permutations run out."""
    p_value: Floats
    q_value: Floats
    selected: Flags
    evidence: Array
    """The look that would have selected it alone: shift before shape, pair and forest. Else None."""
    borderline: Flags
    pairs: dict[tuple[int, int], float]
    leads: Flags
    """Where not all pairs were searched, the variables that were paired with all others."""
    looks: list[Evidence]
    """Those that were taken."""
    permutations: int
    detectable: DetectableEffect | None


def take_looks(
    view: View,
    forest: Forests,
    search: PairSearch,
    alpha: float,
    shows_nothing: bool,
    seed: int,
    control: Control,
) -> Verdict:
    """Weighted Bonferroni over each variable's looks, and then Benjamini-Hochberg over the variables."""
    survey = view.survey(control)
    direct = look_directly(view, survey, alpha, seed, control)
    pairs = look_for_pairs(view, survey, search, alpha, control)
    count, goes_further = len(direct.p_value), power.looks_beyond_shifts(view.units)
    forest_share, pair_share = power.FOREST_SHARE * goes_further, power.PAIR_SHARE * bool(search.splits)
    direct_share = 1 - forest_share - pair_share
    least = view.units.least_p_value * shows_nothing
    by_direct, by_pair = (
        np.maximum(direct.p_value, least) / direct_share,
        _weighted(pairs.p_value, pair_share),
    )

    def combined(by_direct: Floats, of_forest: Floats) -> Floats:
        least: Floats = np.min([by_direct, _weighted(of_forest, forest_share), by_pair], axis=0)
        return np.clip(least, 1e-300, 1)

    p_value = combined(by_direct, forest.p_value)
    q_value = q_values(p_value, "bh")
    selected = q_value <= alpha
    cut = max(alpha * max(1, selected.sum()) / count, p_value[selected].max(initial=0))
    surprise = (direct.surprise + np.log(direct_share)) * (not shows_nothing)
    by_shift = (direct.shift_lag == 0) | (surprise - direct.shift_lag >= -np.log(cut))
    by_forest = _weighted(forest.p_value, forest_share) <= cut
    finder = np.where(by_direct <= cut, np.where(by_shift, 0, 1), np.where(by_forest & (by_pair > cut), 2, 3))
    lucky, unlucky = (
        q_values(combined(by_direct * np.exp(errors * direct.error), own), "bh") <= alpha
        for errors, own in zip((-2, 2), forest.p_range, strict=True)
    )
    listed = (pairs.q_value <= alpha) & selected[pairs.variables].all(axis=1)
    taken = (True, goes_further or bool(survey.kinds[:, 1].any()), goes_further, bool(search.splits))
    lone, has_measurements = alpha * direct_share / count, (survey.kinds[:, 2] == 0).any()
    can_stand_alone = not shows_nothing and (has_measurements or view.units.least_p_value <= lone)
    return Verdict(
        score=0.0 - special.ndtri_exp(-np.maximum(surprise, -np.log(p_value)) - np.log(2)),
        p_value=p_value,
        q_value=q_value,
        selected=selected,
        evidence=np.array([*EVIDENCE, None], object)[np.where(selected, finder, -1)],
        borderline=lucky & ~unlucky & (not shows_nothing),
        pairs={
            (a, b): float(q)
            for (a, b), q in zip(pairs.variables[listed].tolist(), pairs.q_value[listed], strict=True)
        },
        leads=np.isin(np.arange(count), pairs.leads),
        looks=[look for look, was in zip(EVIDENCE, taken, strict=True) if was],
        permutations=direct.draws,
        detectable=detectable_effect(view.units, direct.prior_freedom, lone) if can_stand_alone else None,
    )


def _weighted(p_value: Floats, share: float) -> Floats:
    return p_value / share if share else np.ones(len(p_value))
