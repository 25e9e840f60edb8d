"""Size factors and logarithms, for counts and other amounts whose total says nothing about the sample."""

from dataclasses import dataclass, replace

import numpy as np

from rfselect.arrays import Flags, Floats, Ints, spaced
from rfselect.problem.outcome import Outcome
from rfselect.problem.steps import Samples, Step
from rfselect.threads import column_chunks

_MOST_REFERENCES, _MOST_SAMPLES_FITTED = 3000, 1000
_ROUNDS = 4
_RELATED = 2.5
"""The z score against the outcome from which a variable is no reference."""
_UNCAPPED_COUNTS = 3.0
"""So few can be chance in a shallow sample. Capping them would make the factor depend on depth unevenly."""


@dataclass(frozen=True, eq=False)
class Scaling(Step):
    """A value becomes log2(value / size factor + `offset`).

    A sample's size factor is a robust weighted mean of its ratios to a reference profile. Unlike a total,
    it is not moved by a few abundant variables, and unlike a median it is proportional to depth even where
    most counts are 0.
    """

    scaled: Flags
    """Per predictor."""
    references: Ints
    profile: Floats
    weights: Floats
    caps: Floats
    """The most that a ratio counts for, in size factors."""
    uncapped: Floats
    offset: Floats

    @property
    def needs(self) -> Ints:
        return self.references

    def on(self, samples: Samples) -> Samples:
        return self.with_factors(samples, self.size_factors(samples))

    def with_factors(self, samples: Samples, factors: Floats) -> Samples:
        def scale(values: Floats, positions: Ints) -> Floats:
            own = slice(None) if self.scaled[positions].all() else self.scaled[positions]
            values[own] = np.log2(np.maximum(values[own], 0) / factors + self.offset)
            return values

        return samples.changed(scale)

    def unlogged(self, values: Floats, positions: Ints) -> Floats:
        """From prepared values to amounts at a size factor of 1."""
        values, own = values.copy(), self.scaled[positions]
        amounts = np.exp2(values[own]) - self.offset
        values[own] = np.where(amounts < 1e-9 * self.offset, 0, amounts)
        return values

    def size_factors(self, samples: Samples) -> Floats:
        """1 for a sample that holds none of the references."""
        factors = np.full(len(samples.rows), np.inf)
        for _ in range(_ROUNDS - 1):
            sums, weights = np.zeros((2, len(factors)))
            for chunk in column_chunks(len(self.references), len(factors)):
                ratios = self._ratios(samples.read(self.references[chunk]), factors, chunk)
                # Added in turn, so that not even rounding depends on the number of samples.
                for own, known, weight in zip(
                    np.nan_to_num(ratios), ~np.isnan(ratios), self.weights[chunk], strict=True
                ):
                    sums += weight * own
                    weights += weight * known
            factors = np.divide(sums, weights, out=np.ones(len(sums)), where=sums > 0)
        return factors

    def _ratios(self, values: Floats, factors: Floats, chunk: slice) -> Floats:
        profile = self.profile[chunk, None]
        ratios: Floats = np.minimum(
            values / profile, self.caps[chunk, None] * factors + self.uncapped / profile
        )
        return ratios


def fit_scaling(samples: Samples, scaled: Flags, outcome: Outcome, are_counts: bool) -> Scaling:
    """Variables that follow the outcome are no references, or they would make all others follow it too."""
    fitted = spaced(len(samples.rows), _MOST_SAMPLES_FITTED)
    references, least = _most_present(samples, np.flatnonzero(scaled))
    chunks = column_chunks(len(references), len(samples.rows))
    values = np.concatenate([samples.read(references[chunk])[:, fitted] for chunk in chunks])
    present = (values > 0).any(axis=1)
    references, values = references[present], values[present]
    known, sides = ~np.isnan(values), _sides(outcome.of(fitted))
    values = np.nan_to_num(values)
    uncapped = np.array(_UNCAPPED_COUNTS * are_counts)

    def means(terms: Floats) -> Floats:
        own: Floats = (terms * known).sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True)
        return own

    def factors_of(ratios: Floats, weights: Floats) -> Floats:
        sums, totals = (np.einsum("c,cs->s", weights, terms) for terms in (ratios, 1.0 * known))
        own = np.divide(sums, totals, out=np.ones(len(sums)), where=sums > 0)
        centred: Floats = own / np.median(own)
        return centred

    factors = factors_of(values / means(values), np.ones(len(values)))
    for round_ in range(_ROUNDS + 1):
        profile = means(values / factors)
        ratios = values / profile
        caps = 3 + 2 * np.sqrt(means((ratios / factors - 1) ** 2))
        ratios = np.minimum(ratios, caps * factors + uncapped / profile)
        centred = (ratios / factors - means(ratios / factors)) * known
        variances = means(centred**2)[:, 0] / means(ratios / factors)[:, 0] ** 2
        # A variable that is seldom seen is noisy, however alike its few values are.
        variances += 1 - known.mean(axis=1)
        weights = 1 / (variances + np.quantile(variances, 0.25) + 1e-9)
        if round_:
            weights *= _unrelated(centred, sides)
        factors = factors_of(ratios, weights)
    used = weights > 0
    offset = np.array(1.0 if are_counts else least)
    step = Scaling(scaled, references[used], profile[used, 0], weights[used], caps[used, 0], uncapped, offset)
    typical = np.median(np.einsum("c,cs->s", weights, ratios) / np.einsum("c,cs->s", weights, known + 1e-300))
    return replace(step, profile=step.profile * (typical or 1))


def _most_present(samples: Samples, positions: Ints) -> tuple[Ints, float]:
    """With what to add before a logarithm: the usual least amount in a sample, or 0 if no value is 0."""
    prevalence, totals = np.empty((2, len(positions)))
    least, has_zeros = np.full(len(samples.rows), np.inf), False
    for chunk in column_chunks(len(positions), len(samples.rows)):
        values = samples.read(positions[chunk])
        positive = values > 0
        prevalence[chunk], totals[chunk] = positive.sum(axis=1), values.sum(axis=1, where=positive)
        least = np.minimum(least, values.min(axis=0, where=positive, initial=np.inf))
        has_zeros |= bool((values == 0).any())
    usual = float(np.median(least[np.isfinite(least)]))
    best = np.lexsort((-totals, -prevalence))[:_MOST_REFERENCES]
    return positions[np.sort(best)], usual if has_zeros else usual * 1e-6


def _sides(outcome: Outcome) -> Floats:
    """The outcome's contrasts, each of length 1."""
    sides = outcome.sides - outcome.sides.mean(axis=1, keepdims=True)
    unit: Floats = sides / np.maximum(np.linalg.norm(sides, axis=1, keepdims=True), 1e-300)
    return unit


def _unrelated(centred: Floats, sides: Floats) -> Flags:
    """At least the half that follow the outcome least."""
    explained = (np.einsum("cs,ks->ck", centred, sides) ** 2).max(axis=1)
    left = np.maximum((centred**2).sum(axis=1) - explained, 1e-300)
    scores = explained / left * (centred.shape[1] - 2)
    unrelated: Flags = scores <= max(_RELATED**2, np.median(scores))
    return unrelated
