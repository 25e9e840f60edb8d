"""Columns that only say the outcome again, and so are no predictors."""

import numpy as np

from rfselect.arrays import Flags, Floats, Ints, spaced
from rfselect.data.dataset import Dataset
from rfselect.problem import names
from rfselect.problem.outcome import Outcome, other_half, outcome_columns
from rfselect.spec import Analysis
from rfselect.threads import column_chunks

_SAMPLES_FIRST_SEEN, _PEERS_SEEN = 16, 200
_FEWEST_IN_ORDER = 20
"""With fewer samples, a measurement can follow a numeric outcome in perfect order."""
_FEWEST_PEERS, _MOST_VALUES_OF_A_PEER = 10, 4


def recodings(dataset: Dataset, spec: Analysis, rows: Ints, outcome: Outcome, usable: Flags) -> Ints:
    """The variables that are a function of the outcome, and do not look like measurements that happen to be.

    A column in `include`, `categorical` or `ordered` was asked for, and stays.
    """
    parts = [(outcome.y, not outcome.classes)]
    if outcome.task == "survival":
        parts.append((outcome.event.astype(np.float64), False))
    columns = np.flatnonzero(usable)
    suspects = np.unique(np.concatenate([_functions_of(*part, dataset, rows, columns) for part in parts]))
    others = np.setdiff1d(columns, suspects) if len(suspects) else suspects
    peers = dataset.matrix.read(others[spaced(len(others), _PEERS_SEEN)], rows).T if len(suspects) else None
    has_peers = peers is not None and _few_valued(peers).sum() >= max(1, min(_FEWEST_PEERS, len(others) / 2))
    own = [name.lower() for name in outcome_columns(spec) if len(name) > 2]

    def is_recoding(column: int) -> bool:
        name = dataset.names[column]
        if names.OUTCOME_WORD.search(name) or any(each in name.lower() for each in own):
            return True
        few = bool(_few_valued(dataset.column(name).values[rows, None])[0])
        by_chance = has_peers if few else len(rows) < _FEWEST_IN_ORDER
        return not (by_chance or names.VARIANT.fullmatch(name))

    found = list(filter(is_recoding, suspects.tolist()))
    half = other_half(dataset, spec, rows, names.EVENT)
    found += [dataset.positions[half]] if half and half in dataset.positions else []
    asked = {*spec.include, *spec.categorical, *spec.ordered}
    return np.array([at for at in found if dataset.names[at] not in asked], np.int64)


def _functions_of(y: Floats, in_order: bool, dataset: Dataset, rows: Ints, columns: Ints) -> Ints:
    """Those with one value for each of `y`, which if `in_order` rises or falls with it."""
    order = np.argsort(y, kind="stable")
    for samples in (order[spaced(len(order), _SAMPLES_FIRST_SEEN)], order):
        tied, fits = np.diff(y[samples])[:, None] == 0, np.empty(len(columns), bool)
        for chunk in column_chunks(len(columns), len(samples)):
            values = dataset.matrix.read(columns[chunk], rows[samples]).T
            steps = np.diff(values, axis=0)
            rises, falls = steps > 0, steps < 0
            fits[chunk] = ~((rises | falls) & tied).any(axis=0) & (np.isnan(values).mean(axis=0) <= 0.25)
            if in_order:
                fits[chunk] &= ~(rises.any(axis=0) & falls.any(axis=0))
        columns = columns[fits]
    found = [at for at in columns.tolist() if _varies(dataset.matrix.read(np.array([at]), rows))]
    return np.array(found, np.int64)


def _varies(values: Floats) -> bool:
    return bool(np.nanmin(values) < np.nanmax(values))


def _few_valued(values: Floats) -> Flags:
    few: Flags = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) < _MOST_VALUES_OF_A_PEER
    return few
