"""Counting what a dataset holds, and finding its likely outcomes."""

import numpy as np

from rfselect.data.cells.names import OUTCOME_NAME
from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import LEVELS_SHOWN, Description, LikelyOutcome, Provenance
from rfselect.data.labels import similar_labels

_OUTCOMES_SHOWN = 20


def describe(dataset: Dataset, provenance: Provenance) -> Description:
    missing, incomplete_samples = dataset.matrix.count_missing()
    notes = provenance.model_copy(deep=True)
    outcomes = _likely_outcomes(dataset)
    notes.warnings = [notice for notice in notes.warnings if notice.code != "similar_labels"]
    for outcome in outcomes:
        for alike in similar_labels(outcome.levels or [])[:1]:
            detail = (
                f"{outcome.name!r} has the labels {alike[0]!r} and {alike[1]!r}. Spell one class one way."
            )
            notes.warn("similar_labels", detail)
    return Description(
        **{name: getattr(notes, name) for name in Provenance.model_fields},
        n_samples=dataset.n_samples,
        n_variables=dataset.n_variables,
        n_numeric=dataset.n_variables - len(dataset.levels),
        n_text=len(dataset.levels),
        missing_values=int(missing.sum()),
        variables_with_missing=int(np.count_nonzero(missing)),
        samples_with_missing=int(incomplete_samples.sum()),
        first_samples=list((dataset.sample_ids or [])[:5]),
        first_variables=list(dataset.names[:5]),
        annotations=list(dataset.annotations),
        likely_outcomes=outcomes,
    )


def _likely_outcomes(dataset: Dataset) -> list[LikelyOutcome]:
    """Columns named like an outcome, annotations, text variables, and outer columns of two values."""
    outer = [*range(min(5, dataset.n_variables)), *range(dataset.n_variables)[-1:]]
    columns = dict(dataset.annotations)
    for position in outer:
        name = dataset.names[position]
        column = dataset.column(name)
        labels = column.as_levels()[1]
        is_binary = len(labels) == 2 and all(label.lstrip("-").isdecimal() for label in labels)
        if column.levels or is_binary or OUTCOME_NAME.fullmatch(name):
            columns[name] = column
    columns |= {name: dataset.column(name) for name in list(dataset.levels)[:5] if name not in columns}
    found = [outcome for name, column in columns.items() if (outcome := _as_outcome(name, column))]
    found.sort(key=lambda outcome: (not OUTCOME_NAME.fullmatch(outcome.name), outcome.levels is None))
    return found[:_OUTCOMES_SHOWN]


def _as_outcome(name: str, column: Column) -> LikelyOutcome | None:
    codes, labels = column.as_levels()
    counts = np.bincount(codes[codes >= 0]).tolist()
    few = len(labels) <= (LEVELS_SHOWN if column.levels else 10) and len(labels) < sum(counts)
    if len(labels) < 2 or (column.levels and not few):
        return None
    return LikelyOutcome(
        name=name,
        type="text" if column.levels else "numeric",
        missing=len(codes) - sum(counts),
        levels=dict(zip(labels, counts, strict=True)) if few else None,
    )
