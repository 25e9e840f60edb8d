"""What each member of the final panel does: what it adds, its effect, and what could stand in for it."""

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints, spaced
from rfselect.panels.cohort import Cohort
from rfselect.panels.elimination import unit_ranks
from rfselect.panels.link import link_for
from rfselect.panels.metrics import measure
from rfselect.panels.recipe import Fit, fit_scorer
from rfselect.panels.schedule import trial_forest
from rfselect.parts import Control
from rfselect.spec import Forest
from rfselect.threads import column_chunks

_MOST_STAND_INS, _LEAST_CORRELATION = 5, 0.7
_EFFECT_POINTS, _MOST_AVERAGED = 21, 100


def additions(panel: Cohort, fit: Fit, forest: Forest, folds: Ints, seed: int, control: Control) -> Floats:
    """What the cross-validated metric of this panel loses without each member."""
    everyone, forest = np.arange(panel.p), trial_forest(forest)
    sets = [everyone, *(np.delete(everyone, at) for at in everyone)]
    predicted = np.empty((len(sets), panel.n, len(fit.link.usual)))
    for fold in range(folds.max() + 1):
        seen, unseen = panel.of(np.flatnonzero(folds != fold)), panel.values[:, folds == fold]
        for own, kept in zip(predicted, sets, strict=True):
            scores = np.zeros(own[folds == fold].shape)
            if len(kept):
                scores = fit_scorer(seen.only(kept), fit.route.model, forest, seed, control).scores(
                    unseen[kept]
                )
            own[folds == fold] = link_for(seen.outcome).predictions(scores)
        control.on_progress((fold + 1) / (folds.max() + 1))
    design = panel.design
    values = np.array(
        [measure(panel.outcome, own, design.subjects, design.strata, folds).value for own in predicted]
    )
    losses: Floats = values[0] - values[1:]
    return losses


def stand_ins(cohort: Cohort, members: Ints) -> tuple[Ints, Floats]:
    """Per member, the closest other variables and their correlations, with -1 where there are no more."""
    own = unit_ranks(cohort.values[members])
    correlations = np.hstack(
        [own @ unit_ranks(cohort.values[chunk]).T for chunk in column_chunks(cohort.p, cohort.n)]
    )
    # The positions of unordered levels are no amounts.
    correlations[:, members] = correlations[:, cohort.categorical] = correlations[
        cohort.categorical[members]
    ] = 0
    closest = np.argsort(-np.abs(correlations), axis=1, kind="stable")[:, :_MOST_STAND_INS]
    found = np.clip(np.take_along_axis(correlations, closest, axis=1), -1, 1)
    return np.where(np.abs(found) >= _LEAST_CORRELATION, closest, -1), found


def effects(panel: Cohort, fit: Fit) -> Arrays:
    """Partial dependence: the mean prediction with one member set to each of some values."""
    usual = panel.values[:, spaced(panel.n, _MOST_AVERAGED)]
    grids = np.full((panel.p, _EFFECT_POINTS), np.nan)
    means = np.full((*grids.shape, len(fit.link.usual)), np.nan)
    for at, values in enumerate(panel.values):
        known = values[~np.isnan(values)]
        if not len(known):
            continue
        grid = np.unique(np.quantile(known, np.linspace(0.02, 0.98, _EFFECT_POINTS), method="nearest"))
        if len(distinct := np.unique(known)) <= _EFFECT_POINTS:
            grid = distinct
        varied = np.tile(usual, len(grid))
        varied[at] = np.repeat(grid, usual.shape[1])
        predicted = fit.link.predictions(fit.scorer.scores(varied))
        grids[at, : len(grid)] = grid
        means[at, : len(grid)] = predicted.reshape(len(grid), usual.shape[1], -1).mean(axis=1)
    return {"effect_values": grids, "effect_means": means}
