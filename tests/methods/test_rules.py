from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import rfselect
from rfselect import registry
from rfselect.methods.rules import importances_for
from rfselect.spec import ImportanceName
from tests.methods.examples import planted

X, CLASSES = planted(variables=30)
OUTCOMES = {
    "classification": CLASSES,
    "regression": X.g0 + np.arange(60) / 60,
    "survival": (np.exp(-X.g0 - np.arange(60) / 60), np.arange(60) % 4 > 0),
}
METHODS = {name: method.rule for name, method in registry.methods().items()}
CHEAP = {
    "altmann": {"permutations": 2},
    "boruta": {"max_rounds": 2},
    "backward_elimination": {"refit_trees": 5},
}


def test_each_entry_is_registered_under_its_own_name():
    for name, method in registry.methods().items():
        assert method.options().name == name
    for name, kind in registry.job_kinds().items():
        assert kind.spec.model_fields["kind"].default == name
        assert get_args(kind.document.model_fields["kind"].annotation) == (name,)


@pytest.mark.parametrize("task", OUTCOMES)
@pytest.mark.parametrize("kind", ["cart", "cforest"])
def test_exactly_the_listed_combinations_run(kind, task):
    forest = {"kind": kind, "trees": 60, "min_node_size": 8, "min_leaf_size": 3}
    for name, rule in METHODS.items():
        for importance in get_args(ImportanceName):
            options = {
                "method": {"name": name, **CHEAP.get(name, {})},
                "importance": importance,
                "forest": forest,
            }
            if task in rule.tasks and importance in importances_for(name, kind):
                result = rfselect.select(X, OUTCOMES[task], oob_error=True, seed=0, **options)
                assert np.isfinite(result.table["importance"]).all()
                assert result.summary["oob_error"] >= 0
            else:
                with pytest.raises(rfselect.InputError, match="Use "):
                    rfselect.select(X, OUTCOMES[task], **options)


def test_the_manual_shows_the_same_table():
    def listed(names):
        return ", ".join(f"`{name}`" for name in names) or "none"

    page = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
    for name, rule in METHODS.items():
        cells = [
            listed([name]),
            ", ".join(rule.tasks),
            *(listed(importances_for(name, kind)) for kind in ("cart", "cforest")),
        ]
        assert f"| {' | '.join(cells)} |" in page
