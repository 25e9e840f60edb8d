"""How the samples depend on each other: batches, and subjects with several samples."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rfselect.data.dataset import Ints
from rfselect.errors import InputError, Notice
from rfselect.problem.outcome import Outcome

_FEWEST_SUBJECTS = 4


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has a value per sample, numbered from 0 in order of first appearance."""

    subjects: Ints
    """Trees draw whole subjects. Without `groups`, each sample is its own."""
    strata: Ints
    blocks: Ints
    """Shadows and null outcomes are permuted within these."""
    moves_subjects: bool
    """Whether permutations move whole subjects, and not single samples."""
    adjustment: Literal["none", "rank within strata", "centre within blocks"]

    @property
    def n_subjects(self) -> int:
        return int(self.subjects.max()) + 1


def make_design(outcome: Outcome, strata: Ints | None, groups: Ints | None, warnings: list[Notice]) -> Design:
    samples = len(outcome.y)
    subjects = np.arange(samples) if groups is None else _renumbered(groups)
    batches = np.zeros(samples, np.int64) if strata is None else _renumbered(strata)
    if groups is not None and subjects.max() + 1 < _FEWEST_SUBJECTS:
        raise InputError(
            f"groups has only {subjects.max() + 1} different values. It names each sample's subject, and at "
            f"least {_FEWEST_SUBJECTS} are needed. For batches, use strata.",
            "too_few_groups",
        )
    if _in_mixed_block(subjects, outcome.labels).any():
        blocks = _renumbered(subjects * samples + batches)
        design = Design(subjects, batches, blocks, False, "centre within blocks")
    else:
        moves_subjects = subjects.max() + 1 < samples
        blocks = _strata_patterns(subjects, batches) if moves_subjects else batches
        design = Design(
            subjects, batches, blocks, bool(moves_subjects), "rank within strata" if batches.any() else "none"
        )
    informative = int(_in_mixed_block(design.blocks, outcome.labels).sum())
    within = "subject" if design.adjustment == "centre within blocks" else "stratum"
    if informative == 0:
        raise InputError(
            "The outcome never varies within a stratum, so its effect cannot be told from the batch's.",
            "confounded_strata",
        )
    if informative < samples:
        detail = (
            f"Only {informative:,} of {samples:,} samples are in a {within} within which the outcome varies."
        )
        warnings.append(Notice(code="uninformative_samples", detail=f"{detail} The others add no evidence."))
    return design


def _renumbered(codes: Ints) -> Ints:
    first, inverse = np.unique(codes, return_index=True, return_inverse=True)[1:]
    return np.argsort(np.argsort(first))[inverse]


def _in_mixed_block(blocks: Ints, labels: Ints) -> Ints:
    """Per sample, 1 if its block holds more than one label."""
    example = np.empty(blocks.max() + 1, np.int64)
    example[blocks] = labels
    return (np.bincount(blocks, labels != example[blocks]) > 0)[blocks].astype(np.int64)


def _strata_patterns(subjects: Ints, strata: Ints) -> Ints:
    """Subjects can trade places if they lie in one and the same stratum, or are spread over strata alike."""
    order = np.lexsort((strata, subjects))
    numbers: dict[tuple[int, ...], int] = {}
    patterns = [
        numbers.setdefault(tuple(own[:1] if own[0] == own[-1] else own), len(numbers))
        for own in np.split(strata[order], np.flatnonzero(np.diff(subjects[order])) + 1)
    ]
    return np.array(patterns)[subjects]
