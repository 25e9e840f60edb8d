"""The numbers from which variables are plotted against the outcome."""

import json

import numpy as np

from rfselect.arrays import Arrays, Floats, Ints, spaced
from rfselect.errors import InputError, cited
from rfselect.methods.description import shown_outcome
from rfselect.problem.display import Display
from rfselect.problem.problem import Problem
from rfselect.threads import column_chunks

_MOST_SAMPLES_SHOWN = 500


def shown_values(display: Display, shown: Ints) -> Arrays:
    """The values at these positions and the outcome, adjusted as in the analysis."""
    problem, samples = display.problem, _samples(display.problem)
    chunks = [shown[chunk] for chunk in column_chunks(len(shown), problem.n)]
    values = np.concatenate([display.adjusted(problem.read(own), own)[:, samples] for own in chunks])
    return _figures(problem, problem.columns[shown], values) | {"shown_adjusted": np.array(display.adjusts)}


def shown_variable(problem: Problem, name: str) -> Arrays:
    """The same for any one candidate. One that took no part in the analysis is shown as given."""
    candidates = problem.predictors.candidates
    if name not in candidates.names:
        raise InputError(f"This job has no variable {cited(name)}.", "unknown_plot")
    column = np.array([candidates.names.index(name)])
    if len(position := np.flatnonzero(problem.columns == column)):
        return shown_values(Display(problem), position)
    return _figures(problem, column, candidates.read(column, problem.rows[_samples(problem)]))


def _samples(problem: Problem) -> Ints:
    return np.argsort(shown_outcome(problem), kind="stable")[spaced(problem.n, _MOST_SAMPLES_SHOWN)]


def _figures(problem: Problem, columns: Ints, values: Floats) -> Arrays:
    predictors, samples = problem.predictors, _samples(problem)
    strata: Arrays = {"shown_strata": problem.design.strata[samples]} if problem.design.strata.any() else {}
    return strata | {
        "shown_values": values,
        "shown_categorical": predictors.categorical[columns],
        "shown_levels": np.array(json.dumps([list(predictors.levels.get(at, [])) for at in columns])),
        "shown_outcome": shown_outcome(problem)[samples],
        "shown_event": problem.outcome.event[samples],
        "classes": np.array(problem.outcome.classes, np.str_),
        "class_sizes": problem.outcome.class_sizes if problem.outcome.classes else np.zeros(0, np.int64),
    }
