"""The experiments of Strobl et al., and other ways in which an importance can be unfair."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rfselect
from rfselect.studies import designs
from tests.methods.examples import planted

CFOREST = {"kind": "cforest"}


def ranking(X, y, importance, seed=0, **forest):
    options = {"outcome": y} if isinstance(y, str) else {"y": y}
    forest = {"trees": 200, **forest}
    return rfselect.select(X, **options, method="ranking", importance=importance, forest=forest, seed=seed)


def over_replicates(design, count, importance, **forest):
    simulations = (design(np.random.default_rng(seed)) for seed in range(count))
    results = (
        ranking(data.dataset, data.outcome, importance, seed, **forest)
        for seed, data in enumerate(simulations)
    )
    return np.array([result.table["importance"] for result in results])


def assert_centred_on_zero(importances):
    assert (np.abs(importances.mean(axis=0)) < 3 * stats.sem(importances)).all()


def test_impurity_rises_with_the_number_of_levels():
    assert (np.diff(over_replicates(designs.type_bias, 20, "impurity").mean(axis=0)[1:]) > 0).all()


@pytest.mark.parametrize(("importance", "forest"), [("corrected_impurity", {}), ("permutation", CFOREST)])
def test_the_remedies_favour_no_type(importance, forest):
    assert_centred_on_zero(over_replicates(designs.type_bias, 100, importance, **forest))


def test_cforest_picks_each_type_equally_often_at_the_root():
    """Only the column that a lone stump splits on can have an importance."""
    stumps = over_replicates(designs.type_bias, 400, "permutation", trees=1, max_depth=1, mtry=5, **CFOREST)
    assert stats.chisquare((stumps != 0).sum(axis=0)).pvalue > 0.001


def test_the_z_score_grows_with_the_root_of_the_trees_and_the_raw_importance_does_not():
    raw, scaled = (
        [over_replicates(designs.z_score, 5, name, trees=trees)[:, 0].mean() for trees in (200, 3200)]
        for name in ("permutation", "scaled_permutation")
    )
    assert raw[1] / raw[0] == pytest.approx(1, rel=0.15)
    assert scaled[1] / scaled[0] == pytest.approx(4, rel=0.15)


@pytest.mark.parametrize("forest", [{}, CFOREST])
def test_conditioning_lowers_a_variable_that_is_only_correlated_with_the_causes(forest):
    plain, conditional = (
        over_replicates(designs.correlation, 10, name, mtry=3, **forest).mean(axis=0)
        for name in ("permutation", "conditional_permutation")
    )
    assert plain[3] > plain[4]
    assert conditional[3] < 0.75 * plain[3]
    assert conditional[3] / plain[3] < conditional[4] / plain[4]


def test_reading_skills_come_out_as_in_party(public_data):
    table = pd.read_csv(public_data / "reading_skills.csv.gz", index_col=0)
    plain, conditional = (
        ranking(table, "score", name, mtry=2, trees=500, **CFOREST)
        for name in ("permutation", "conditional_permutation")
    )
    assert plain.table["name"].tolist() == ["nativeSpeaker", "age", "shoeSize"]
    assert plain.table["importance"] == pytest.approx([13, 80, 17], rel=0.2)
    assert conditional.table["importance"] == pytest.approx([13, 45, 1.5], rel=0.15, abs=0.7)
    assert conditional.summary["conditioned_on"]["shoeSize"] == {"count": 1, "names": ["age"]}


def test_missing_values_earn_a_noise_column_nothing():
    found = {"impurity": [], "corrected_impurity": []}
    for seed in range(100):
        X, y = planted(variables=4, markers=0, seed=seed)
        X.loc[X.index[X.g3.argsort()[:18]], "g0"] = np.nan
        for name, values in found.items():
            values.append(ranking(X.drop(columns="g3"), y, name, seed).table["importance"])
    assert np.min(found["impurity"]) > 0
    assert_centred_on_zero(np.array(found["corrected_impurity"]))


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_copies_and_mirror_images_of_a_marker_share_its_importance(task):
    X, y = planted(variables=1, markers=1)
    genotype = np.digitize(X.g0, [0, 2])
    copies = np.column_stack([genotype * sign for sign in [1, -1] * 20])
    outcome = y if task == "classification" else X.g0 + np.arange(60) / 30
    importance = ranking(copies, outcome, "impurity", trees=20_000, mtry=35).table["importance"]
    assert importance == pytest.approx(importance.mean(), rel=0.2)


def test_renaming_levels_changes_no_conclusion():
    X, y = planted(100, 10, markers=1)
    level = pd.qcut(X.g0, 10, labels=False)
    for names in ("abcdefghij", "fcjahdbige"):
        assert rfselect.select(X.assign(g0=np.array(list(names))[level]), y, seed=0).selected == ["g0"]
