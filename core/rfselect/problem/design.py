"""How the samples depend on each other: batches, and subjects with several samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rfselect.arrays import Flags, Floats, Ints
from rfselect.errors import InputError, Notice, listing
from rfselect.problem.association import association
from rfselect.problem.outcome import Outcome
from rfselect.problem.projection import basis_of

FEWEST_SUBJECTS = 4
_FEWEST_MIXED_SUBJECTS = 5
_LEAST_FREEDOM_KEPT = 0.8
_PRESENCE_LEVEL = 0.05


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
    terms: Floats
    """To regress out: a row for each term of the covariates, and then for each hidden factor."""
    hidden_factors: int = 0
    martingales: Floats | None = None
    """For survival with covariates, the outcome as it is tested."""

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
        """Whether samples are compared within batches or subjects, or given covariates."""
        return self.within_subjects or bool(self.strata.any()) or len(self.terms) > 0

    @cached_property
    def spans_strata(self) -> bool:
        """Whether a unit has samples in several strata, as a donor has cells of several types."""
        return bool(in_mixed_block(self.units, self.strata).any())

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal rows for what `terms` add to the blocks."""
        return basis_of(self.terms, self.blocks)

    def of(self, order: Ints) -> "Design":
        arrays = {name: getattr(self, name)[order] for name in ("subjects", "units", "strata", "blocks")}
        martingales = None if self.martingales is None else self.martingales[order]
        return replace(self, terms=self.terms[:, order], martingales=martingales, **arrays)


def make_design(
    outcome: Outcome,
    strata: Ints | None,
    groups: Ints | None,
    sample_names: list[str],
    warnings: list[Notice],
) -> Design:
    """`sample_names` are needed only with `groups`."""
    labels, samples = outcome.labels, len(outcome.y)
    no_terms = np.empty((0, samples))
    subjects = np.arange(samples) if groups is None else renumbered(groups)
    batches = np.zeros(samples, np.int64) if strata is None else renumbered(strata)
    if subjects.max() + 1 < FEWEST_SUBJECTS:
        raise InputError(
            f"groups has only {subjects.max() + 1} different values. It names each sample's subject, and at "
            f"least {FEWEST_SUBJECTS} are needed. For batches, use strata.",
            "too_few_groups",
        )
    mixed = in_mixed_block(subjects, labels)
    if 0 < len(np.unique(subjects[mixed])) < min(_FEWEST_MIXED_SUBJECTS, (subjects.max() + 1) / 2):
        raise InputError(
            "The outcome is the same within nearly every subject, but not in the samples "
            f"{listing([sample_names[at] for at in np.flatnonzero(mixed)], 10)}. Correct them, or use "
            "exclude_samples.",
            "discordant_subjects",
        )
    if mixed.any():
        blocks = renumbered(subjects * samples + batches)
        design = Design(subjects, renumbered(blocks * samples + labels), batches, blocks, True, no_terms)
    else:
        blocks = batches if groups is None else _make_ups(subjects, batches, outcome)
        design = Design(subjects, subjects, batches, blocks, False, no_terms)
    informative = int(in_mixed_block(blocks, labels).sum())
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


def units_among(subjects: Ints, labels: Ints) -> Ints:
    """Equal for the samples of one subject that share an outcome."""
    return np.unique(subjects * (labels.max() + 1) + labels, return_inverse=True)[1]


def renumbered(codes: Ints) -> Ints:
    """In order of first appearance, so that the names of batches and subjects play no part."""
    first, inverse = np.unique(codes, return_index=True, return_inverse=True)[1:]
    return np.argsort(np.argsort(first))[inverse]


def in_mixed_block(blocks: Ints, labels: Ints) -> Flags:
    """Per sample, whether its block holds more than one label."""
    example = np.empty(blocks.max() + 1, np.int64)
    example[blocks] = labels
    return (np.bincount(blocks, labels != example[blocks]) > 0)[blocks]


def _make_ups(subjects: Ints, strata: Ints, outcome: Outcome) -> Ints:
    """Per sample, its block. Subjects trade places if they have samples in the same strata, however many.

    Where that would leave few to trade with, only the strata whose presence follows the outcome must agree.
    """
    count = int(subjects.max()) + 1
    holders, held = np.unique(np.array([subjects, strata]), axis=1)
    if len(holders) == count:
        return strata
    own = outcome.of(np.unique(subjects, return_index=True)[1])

    def agreeing_in(wanted: Flags, blocks: Ints) -> Ints:
        numbers: dict[tuple[int, ...], int] = {}
        each = np.split(held, np.flatnonzero(np.diff(holders)) + 1)
        keys = ((block, *its[wanted[its]].tolist()) for block, its in zip(blocks.tolist(), each, strict=True))
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    linked, every = np.empty(count, np.int64), np.ones(strata.max() + 1, bool)
    linked[subjects] = _linked_strata(subjects, strata)
    blocks = agreeing_in(every, linked)
    freedom = in_mixed_block(blocks, own.labels).sum() - len(
        np.unique(blocks[in_mixed_block(blocks, own.labels)])
    )
    if freedom < _LEAST_FREEDOM_KEPT * (count - linked.max() - 1):
        presences = (np.isin(np.arange(count), holders[held == stratum]) for stratum in range(len(every)))
        p_values = [
            association(present.astype(np.float64), True, own, np.arange(count)) for present in presences
        ]
        blocks = agreeing_in(np.array(p_values) < _PRESENCE_LEVEL, linked)
    return renumbered(blocks[subjects])


def _linked_strata(subjects: Ints, strata: Ints) -> Ints:
    """Equal for the samples of strata that are joined by subjects with samples in both."""
    blocks = strata
    while True:
        lowest = np.full(subjects.max() + 1, strata.max())
        np.minimum.at(lowest, subjects, blocks)
        merged = np.arange(strata.max() + 1)
        np.minimum.at(merged, blocks, lowest[subjects])
        if (merged[blocks] == blocks).all():
            return renumbered(blocks)
        blocks = merged[merged][blocks]
