"""Subjects and batches that the data name plainly, though the analysis does not."""

import re

import numpy as np

from rfselect.arrays import Ints
from rfselect.data.dataset import Column, Dataset
from rfselect.errors import InputError, Notice, listing
from rfselect.problem import names
from rfselect.problem.association import association
from rfselect.problem.design import FEWEST_SUBJECTS, in_mixed_block, units_among
from rfselect.problem.outcome import Outcome
from rfselect.problem.predictors import role_columns
from rfselect.spec import Analysis

_BATCH_LEVEL = 0.05
_YES_OR_NO = ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"})


def with_design(
    dataset: Dataset, spec: Analysis, rows: Ints, outcome: Outcome, warnings: list[Notice]
) -> Analysis:
    """The spec with `groups` and `strata` settled: each names its columns, or is false."""
    if spec.groups is None:
        name = _subjects(dataset, spec, rows, outcome)
        spec = spec.model_copy(update={"groups": name or False})
        if name:
            detail = (
                f"{name!r} names subjects and repeats, so it was used as groups. If the samples are "
                "independent, set groups to false."
            )
            warnings.append(Notice(code="inferred_groups", detail=detail))
    if spec.strata is None:
        found = _batches(dataset, spec, rows, outcome)
        spec = spec.model_copy(update={"strata": found[0] if len(found) == 1 else found or False})
        if found:
            detail = (
                f"The batches in {listing(found)} follow the outcome, so they were used as strata. To leave "
                "them in the data, set strata to false."
            )
            warnings.append(Notice(code="inferred_strata", detail=detail))
    return spec


def _named(
    dataset: Dataset, spec: Analysis, rows: Ints, pattern: re.Pattern[str]
) -> dict[str, tuple[Ints, list[str]]]:
    """The columns without a part whose name fits, and whose values both vary and repeat."""
    taken, found = {*role_columns(spec), *spec.include, *spec.ordered}, {}
    for name in sorted(set(names.matching(pattern, dataset)) - taken):
        column = dataset.column(name)
        codes, labels = Column(column.values[rows], column.levels).as_levels()
        is_label = column.levels is not None or not np.nansum(column.values[rows] % 1)
        if is_label and 1 < len(labels) < (codes >= 0).sum():
            found[name] = codes, labels
    return found


def _subjects(dataset: Dataset, spec: Analysis, rows: Ints, outcome: Outcome) -> str | None:
    found = {
        name: codes
        for name, (codes, labels) in _named(dataset, spec, rows, names.SUBJECT).items()
        if set(map(str.lower, labels)) not in _YES_OR_NO
        and not _alike(codes, outcome.labels, FEWEST_SUBJECTS)
    }
    if not found:
        for name, (codes, labels) in _named(dataset, spec, rows, names.MAYBE_SUBJECT).items():
            known = codes >= 0
            if (
                len(labels) >= FEWEST_SUBJECTS
                and not in_mixed_block(codes[known], outcome.labels[known]).any()
            ):
                raise _unclear(f"{name!r} repeats, and samples that share it share their outcome.", name)
        return None
    (name, codes), *others = found.items()
    if not all(_alike(codes, other) for _, other in others):
        raise InputError(
            f"{listing(list(found))} each look like the subjects, but they disagree. Set groups to the right "
            "one, or to false if the samples are independent.",
            "unclear_design",
        )
    if (codes < 0).any():
        missing = listing([dataset.sample_labels[row] for row in rows[codes < 0]])
        raise InputError(
            f"{name!r} names subjects and repeats, but is missing in sample {missing}. Fill it in, use "
            "exclude_samples, or set groups to false if the samples are independent.",
            "unclear_design",
        )
    if codes.max() + 1 < FEWEST_SUBJECTS:
        raise InputError(
            f"{name!r} names only {codes.max() + 1} subjects, too few for groups. If each has several "
            f"outcomes, set strata to {name!r}, and the answer is then about these subjects alone. If the "
            "samples are independent, set groups to false.",
            "unclear_design",
        )
    return name


def _unclear(finding: str, name: str) -> InputError:
    return InputError(
        f"{finding} If they depend on each other, set groups to {name!r}. If not, set groups to false.",
        "unclear_design",
    )


def _batches(dataset: Dataset, spec: Analysis, rows: Ints, outcome: Outcome) -> list[str]:
    found, together = [], np.zeros(len(rows), np.int64)
    for name, (codes, labels) in _named(dataset, spec, rows, names.BATCH).items():
        subjects = (
            dataset.column(spec.groups).as_levels()[0][rows] + 1 if spec.groups else np.arange(len(rows))
        )
        values, units = np.where(codes < 0, np.nan, codes), units_among(subjects, outcome.labels)
        if len(labels) > len(rows) / 2 or association(values, True, outcome, units) > _BATCH_LEVEL:
            continue
        if (codes < 0).any():
            missing = listing([dataset.sample_labels[row] for row in rows[codes < 0]])
            raise InputError(
                f"The batches in {name!r} follow the outcome, but sample {missing} has none. Fill it in, use "
                "exclude_samples, or set strata to false to leave the batches in the data.",
                "unclear_design",
            )
        found.append(name)
        together = np.unique(together * len(labels) + codes, return_inverse=True)[1]
    if found and not in_mixed_block(together, outcome.labels).any():
        raise InputError(
            f"The outcome never varies within a batch of {listing(found)}, so no analysis can tell its "
            "effect from the batch's. To analyse the data all the same, set strata to false.",
            "confounded_strata",
        )
    return found


def _alike(first: Ints, second: Ints, fewer_than: float = np.inf) -> bool:
    """Whether two labellings make the same groups."""
    pairs = len(np.unique(np.array([first, second]), axis=1).T)
    return pairs < fewer_than and pairs == len(np.unique(first)) == len(np.unique(second))
