"""Which samples are analysed, and the batch and subject of each."""

import numpy as np

from rfselect.arrays import Flags, Ints
from rfselect.data.dataset import Column, Dataset
from rfselect.errors import InputError, listing
from rfselect.problem import names
from rfselect.problem.covariates import lack_a_covariate
from rfselect.problem.predictors import role_columns
from rfselect.spec import Analysis
from rfselect.threads import column_chunks

FEWEST_SAMPLES = 4
NO_COVARIATE = "a missing covariate"
_MOST_NUMBERED_STRATA = 10
_FEWEST_MEASURED = 5
"""With fewer numeric variables, that all of them are missing can itself be a finding."""


def require_samples(count: int) -> None:
    if count < FEWEST_SAMPLES:
        have = "1 sample" if count == 1 else f"{count} samples"
        raise InputError(
            f"Only {have} can be analysed, and at least {FEWEST_SAMPLES} are needed.", "too_few_samples"
        )


def chosen_rows(dataset: Dataset, spec: Analysis, rows: Ints) -> tuple[Ints, dict[str, Ints]]:
    """Those of `rows` that the analysis asks for and that hold values, and by reason the others."""
    reasons = {}
    if spec.exclude_samples:
        named = set(spec.exclude_samples)
        if absent := sorted(named - set(dataset.sample_labels)):
            raise InputError(f"exclude_samples: the data have no sample {listing(absent)}.", "unknown_sample")
        reasons["named in exclude_samples"] = np.array([label in named for label in dataset.sample_labels])
    if spec.where:
        reasons["not in where"] = ~np.all([_has(dataset, *each) for each in spec.where.items()], axis=0)
    reasons["no values"] = _without_values(dataset, spec)
    reasons[NO_COVARIATE] = lack_a_covariate(dataset, spec)
    left_out = {}
    for reason, applies in reasons.items():
        if applies[rows].any():
            left_out[reason], rows = rows[applies[rows]], rows[~applies[rows]]
    return rows, left_out


def _has(dataset: Dataset, name: str, wanted: list[str]) -> Flags:
    codes, labels = dataset.label_column(name, "where").as_levels()
    if absent := sorted(set(wanted) - set(labels)):
        raise InputError(
            f"where: no sample has {listing(absent)} in {name!r}. Its values are {listing(labels, 10)}.",
            "unknown_level",
        )
    return np.isin(codes, np.flatnonzero(np.isin(labels, wanted)))


def _without_values(dataset: Dataset, spec: Analysis) -> Flags:
    """In every measurement. A sample's age or batch may be known though its assay failed."""
    measured = np.ones(dataset.n_variables, bool)
    described = [
        *role_columns(spec),
        *spec.exclude,
        *dataset.levels,
        *names.matching(names.NO_AMOUNT, dataset),
    ]
    measured[[dataset.positions[name] for name in described if name in dataset.positions]] = False
    columns, empty = np.flatnonzero(measured), np.arange(dataset.n_samples)
    if len(columns) < _FEWEST_MEASURED:
        return np.zeros(dataset.n_samples, bool)
    for chunk in column_chunks(len(columns), dataset.n_samples):
        empty = empty[np.isnan(dataset.matrix.read(columns[chunk], empty)).all(axis=0)]
        if len(empty) == 0:
            break
    return np.isin(np.arange(dataset.n_samples), empty) & (len(empty) < dataset.n_samples)


def subject_codes(dataset: Dataset, spec: Analysis, rows: Ints) -> Ints | None:
    return _codes(dataset, spec.groups, "groups", rows)[0] if spec.groups else None


def stratum_codes(dataset: Dataset, spec: Analysis, rows: Ints) -> Ints | None:
    """With several columns, a stratum is each combination of their values."""
    together = None
    for name in spec.strata_columns:
        codes, labels = _codes(dataset, name, "strata", rows)
        if name not in spec.categorical and _is_continuous(name, codes, labels):
            raise InputError(
                f"strata: {name!r} holds {len(labels):,} different numbers, so it looks like a measurement, "
                "and each value would be a batch. Adjust for it with covariates. If the numbers are labels, "
                "name the column in categorical.",
                "continuous_strata",
            )
        together = (
            codes if together is None else np.unique(together * len(labels) + codes, return_inverse=True)[1]
        )
    return together


def _codes(dataset: Dataset, name: str, option: str, rows: Ints) -> tuple[Ints, list[str]]:
    column = dataset.label_column(name, option)
    codes, labels = Column(column.values[rows], column.levels).as_levels()
    if unknown := [dataset.sample_labels[row] for row in rows[codes < 0]]:
        raise InputError(
            f"{option}: {name!r} is missing in sample {listing(unknown)}. Fill it in, or use "
            "exclude_samples.",
            "missing_design",
        )
    return codes, labels


def _is_continuous(name: str, codes: Ints, labels: list[str]) -> bool:
    """Numbered pairs, plates and subjects have several samples each, while a measurement has stragglers."""
    try:
        numbers = np.array(labels, np.float64)
    except ValueError:
        return False
    if names.LABEL.fullmatch(name):
        return False
    alone = (np.bincount(codes) == 1).mean()
    if names.MEASURE.fullmatch(name) or (numbers % 1 > 0).any():
        return bool(len(labels) > _MOST_NUMBERED_STRATA or alone > 0.5)
    uneven = len(labels) > _MOST_NUMBERED_STRATA and alone > 0.1 and np.bincount(codes).max() > 2
    return bool(uneven or alone > 0.5)
