"""Selection at a stated false discovery rate, against the shadows of many forests."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rfselect.arrays import Arrays
from rfselect.data.dataset import Ints
from rfselect.errors import InputError
from rfselect.forest.request import Request
from rfselect.forest.settings import mtry_for
from rfselect.methods.defaults import SUBSAMPLE, with_defaults
from rfselect.methods.findings import Findings
from rfselect.methods.selection import MAIN, Selection
from rfselect.methods.significance import at_or_above, null_curve, q_values
from rfselect.problem.problem import Problem
from rfselect.spec import Analysis, Calibrated

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine


class CalibratedSelection(Selection[Calibrated]):
    main_forest_predicts = False

    @classmethod
    def with_own_defaults(cls, problem: Problem, spec: Analysis) -> Analysis:
        options = spec.method
        assert isinstance(options, Calibrated)
        fewest = math.ceil(1 / options.alpha)
        if options.forests is not None and options.forests < fewest:
            raise InputError(
                f"At alpha {options.alpha:g} a lone marker can be selected only with {fewest:,} forests or more.",
                "too_few_forests",
            )
        forests = options.forests or max(fewest, 20)
        forest = with_defaults(spec.forest, trees=4000, sample_fraction=SUBSAMPLE, replace=True)
        return spec.model_copy(
            update={"method": options.model_copy(update={"forests": forests}), "forest": forest}
        )

    def forests(self) -> list[Request]:
        return [
            Request((MAIN, index), self.trees, "impurity", shadows=True) for index in range(self._forests)
        ]

    def kept_bytes(self) -> int:
        return 4 * self._forests * self.problem.p

    @property
    def _forests(self) -> int:
        return self.options.forests or 0

    def conclude(self, forests: Iterator[Arrays], engine: "Engine") -> Findings:
        p = self.problem.p
        mean, null = np.zeros(p), np.empty((self._forests, p))
        for shadows in null:
            own, shadows[:] = next(forests)["importance"].reshape(2, p) / self.trees
            mean += own / self._forests
        kinds = _kinds(engine)
        sizes = np.bincount(kinds)
        centre = (np.bincount(kinds, null.mean(axis=0)) / sizes)[kinds]
        null -= centre
        spread = np.sqrt(np.bincount(kinds, np.einsum("ij,ij->j", null, null)) / sizes / self._forests)[kinds]
        spread[spread == 0] = spread.max() or 1
        null /= spread
        score = (mean - centre) / spread
        pooled = null.ravel()
        pooled.sort()
        p_value = (1 + at_or_above(pooled, score)) / (1 + len(pooled))
        q_value = q_values(p_value, "bh")
        findings = Findings(score, q_value <= self.options.alpha, p_value=p_value, q_value=q_value)
        findings.columns = {"mean_impurity": mean}
        findings.summary = {
            "null_size": len(pooled),
            "column_kinds": len(sizes),
            "mtry": mtry_for(self.spec.forest, 2 * p),
        }
        findings.figures = {"null": null_curve(pooled)}
        return findings


def _kinds(engine: "Engine") -> Ints:
    from rfselect.forest.midranks import entropies

    columns = engine.columns
    bits = entropies(columns.ranks)
    key = np.floor(2 * np.log2(np.maximum(bits, 1e-3)) + 1e-9).astype(np.int64) * 4 + columns.traits
    return np.unique(key, return_inverse=True)[1]
