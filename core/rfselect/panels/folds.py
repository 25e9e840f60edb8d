"""One fold of the outer cross-validation: fit everything on the rest, and predict the samples left out."""

import numpy as np

from rfselect.arrays import Arrays, Floats
from rfselect.panels.linear import fit_linear
from rfselect.panels.link import link_for
from rfselect.panels.recipe import COVARIATE_PENALTY, Recipe, fit_scorer, score_rows, with_scores
from rfselect.panels.schedule import trial_forest
from rfselect.panels.source import Split
from rfselect.panels.specs import Panel
from rfselect.parts import Control


def run_fold(split: Split, spec: Panel, sizes: list[int], seed: int, control: Control) -> Arrays:
    """The predictions of the panel, of each size and of each baseline, and what was chosen."""
    seen, unseen = split.seen, split.unseen
    fit, plain = Recipe(seen, split.covariates, spec, seed, control).fit(), link_for(seen.outcome)
    scores = fit.scorer.scores(unseen[fit.members])

    def of_size(size: int) -> Floats:
        members = fit.order[:size]
        if len(members) == fit.size:
            return scores
        scorer = fit_scorer(seen.only(members), fit.route.model, trial_forest(spec.forest), seed, control)
        return scorer.scores(unseen[members])

    everything = fit_scorer(seen, "forest", spec.forest, seed, control)
    found: Arrays = {
        "panel": fit.link.predictions(scores),
        "by_size": np.array([fit.link.predictions(of_size(size)) for size in sizes]),
        "chance": plain.predictions(np.zeros_like(scores)),
        "all_variables": plain.predictions(everything.scores(unseen)),
        "members": fit.members,
        "is_forest": np.array(fit.route.model == "forest"),
    }
    if split.covariates.p:
        alone = fit_linear(split.covariates, COVARIATE_PENALTY).scores(split.unseen_covariates)
        # Pre-validation: the panel enters by scores that were held out, or it would crowd the covariates out.
        scorer = fit_linear(with_scores(split.covariates, fit.held_out), COVARIATE_PENALTY)
        both = scorer.scores(np.vstack([split.unseen_covariates, score_rows(scores)]))
        found |= {"covariates": plain.predictions(alone), "covariates_and_panel": plain.predictions(both)}
    return found
