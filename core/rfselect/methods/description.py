"""What a result says of its samples: how they were adjusted, how the groups differ, and a map of them."""

import json
from typing import Literal

import numpy as np

from rfselect.arrays import Arrays, Flags, Floats, Ints, spaced
from rfselect.data.dataset import Column
from rfselect.data.labels import differs_like_ids
from rfselect.problem import names
from rfselect.problem.association import association
from rfselect.problem.design import in_mixed_block
from rfselect.problem.display import Display, within_known
from rfselect.problem.outcome import outcome_columns
from rfselect.problem.predictors import role_columns
from rfselect.problem.problem import Problem
from rfselect.result import Balance, SelectionSummary
from rfselect.spec import Survival
from rfselect.wording import number, percent, shortened

_MOST_ANNOTATIONS, _MOST_CLASSES_DESCRIBED, _FEW_VALUES = 30, 4, 2
_MOST_SAMPLES_MAPPED, _MOST_VARIABLES_MAPPED = 2000, 1000
_DIRECTIONS, _ROUNDS = 8, 8
_FAR_OUT, _MOST_NAMED = 5.0, 5


def design_summary(problem: Problem) -> SelectionSummary:
    spec, design, outcome = problem.spec, problem.design, problem.outcome
    summary: SelectionSummary = {}
    if spec.groups:
        summary |= {"within_subjects": design.within_subjects, "subjects": design.n_subjects}
    if spec.strata:
        summary["strata"] = int(design.strata.max()) + 1
    if scaling := problem.preparation.scaling:
        factors = problem.preparation.size_factors
        summary["scaling"] = {
            "variables": int(scaling.scaled.sum()),
            "least_factor": float(factors.min()),
            "greatest_factor": float(factors.max()),
            "share_kept": float(np.average(problem.preparation.shares_kept, weights=factors)),
        }
    if isinstance(spec.outcome, Survival):
        column = problem.dataset.column(spec.outcome.event)
        labels = Column(column.values[problem.rows[outcome.event]], column.levels).as_levels()[1]
        summary |= {"events": int(outcome.event.sum()), "event_value": labels[0]}
    return summary


def balance(problem: Problem) -> list[Balance]:
    """The columns that describe the samples, those that follow the outcome most first."""
    dataset, spec = problem.dataset, problem.spec
    described = {*dataset.annotations, *names.matching(names.NO_AMOUNT, dataset), *role_columns(spec)}
    described -= {*outcome_columns(spec), spec.groups or ""}
    rows = filter(None, (_balance_of(problem, name) for name in sorted(described)))
    return sorted(rows, key=lambda row: row.p_value)[:_MOST_ANNOTATIONS]


def _balance_of(problem: Problem, name: str) -> Balance | None:
    spec, outcome, whole = problem.spec, problem.outcome, problem.dataset.column(name)
    column = Column(whole.values[problem.rows], whole.levels)
    distinct = len(np.unique(column.values[known := ~np.isnan(column.values)]))
    is_batch = name in spec.strata_columns or bool(names.LABEL.fullmatch(name))
    is_category = is_batch or column.levels is not None or name in spec.categorical or distinct <= _FEW_VALUES
    if distinct < 2 or (is_category and (distinct == known.sum() or differs_like_ids(distinct, known.sum()))):
        return None
    members = {label: known & (outcome.y == at) for at, label in enumerate(outcome.classes)}
    members = members if len(members) <= _MOST_CLASSES_DESCRIBED else {}
    option: Literal["strata", "covariates"] | None = "covariates"
    if is_category:
        codes, labels = column.as_levels()
        by_class = _shares(codes, labels, members)
        option = "strata" if is_batch else option
        if outcome.classes and not in_mixed_block(codes[known], outcome.labels[known]).any():
            option = None
    else:
        by_class = {label: _quartiles(column.values[own]) for label, own in members.items()}
    return Balance(
        name=name,
        p_value=float(f"{association(column.values, is_category, outcome, problem.design.units):.6g}"),
        by_class=by_class,
        adjusted=name in role_columns(spec),
        option="strata" if name in spec.strata_columns else option,
    )


def _shares(codes: Ints, labels: list[str], members: dict[str, Flags]) -> dict[str, str]:
    """Of the level whose share differs most between the classes."""
    counts = np.array([np.bincount(codes[own], minlength=len(labels)) for own in members.values()])
    if not members:
        return {}
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    level = len(labels) - 1 - int(np.ptp(shares, axis=0).round(9)[::-1].argmax())
    return {
        label: f"{shortened(labels[level], 30)}: {own[level]:,} ({percent(round(share[level], 2))})"
        for label, own, share in zip(members, counts, shares, strict=True)
    }


def _quartiles(values: Floats) -> str:
    if not len(values):
        return ""
    low, median, high = map(number, np.quantile(values, [0.25, 0.5, 0.75]).tolist())
    return f"{median} ({low} to {high})"


def sample_map(display: Display) -> Arrays:
    """The first two principal components, with batches still in the data so that they show."""
    problem = display.problem
    numbers, samples = np.flatnonzero(~display.labelled), spaced(problem.n, _MOST_SAMPLES_MAPPED)
    if len(numbers) < 3:
        return {}
    positions = numbers[spaced(len(numbers), _MOST_VARIABLES_MAPPED)]
    chunks = np.array_split(positions, max(1, min(len(positions), len(positions) * problem.n >> 20)))
    values = np.concatenate([display.logged(problem.read(own), own)[:, samples] for own in chunks])
    values = _standardised(values)
    if not values.any():
        return {}
    # Subspace iteration, since a whole decomposition would cost more than a small analysis.
    basis = np.random.default_rng(0).normal(size=(len(samples), _DIRECTIONS))
    for _ in range(_ROUNDS // 2):
        basis = np.linalg.qr(values.T @ (values @ (values.T @ (values @ basis))))[0]
    sizes, turn = np.linalg.svd(values @ basis, full_matrices=False)[1:]
    scores = (turn[:2] @ basis.T) * sizes[:2, None]
    scores = np.round(scores * np.sign((scores**3).sum(axis=1, keepdims=True) + 1e-6), 4)
    figures: Arrays = {
        "map_scores": scores,
        "map_shares": np.round(sizes[:2] ** 2 / (values**2).sum(), 4),
        "map_outcome": shown_outcome(problem)[samples],
        "map_event": problem.outcome.event[samples],
    }
    far = _far_out(scores)
    labels = {"outliers": [[int(at), problem.dataset.sample_labels[problem.rows[samples[at]]]] for at in far]}
    if batches := problem.spec.strata_columns or names.matching(names.BATCH, problem.dataset):
        column = problem.dataset.column(batches[0])
        figures["map_batches"], levels = Column(
            column.values[problem.rows[samples]], column.levels
        ).as_levels()
        labels |= {"batch": [[batches[0]], [*levels]]}
    return figures | {"map_labels": np.array(json.dumps(labels))}


def _standardised(rows: Floats) -> Floats:
    """With 0 where a value is missing, or does not vary."""
    rows = rows / np.maximum(np.fmax.reduce(np.abs(rows), axis=1), 1e-300)[:, None]
    rows, missing = within_known(rows, np.zeros(rows.shape[1], np.int64)), np.isnan(rows)
    rows[missing] = 0
    variances = np.einsum("cs,cs->c", rows, rows) / np.maximum(rows.shape[1] - missing.sum(axis=1), 1)
    rows *= np.where(variances > 1e-28, np.maximum(variances, 1e-28) ** -0.5, 0)[:, None]
    return rows


def shown_outcome(problem: Problem) -> Floats:
    """A number that was centred within its batch or subject gets the whole sample's level back."""
    y = problem.outcome.y
    if problem.outcome.task != "regression":
        return y
    given = problem.dataset.column(str(problem.spec.outcome)).values[problem.rows]
    return y + float(np.mean(given - y))


def _far_out(scores: Floats) -> Ints:
    """A few samples that lie far from the rest. Many such are a group, and no outliers."""
    offsets = np.abs(scores - np.median(scores, axis=1, keepdims=True))
    distances = (offsets / np.maximum(1.4826 * np.median(offsets, axis=1, keepdims=True), 1e-9)).max(axis=0)
    far = np.flatnonzero(distances > _FAR_OUT)
    return far[np.argsort(-distances[far])][: _MOST_NAMED * (len(far) <= max(1, len(distances) // 10))]
