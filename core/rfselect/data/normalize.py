"""Counts per million."""

import numpy as np

from rfselect.data.cells.names import OUTCOME_NAME
from rfselect.data.context import Context
from rfselect.data.dataset import Dataset
from rfselect.data.record import COUNT_FORMATS
from rfselect.errors import InputError, cited, listing, remedy


def counts_per_million(dataset: Dataset, context: Context) -> None:
    """Scale each sample's numeric variables, in place, to a sum of one million."""
    values, notes = dataset.values, context.notes
    is_count = np.array([name not in dataset.levels for name in dataset.names])
    if notes.format not in COUNT_FORMATS:
        # An outcome coded in numbers is no count, and scaling would destroy it.
        outcomes = [
            name for name in dataset.names if OUTCOME_NAME.fullmatch(name) or name in ("time", "event")
        ]
        is_count[[dataset.positions[name] for name in outcomes]] = False
    invalid = ((values < 0) | np.isinf(values)).any(axis=0) & is_count
    if invalid.any():
        raise InputError(
            f"normalize: {cited(dataset.names[invalid.argmax()])} has negative or infinite values, so it "
            "holds no counts. Name it in annotations, or set normalize to none.",
            "not_counts",
            remedy("normalize", "none"),
        )
    totals = np.sum(values, axis=1, where=is_count & ~np.isnan(values))
    if empty := [dataset.sample_labels[row] for row in np.flatnonzero(totals == 0).tolist()]:
        notes.warn("empty_libraries", f"Some samples have no counts, and stay at 0: {listing(empty)}.")
    np.multiply(values, 1e6 / np.where(totals > 0, totals, 1)[:, None], out=values, where=is_count)
    notes.normalize = "cpm"
    notes.warn(
        "normalized",
        f"{is_count.sum():,} variables were scaled to counts per million. Name any that is no count in "
        "annotations. Without normalize, an analysis scales counts in a way that abundant ones cannot sway.",
    )
