"""Telling counts from other numbers, and choosing how they are scaled."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rfselect.arrays import Flags, Floats, Ints, spaced
from rfselect.data.record import COUNT_FORMATS
from rfselect.errors import InputError, listing
from rfselect.problem import names
from rfselect.problem.predictors import Predictors
from rfselect.spec import Analysis
from rfselect.threads import column_chunks

_FEWEST_VARIABLES, _MANY_VARIABLES = 20, 200
_MOST_VARIABLES_SEEN, _MOST_SAMPLES_SEEN = 2000, 300
_LEAST_INTENSITY, _MOST_OF_A_LOGARITHM = 1000, 100
_FAILED_SHARE, _FEWEST_COUNTS = 0.01, 10


@dataclass(frozen=True, eq=False)
class Amounts:
    """The predictors that are scaled."""

    scaling: Literal["depth", "ratios"]
    columns: Ints
    """Among the candidates, in the file's order."""
    totals: Floats
    """Of each of the dataset's samples."""
    one_count: Floats
    """The value of one count in each of the dataset's samples. NaN where the values are no counts."""


def find_amounts(predictors: Predictors, rows: Ints, spec: Analysis) -> Amounts | None:
    candidates, usable = predictors.candidates, predictors.usable
    dataset, reading = candidates.dataset, candidates.dataset.reading
    if spec.scaling == "none" or (spec.scaling == "auto" and reading and reading.normalize_was_given):
        return None
    columns = usable[~predictors.categorical[usable] & ~np.isin(usable, list(candidates.replaced))]
    described = [dataset.positions.get(name, -1) for name in names.matching(names.NO_AMOUNT, dataset)]
    columns = columns[~np.isin(columns, described)]
    negative = predictors.least[columns] < 0
    scaling: Literal["auto", "none", "depth", "ratios"] = spec.scaling
    if scaling == "auto":
        if negative.sum() >= max(1, 0.05 * len(columns)):
            return None
        scaling = _recognised(predictors, columns[~negative], rows)
    if scaling == "none":
        return None
    if negative.sum() >= max(1, 0.05 * len(columns)):
        raise InputError(
            f"scaling {scaling} is for counts and other amounts, but "
            f"{listing([candidates.names[at] for at in columns[negative][:1000]], 3)} have negative values. "
            "If the values are logarithms, set scaling to none.",
            "not_counts",
        )
    columns = columns[~negative]
    if len(columns) < 2:
        raise InputError(f"scaling {scaling} needs at least two variables that are amounts.", "not_counts")
    return _summed(predictors, columns, rows, scaling)


def failed_libraries(amounts: Amounts, rows: Ints) -> Flags:
    """Scaled up, such a sample would be nothing but noise."""
    counts = amounts.totals[rows] / np.nan_to_num(amounts.one_count[rows], nan=1, posinf=1)
    usual = np.median(counts[counts > 0]) if not np.isnan(amounts.one_count[rows]).any() else 0
    failed: Flags = (counts == 0) | (counts < _FAILED_SHARE * usual)
    return failed


def without_scarce(predictors: Predictors, amounts: Amounts, rows: Ints) -> Predictors:
    """Independent filtering: a variable with so few counts can show nothing, but would be one more test."""
    columns = amounts.columns[predictors.greatest[amounts.columns] < _FEWEST_COUNTS]
    chunks = (columns[chunk] for chunk in column_chunks(len(columns), len(rows)))
    totals = [np.nansum(predictors.candidates.read(chunk, rows), axis=1) for chunk in chunks]
    scarce = columns[np.concatenate([np.zeros(0), *totals]) < _FEWEST_COUNTS]
    if not 0 < len(scarce) < len(amounts.columns) - 1:
        return predictors
    left_out = predictors.left_out | {f"under {_FEWEST_COUNTS} counts in all": scarce}
    return replace(predictors, usable=np.setdiff1d(predictors.usable, scarce), left_out=left_out)


def _recognised(predictors: Predictors, columns: Ints, rows: Ints) -> Literal["none", "depth", "ratios"]:
    candidates = predictors.candidates
    reading = candidates.dataset.reading
    if reading and len(columns) > 1 and (reading.normalize == "cpm" or reading.format in COUNT_FORMATS):
        return "ratios" if reading.normalize == "cpm" else "depth"
    if len(columns) < _FEWEST_VARIABLES or _has_ceiling(predictors.greatest[columns]):
        return "none"
    greatest = predictors.greatest[columns]
    if greatest.max() < _MOST_OF_A_LOGARITHM and (greatest % 1 == 0).mean() < 0.25:
        return "none"
    totals = np.zeros(len(rows))
    for chunk in column_chunks(len(columns), len(rows)):
        totals += np.nansum(candidates.read(columns[chunk], rows), axis=0)
    # In an order that depends on neither the file's rows nor its columns.
    by_size = columns[np.lexsort((predictors.least[columns], greatest))]
    seen = rows[np.argsort(totals, kind="stable")[spaced(len(rows), _MOST_SAMPLES_SEEN)]]
    values = np.nan_to_num(candidates.read(by_size[spaced(len(columns), _MOST_VARIABLES_SEEN)], seen))
    values = values[values.any(axis=1)]
    whole = (values % 1 == 0).all(axis=1).mean() >= 0.9
    if not whole and np.abs(totals / 1e6 - 1).max() < 0.01:
        return "ratios"
    return "depth" if len(values) > 1 and _are_counts(values, totals, whole, len(columns)) else "none"


def _has_ceiling(greatest: Floats) -> bool:
    """Genotypes, scores and pixels stop at one value."""
    top = np.quantile(greatest, 0.95, method="lower")
    return bool(top <= 2 or (greatest == top).mean() >= 0.2)


def _are_counts(values: Floats, totals: Floats, whole: bool, variables: int) -> bool:
    positive = values[values > 0]
    if np.quantile(positive, 0.01) > _LEAST_INTENSITY:
        return False
    low, high = np.quantile(values.mean(axis=1), [0.1, 0.95])
    uneven, many = high > 5 * low, variables >= _MANY_VARIABLES
    if whole:
        rarefied = np.ptp(totals) == 0
        return bool(
            rarefied or (uneven and many) or ((uneven or many or high > 100) and _share_depth(values))
        )
    # Estimated counts: either many are whole, or they run down to 0 with few far below one read.
    partly_whole = (positive % 1 == 0).mean() >= 0.25
    reach_zero = (values == 0).any() and np.quantile(positive, 0.02) < 10 and (positive < 0.5).mean() < 0.05
    return bool(uneven and (partly_whole or (reach_zero and high > 100)) and _share_depth(values))


def _share_depth(values: Floats) -> bool:
    """Whether the variables rise and fall together, nearly all of them."""
    roots = np.sqrt(values / values.mean(axis=1, keepdims=True))
    roots -= roots.mean(axis=1, keepdims=True)
    roots /= np.maximum(np.linalg.norm(roots, axis=1, keepdims=True), 1e-300)
    others = roots.sum(axis=0) - roots
    correlations = (roots * others).sum(axis=1) / np.maximum(np.linalg.norm(others, axis=1), 1e-300)
    return bool((correlations > 0).mean() >= 0.8 and correlations.mean() * np.sqrt(values.size) > 5)


def _summed(
    predictors: Predictors, columns: Ints, rows: Ints, scaling: Literal["depth", "ratios"]
) -> Amounts:
    candidates = predictors.candidates
    chunks = [columns[chunk] for chunk in column_chunks(len(columns), len(rows))]
    totals, one_count = np.zeros((2, candidates.dataset.n_samples))
    least = np.full(len(rows), np.inf)
    for chunk in chunks:
        values = candidates.read(chunk, rows)
        totals[rows] += np.nansum(values, axis=0)
        least = np.minimum(least, values.min(axis=0, where=values > 0, initial=np.inf))
    if scaling == "depth":
        return Amounts(scaling, columns, totals, one_count + 1)
    # Counts per million still show their counts, as multiples of a sample's least value.
    multiples = (np.nan_to_num(candidates.read(chunk, rows) / least) for chunk in chunks)
    were_counts = all(np.abs(each - np.rint(each)).max() < 1e-3 for each in multiples)
    one_count[rows] = least if were_counts else np.nan
    return Amounts(scaling, columns, totals, one_count)
