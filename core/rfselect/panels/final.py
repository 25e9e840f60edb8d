"""The fit on all samples, which gives the panel and the model that is kept."""

import numpy as np

from rfselect.arrays import Arrays, Ints
from rfselect.panels.members import additions, effects, stand_ins
from rfselect.panels.model import PanelModel
from rfselect.panels.recipe import Recipe
from rfselect.panels.scaling import KeptScaling
from rfselect.panels.source import Source
from rfselect.panels.specs import Panel
from rfselect.panels.tables import as_figure
from rfselect.panels.variables import Variable, fences, telling_fingerprints
from rfselect.parts import Control


def fit_final(source: Source, spec: Panel, folds: Ints, seed: int, control: Control) -> Arrays:
    problem = source.problem
    split = source.split(np.ones(problem.n, bool))
    fit = Recipe(split.seen, split.covariates, spec, seed, control.span(0, 0.5)).fit()
    panel, members = split.seen.only(fit.members), fit.members
    levels = [source.levels(at) for at in members]
    limits = fences(panel.values, np.array([each is not None for each in levels])).tolist()
    model = PanelModel(
        task=panel.outcome.task,
        outcome=spec.outcome,
        classes=panel.outcome.classes,
        groups=spec.groups or None,
        strata=spec.strata_columns,
        normalize=problem.dataset.reading.normalize if problem.dataset.reading else None,
        trained_on=problem.dataset.sha256,
        fingerprints=telling_fingerprints(source.given[members]),
        variables=[
            Variable(problem.names[at], own, *ends)
            for at, own, ends in zip(members, levels, limits, strict=True)
        ],
        scaling=KeptScaling.of(split.scaling, problem.names, members) if split.scaling else None,
        link=fit.link,
        scorer=fit.scorer,
    )
    closest, correlations = stand_ins(split.seen, fit.members)
    return effects(panel, fit) | {
        "model": as_figure(model.to_bytes()),
        "members": members,
        "search": np.array(fit.route.search),
        "adds": additions(panel, fit, spec.forest, folds, seed, control.span(0.5, 1)),
        "stand_ins": closest,
        "correlations": correlations,
    }
