"""Turning each column into dense ranks, once. Trees never see a float."""

import numpy as np

from rfselect.data.dataset import Floats, Ints
from rfselect.forest.compiling import entry_point
from rfselect.forest.records import CATEGORICAL, HAS_MISSING, Array, Columns
from rfselect.parts import Control
from rfselect.problem.adjustment import adjusted
from rfselect.problem.problem import Problem
from rfselect.threads import column_chunks, ordered_map


def encode(problem: Problem, with_values: bool, seed: int, control: Control) -> Columns:
    """The predictors in name order. `with_values` keeps what midway thresholds and association tests need."""
    ranks = np.empty((problem.p, problem.n), np.min_scalar_type(problem.n + 1))
    values = np.empty((problem.p if with_values else 0, problem.n + 1))
    categorical = problem.predictors.categorical[problem.columns]
    traits = (categorical * CATEGORICAL).astype(np.uint8)
    # Neighbours in the file are cheapest to read, but random tie-breaks must follow the names.
    plain = problem.design.adjustment == "none"
    order = np.argsort(problem.columns) if plain else np.arange(problem.p)

    def encode_chunk(chunk: slice) -> int:
        positions = order[chunk]
        raw = problem.read(positions)
        if not plain:
            numeric = ~categorical[positions]
            raw[numeric] = adjusted(raw[numeric], problem.design, np.random.default_rng([seed, chunk.start]))
        np.copyto(raw, np.inf, where=np.isnan(raw))  # NaN would turn off NumPy's vectorised sort.
        return _write_ranks(raw, np.argsort(raw, axis=1), positions, ranks, values, traits)

    most = 0
    for count in ordered_map(encode_chunk, column_chunks(problem.p, problem.n), control.threads):
        most = max(most, count)
        control.on_progress(0.0)
    ranks = ranks.astype(np.min_scalar_type(most + 1), copy=False)
    return Columns(
        ranks, traits, np.arange(problem.p, dtype=np.uint32), np.ascontiguousarray(values[:, : most + 1])
    )


@entry_point
def _write_ranks(
    raw: Floats, order: Ints, positions: Ints, ranks: Array, values: Array, traits: Array
) -> int:
    """Returns the greatest rank."""
    most = 0
    for index in range(len(raw)):
        column, rank, previous = positions[index], 0, -np.inf
        own_raw, own_ranks = raw[index], ranks[column]
        for at in range(raw.shape[1]):
            sample = np.uint32(order[index, at])
            value = own_raw[sample]
            if value == np.inf:
                own_ranks[sample] = 0
                traits[column] |= HAS_MISSING
                continue
            rank += value != previous
            own_ranks[sample], previous = rank, value
            if len(values):
                values[column, rank] = value
        most = max(most, rank)
    return most
