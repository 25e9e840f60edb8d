"""How the samples depend on each other: batches, and subjects with several samples."""

from dataclasses import dataclass, replace

import numpy as np

from rfselect.arrays import Flags, Ints
from rfselect.errors import InputError, Notice, listing

_FEWEST_SUBJECTS = 4
_FEWEST_MIXED_SUBJECTS = 5


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has a number per sample, from 0 with none left out."""

    subjects: Ints
    """Trees draw whole subjects. Without `groups`, each sample is its own."""
    units: Ints
    """Replicates: the samples of one subject that share an outcome. They count once, and move together."""
    strata: Ints
    blocks: Ints
    """Shadows and null outcomes are permuted within these."""
    within_subjects: bool
    """Whether the outcome varies within subjects."""

    @property
    def n_subjects(self) -> int:
        return int(self.subjects.max()) + 1

    @property
    def n_units(self) -> int:
        return int(self.units.max()) + 1

    @property
    def moves_subjects(self) -> bool:
        return not self.within_subjects and self.n_subjects < len(self.subjects)

    @property
    def adjusts(self) -> bool:
        """Whether batches or subjects are taken out of the predictors."""
        return self.within_subjects or bool(self.strata.any())

    def of(self, order: Ints) -> "Design":
        arrays = {name: getattr(self, name)[order] for name in ("subjects", "units", "strata", "blocks")}
        return replace(self, **arrays)


def make_design(
    labels: Ints, strata: Ints | None, groups: Ints | None, sample_names: list[str], warnings: list[Notice]
) -> Design:
    """`labels` are equal where the outcome is. `sample_names` are needed only with `groups`."""
    samples = len(labels)
    subjects = np.arange(samples) if groups is None else _renumbered(groups)
    batches = np.zeros(samples, np.int64) if strata is None else _renumbered(strata)
    if subjects.max() + 1 < _FEWEST_SUBJECTS:
        raise InputError(
            f"groups has only {subjects.max() + 1} different values. It names each sample's subject, and at "
            f"least {_FEWEST_SUBJECTS} are needed. For batches, use strata.",
            "too_few_groups",
        )
    mixed = _in_mixed_block(subjects, labels)
    if 0 < len(np.unique(subjects[mixed])) < min(_FEWEST_MIXED_SUBJECTS, (subjects.max() + 1) / 2):
        raise InputError(
            "The outcome is the same within nearly every subject, but not in the samples "
            f"{listing([sample_names[at] for at in np.flatnonzero(mixed)], 10)}. Correct them, or use "
            "exclude_samples.",
            "discordant_subjects",
        )
    if mixed.any():
        blocks = _renumbered(subjects * samples + batches)
        design = Design(subjects, _renumbered(blocks * samples + labels), batches, blocks, True)
    else:
        blocks = batches if groups is None else _strata_patterns(subjects, batches)
        design = Design(subjects, subjects, batches, blocks, False)
    informative = int(_in_mixed_block(blocks, labels).sum())
    if informative == 0:
        raise InputError(
            "The outcome never varies within a stratum, so its effect cannot be told from the batch's.",
            "confounded_strata",
        )
    if informative < samples:
        detail = (
            f"Only {informative:,} of {samples:,} samples are in a {'subject' if mixed.any() else 'stratum'} "
            "within which the outcome varies. The others add no evidence."
        )
        warnings.append(Notice(code="uninformative_samples", detail=detail))
    return design


def _renumbered(codes: Ints) -> Ints:
    """In order of first appearance, so that the names of batches and subjects play no part."""
    first, inverse = np.unique(codes, return_index=True, return_inverse=True)[1:]
    return np.argsort(np.argsort(first))[inverse]


def _in_mixed_block(blocks: Ints, labels: Ints) -> Flags:
    """Per sample, whether its block holds more than one label."""
    example = np.empty(blocks.max() + 1, np.int64)
    example[blocks] = labels
    return (np.bincount(blocks, labels != example[blocks]) > 0)[blocks]


def _strata_patterns(subjects: Ints, strata: Ints) -> Ints:
    """Subjects can trade places if they lie in one and the same stratum, or are spread over strata alike."""
    order = np.lexsort((strata, subjects))
    numbers: dict[tuple[int, ...], int] = {}
    patterns = [
        numbers.setdefault(tuple(own[:1] if own[0] == own[-1] else own), len(numbers))
        for own in np.split(strata[order], np.flatnonzero(np.diff(subjects[order])) + 1)
    ]
    return np.array(patterns)[subjects]
