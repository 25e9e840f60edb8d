"""The direct looks, at shifts and at shape: each variable's best one, calibrated by permutation."""

from typing import NamedTuple

import numpy as np
from scipy import special

from rfselect.arrays import Flags, Floats, Ints
from rfselect.looks.contrasts import RANK, VALUE
from rfselect.looks.moderation import Prior, are_standardised, fit_prior
from rfselect.looks.permutations import Permutations, Tally
from rfselect.looks.power import SHAPE_WEIGHT, looks_beyond_shifts, refining_seconds
from rfselect.looks.survey import Kind, Survey, View
from rfselect.looks.tails import SHAPE_SLACK, Look, rank_slack
from rfselect.looks.weighing import Weights, weigh_shift_looks
from rfselect.parts import Control
from rfselect.significance import q_values

_DRAWS_NEAR_THE_CUT, _DRAWS_ELSEWHERE, _FEWEST_DRAWS = 10_000, 20, 10
"""The draws that should reach a kind's deciding level: to settle a list, to rule one out, and at least."""
_FEWEST_DISTINCT = 30


class Direct(NamedTuple):
    """Each array has a number per variable."""

    p_value: Floats
    error: Floats
    """The standard error of log `p_value` that is due to the random permutations."""
    surprise: Floats
    """-log `p_value`, carried on by the textbook tail where no permutation reached the variable."""
    shift_lag: Floats
    """How much less surprising the better shift look is than the best look."""
    prior_freedom: float
    draws: int


def look_directly(view: View, survey: Survey, alpha: float, seed: int, control: Control) -> Direct:
    """The p-values are made most precise near the cut at `alpha`."""
    units, count = view.units, len(survey.means)
    unexplained = np.maximum(1 - survey.explained[:, VALUE], 1e-15)
    informative = survey.squares * (not are_standardised(survey.raw_squares, units.n - 1))
    prior = fit_prior(informative * unexplained, survey.means, units.residual_freedom)
    shares = prior.squares / np.maximum(survey.squares, prior.squares * 1e-20 + 1e-300) * (survey.squares > 0)
    weights = weigh_shift_looks(view, survey, prior.freedom)
    kinds = _members_by_kind(survey.kinds)
    looks = _looks_by_kind(view, list(kinds), prior, weights)
    inflation = _inflation(view, survey) if view.problem.design.hidden_factors else 1.0
    surprises = np.full((count, 3), -np.inf)
    for kind, members in kinds.items():
        for at, look in looks[kind].items():
            explained = survey.explained[members, at] / inflation
            left = np.maximum(look.ceiling - explained, 1e-15)
            if at == VALUE:
                left = np.maximum(left + shares[members], left * prior.least_factor)
            surprises[members, at] = look.surprise(explained / left)
    best = np.maximum(surprises.max(axis=1), 0)
    textbook = np.exp(-best)
    cut = alpha * max(1, int((q_values(textbook, "bh") <= alpha).sum())) / count
    permutations = Permutations(view, shares, prior.least_factor, inflation, alpha, seed)
    tally = Tally(np.empty(count), np.empty(count), 0)
    near = {kind: textbook[members].min() <= 4 * cut for kind, members in kinds.items()}
    for kind, members in kinds.items():
        level = cut if near[kind] else textbook[members].min()
        wanted = (_DRAWS_NEAR_THE_CUT if near[kind] else _DRAWS_ELSEWHERE) / level
        affordable = (
            refining_seconds(view.problem) / max(1, sum(near.values())) / permutations.draw_seconds(kind)
        )
        pooled = 1 + int((textbook[members] > 0.05).sum())
        each = max(_FEWEST_DRAWS / level / pooled, min(wanted / pooled, affordable / len(members)))
        own = permutations.tally(kind, members, looks[kind], each, control)
        tally.p_value[members], tally.reached[members] = own.p_value, own.reached
        if permutations.few_labellings:
            repeats = own.draws / len(members) * units.least_p_value * (kind.rarity == 0)
            tally.p_value[members] = _at_least_textbook(own, textbook[members], repeats)
        tally = tally._replace(draws=tally.draws + own.draws)
    p_value = tally.p_value
    unreached: Flags = tally.reached == 0
    return Direct(
        p_value,
        1 / np.sqrt(1 + tally.reached),
        np.maximum(best * unreached, -np.log(p_value)),
        best - np.minimum(surprises[:, : RANK + 1].max(axis=1), best),
        prior.freedom,
        tally.draws,
    )


def _inflation(view: View, survey: Survey) -> float:
    """Genomic control. Factors fitted to the residuals leave those smaller than the noise in the effects."""
    tested, explained = len(view.sides.value), survey.explained[survey.squares > 0, VALUE]
    by_chance = special.betaincinv(tested / 2, max(view.units.freedom - tested, 1) / 2, 0.5)
    return max(1.0, float(np.median(explained) / by_chance)) if len(explained) else 1.0


def _at_least_textbook(tally: Tally, textbook: Floats, repeats: float) -> Floats:
    """With few labellings, permutations may raise the textbook p-value and never lower it.

    Each labelling of a column is drawn `repeats` times, so the far end of the pool rests on a few values.
    There the excess over the textbook is the one measured further in, unless even those few contradict it.
    """
    distinct = tally.reached / max(repeats, 1e-300)
    coarse, excess = distinct < _FEWEST_DISTINCT, tally.p_value / np.maximum(textbook, 1e-300)
    p_value = tally.p_value
    if repeats > 1 and not coarse.all():
        nearest = np.flatnonzero(~coarse)[np.argmin(textbook[~coarse])]
        at_least = p_value * np.maximum(1 - 1.5 / np.sqrt(np.maximum(distinct, 1)), 0)
        p_value = np.where(coarse, np.maximum(textbook * min(excess[nearest], 100), at_least), p_value)
    return np.clip(p_value, np.maximum(textbook, 1e-300), 1)


def _members_by_kind(kinds: Ints) -> dict[Kind, Ints]:
    codes = kinds @ [1 << 24, 1 << 16, 1 << 8, 1]
    members = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    return {Kind(*kinds[own[0]].tolist()): own for own in members}


def _looks_by_kind(
    view: View, kinds: list[Kind], prior: Prior, weights: Weights
) -> dict[Kind, dict[int, Look]]:
    """Equal looks are one object, which tabulates its tail once."""
    freedom, made = view.units.freedom, dict[Look, Look]()
    looks, untied_slack = {}, rank_slack(view.sides.contrasts[view.sides.rank])
    for kind in kinds:
        value, rank, shape = view.ranges(kind)
        own = {
            RANK: Look(
                *rank, freedom, 1.0 if kind.rarity else untied_slack, 1.0 if kind.levels else weights.rank
            )
        }
        if not kind.levels:
            own = {VALUE: Look(*value, freedom + prior.freedom, 1.0, weights.value, weights.temper), **own}
            if kind.with_missing or looks_beyond_shifts(view.units):
                own[RANK + 1] = Look(*shape, freedom, SHAPE_SLACK, SHAPE_WEIGHT)
        looks[kind] = {at: made.setdefault(look, look) for at, look in own.items()}
    return looks
