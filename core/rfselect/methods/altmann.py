"""Altmann et al. 2010: each variable against its own importances under permuted outcomes."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rfselect.arrays import Arrays
from rfselect.errors import InputError, Notice
from rfselect.forest.request import Request
from rfselect.methods.defaults import filled_forest, with_defaults
from rfselect.methods.findings import Findings
from rfselect.methods.ranking import with_conditioning
from rfselect.methods.selection_plan import MAIN, Selection
from rfselect.methods.significance import adjustment_factor, q_values
from rfselect.problem.problem import Problem
from rfselect.spec import Altmann, Analysis

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

_TREES = 500
_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 100, 20_000
_MOST_SECONDS = 600
_SPECTRUM_LENGTH = 200


def _permutations_needed(variables: int, options: Altmann) -> int:
    """With fewer, even the smallest possible p-value does not select a lone marker."""
    return math.ceil(adjustment_factor(variables, options.adjust) / options.alpha)


class AltmannSelection(Selection[Altmann]):
    def __init__(self, problem: Problem, spec: Analysis) -> None:
        super().__init__(problem, spec)
        needed = _permutations_needed(problem.p, self.options)
        if self._permutations + 1 < needed:
            detail = f"Selecting a lone marker takes {needed:,} permutations, not {self._permutations:,}."
            self.warnings.append(Notice(code="too_few_permutations", detail=f"{detail} Use calibrated."))

    @classmethod
    def with_own_defaults(cls, problem: Problem, spec: Analysis) -> Analysis:
        options, forest = spec.method, with_defaults(spec.forest, trees=_TREES)
        assert isinstance(options, Altmann)
        if options.permutations is None:
            needed = max(_FEWEST_PERMUTATIONS, _permutations_needed(problem.p, options))
            filled = filled_forest(forest, problem, "permutation")
            seconds = needed * Request((), forest.trees or _TREES, "permutation").seconds(filled, problem)
            if needed > _FEWEST_PERMUTATIONS and (needed > _MOST_PERMUTATIONS or seconds > _MOST_SECONDS):
                raise InputError(
                    f"To select a lone marker among {problem.p:,} variables, altmann needs {needed:,} "
                    "permutations, which is too many. Use the method calibrated, or set permutations "
                    "yourself.",
                    "too_many_permutations",
                )
            options = options.model_copy(update={"permutations": needed})
        return spec.model_copy(update={"method": options, "forest": forest})

    @property
    def _permutations(self) -> int:
        return self.options.permutations or _FEWEST_PERMUTATIONS

    def forests(self) -> list[Request]:
        nulls = (
            Request((MAIN, index), self.trees, self.importance, null_outcome=True)
            for index in range(self._permutations)
        )
        return [self.main_forest, *nulls]

    def kept_bytes(self) -> int:
        return 16 * _SPECTRUM_LENGTH * self._permutations

    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings:
        sums = next(forests)
        importance = self.main_forest.importances(sums)
        reached = np.zeros(len(importance))
        spectra = np.empty((self._permutations, min(_SPECTRUM_LENGTH, len(importance))))
        for spectrum in spectra:
            null = self.main_forest.importances(next(forests))
            reached += null >= importance
            spectrum[:] = np.sort(null)[::-1][:_SPECTRUM_LENGTH]
        p_value = (1 + reached) / (1 + self._permutations)
        q_value = q_values(p_value, self.options.adjust)
        findings = Findings(importance, q_value <= self.options.alpha, p_value=p_value, q_value=q_value)
        low, middle, high = np.quantile(spectra, [0.05, 0.5, 0.95], axis=0).tolist()
        observed = np.sort(importance)[::-1][:_SPECTRUM_LENGTH].tolist()
        findings.summary = {
            "smallest_possible_p_value": 1 / (1 + self._permutations),
            "spectrum": {"observed": observed, "null_5%": low, "null_median": middle, "null_95%": high},
        }
        return with_conditioning(findings, sums, engine, self.importance)
