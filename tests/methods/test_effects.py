import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rfselect
from rfselect.methods import effects
from tests.methods.examples import by_name, planted

QUICK = {"method": "ranking", "forest": {"trees": 10}, "seed": 0}


@pytest.fixture
def messy():
    X, y = planted(variables=6)
    X.iloc[::5, 1] = np.nan
    return X.assign(g2=X.g2.round()), y


@pytest.mark.parametrize("classes", [["control", "case"], ["case", "control"]])
def test_two_classes_are_described_against_the_reference(messy, classes):
    X, y = messy
    table = by_name(rfselect.select(X, y, classes=classes, **QUICK))
    for name, values in X.items():
        reference, other = (values[y == label].dropna() for label in classes)
        wins = stats.mannwhitneyu(other, reference).statistic / (len(other) * len(reference))
        assert table.effect[name] == pytest.approx(2 * wins - 1)
        assert table.loc[name, [f"median_{label}" for label in classes]].tolist() == pytest.approx(
            [reference.median(), other.median()]
        )
    assert (table.marks["g0"], table.direction["g0"]) == (
        classes[1],
        "up" if classes[1] == "case" else "down",
    )


def test_a_gene_that_differs_in_one_of_three_classes_marks_it():
    X, y = planted(90, 5, markers=0)[0], np.array(["a", "b", "c"] * 30)
    table = by_name(rfselect.select(X.assign(g0=X.g0 + 3 * (y == "b"), g1=X.g1 - 3 * (y == "c")), y, **QUICK))
    assert table.loc[["g0", "g1"], ["marks", "direction"]].to_numpy().tolist() == [["b", "up"], ["c", "down"]]


def test_regression_gives_rank_correlations(messy):
    X, y = messy[0], messy[0].g0 + np.arange(60) / 20
    table = by_name(rfselect.select(X.assign(kind=["a", "b", "c"] * 20), y, **QUICK))
    for name, values in X.items():
        expected = stats.spearmanr(values, y, nan_policy="omit").statistic
        assert table.effect[name] == pytest.approx(expected, abs=0.01 if values.hasnans else 1e-12)
    assert table.loc["kind", ["effect", "direction"]].isna().all()


@pytest.mark.parametrize("at_once", [2, 128])
def test_selected_variables_that_are_correlated_share_a_cluster(at_once, monkeypatch):
    monkeypatch.setattr(effects, "_PRODUCTS_AT_ONCE", at_once)
    X, y = planted(200, 20, markers=3, shift=1.2)
    X = X.assign(a=X.g0 + 0.2 * X.g10, b=-X.g0 + 0.2 * X.g11, c=X.g1 + 0.2 * X.g12, noise=X.g13)
    cluster = by_name(rfselect.select(X, y, seed=0)).cluster
    assert sorted(map(sorted, cluster.groupby(cluster).groups.values())) == [["a", "b", "g0"], ["c", "g1"]]
    assert cluster["g2"] is pd.NA
