"""A new outcome and known effects in a user's own matrix, for tuning."""

from functools import cached_property

import numpy as np
from numpy.random import Generator

from rfselect.arrays import Floats, Ints
from rfselect.data.dataset import Column, Dataset
from rfselect.problem.outcome import Outcome, outcome_columns
from rfselect.problem.predictors import design_columns
from rfselect.problem.problem import Problem, row_keys
from rfselect.spec import Analysis, Survival
from rfselect.studies.designs import Simulation, standardised

_Z_SCORES = np.array([4.0, 5.0, 3.5, 6.0, 3.0])
"""What a planted variable's test statistic comes to, from rarely found to nearly always."""


def content_order(values: Floats, *tie_breaks: Ints) -> Ints:
    """An order of the rows that depends on nothing but what they hold."""
    return np.lexsort([*tie_breaks, row_keys(values)])


class Planter:
    """Knows of the real outcome only its values in each batch, and not which sample has which."""

    def __init__(self, problem: Problem, spec: Analysis, planted: int) -> None:
        self.problem, self.spec = problem, spec
        design = problem.design
        independent = design.n_subjects if design.moves_subjects else problem.n
        self.effects = np.resize([float(f"{size:.2g}") for size in _Z_SCORES / np.sqrt(independent)], planted)

    def adapted(self, analysis: Analysis) -> Analysis:
        """For the simulated data, which hold only the samples and predictors in use."""
        problem, outcome = self.problem, analysis.outcome
        categorical = np.flatnonzero(problem.predictors.categorical[problem.columns])
        update: dict[str, object] = {
            "outcome": Survival(time=outcome.time, event=outcome.event)
            if isinstance(outcome, Survival)
            else outcome,
            "categorical": [*(problem.names[at] for at in categorical), *analysis.strata_columns],
            "ordered": {},
            "where": {},
            "scaling": "none",
            "min_prevalence": None,
        }
        return analysis.model_copy(update=update | {"exclude": [], "include": [], "exclude_samples": []})

    def draw(self, rng: Generator) -> Simulation:
        order, matrix = self._matrix
        outcome = self.problem.outcome.of(self._donors(rng))
        values, effects = matrix.copy(), np.zeros(self.problem.p)
        columns = rng.choice(self.problem.p, len(self.effects), replace=False)
        effects[columns] = self.effects
        for column, signal in zip(columns, _signals(outcome, len(columns), rng), strict=True):
            _plant(values[:, column], effects[column] * signal, rng)
        own = [Column(outcome.y, outcome.classes or None), Column(outcome.event.astype(np.float64))]
        annotations = dict(zip(outcome_columns(self.spec), own, strict=False))
        for name in design_columns(self.spec):
            column = self.problem.dataset.column(name)
            annotations[name] = Column(column.values[self.problem.rows[order]], column.levels)
        dataset = Dataset(self.problem.names, values, {}, annotations)
        return Simulation(dataset, outcome_columns(self.spec)[0], effects)

    @cached_property
    def _matrix(self) -> tuple[Ints, Floats]:
        """The problem's samples are in order of their outcome, which must leave no trace."""
        problem = self.problem
        values = problem.read(np.arange(problem.p)).T
        names = design_columns(self.spec)
        tie_breaks = [problem.dataset.column(name).as_levels()[0][problem.rows] for name in names]
        order = content_order(values, *tie_breaks)
        return order, np.asfortranarray(values[order])

    def _donors(self, rng: Generator) -> Ints:
        """Whose outcome each row of the matrix gets: permuted as the design permutes a null outcome."""
        design, order = self.problem.design, self._matrix[0]
        units = design.subjects[order] if design.moves_subjects else order
        firsts = np.sort(np.unique(units, return_index=True)[1])
        samples = order[firsts]
        blocks = design.blocks[samples]
        donors = np.empty(self.problem.n, np.int64)
        donors[units[firsts][np.lexsort((rng.random(len(samples)), blocks))]] = samples[
            np.lexsort((self.problem.outcome.labels[samples], blocks))
        ]
        return donors[units]


def _signals(outcome: Outcome, count: int, rng: Generator) -> Floats:
    """A row per planted variable, with unit variance: one class against the rest, or the outcome's ranks."""
    if outcome.classes:
        raw = outcome.y[:, None] == rng.integers(len(outcome.classes), size=count)
    else:
        ordered = np.sort(outcome.scores)
        below, up_to = (np.searchsorted(ordered, outcome.scores, side) for side in ("left", "right"))
        raw = (below + up_to)[:, None]
    signals: Floats = standardised(raw.astype(np.float64)) * rng.choice([-1, 1], count)
    return signals.T


def _plant(column: Floats, shift: Floats, rng: Generator) -> None:
    """Shift the column's normal scores, and deal its own values out again in their new order.

    Adding to the values would split ties by outcome, and make any count or genotype a perfect marker.
    """
    known = rng.permutation(np.flatnonzero(~np.isnan(column)))
    ranked = known[np.argsort(column[known], kind="stable")]
    scores = np.sort(rng.normal(size=len(ranked))) + shift[ranked]
    column[ranked[np.argsort(scores)]] = column[ranked]
