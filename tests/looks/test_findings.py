"""What each look finds, and what the result and the report say of it."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration import beyond
from benchmarks.calibration.scoring import quietly
from rfselect.looks import direct, power
from rfselect.report import kinds
from tests.methods.examples import codes, planted
from tests.report.examples import Parsed


def analysed(design, seed=0, **sizes):
    case = design(np.random.default_rng(seed), 1, **sizes)
    return case, quietly(case.X, case.y, seed=seed)


@pytest.mark.parametrize("design", [beyond.wider_spread, beyond.u_shaped_classes, beyond.u_shaped_regression])
def test_differences_in_shape_are_found_and_named(design):
    case, result = analysed(design, variables=300)
    assert result.table["selected"][case.true].mean() >= 0.8
    assert (result.table["evidence"][case.true] == "shape").mean() >= 0.6
    assert set(result.table["evidence"][~result.table["selected"]]) == {None}


def test_an_exclusive_or_is_listed_plotted_and_credited_to_the_pairs():
    _, result = analysed(beyond.exclusive_or, variables=500)
    assert [pair.variables for pair in result.pairs] == [["x0", "x1"]]
    assert result.table["evidence"][:2].tolist() == ["pair", "pair"]
    assert result.summary["pairs_searched"] == 500 * 499 // 2
    report = Parsed(result.report())
    assert {"The leading pairs", "Pairs that interact"} <= set(report.texts["h2"])
    assert "2 by interacting pairs" in kinds.overview(result).meaning


@pytest.mark.parametrize("task", ["regression", "survival"])
def test_pairs_are_found_for_every_task(task):
    _, result = analysed(beyond.product, task=task, variables=50)
    assert [pair.variables for pair in result.pairs] == [["x0", "x1"]]
    assert result.plot("pairs").axes[0].get_xlabel() == "x0"


def test_pairs_are_found_among_genotypes_and_categories_in_batches():
    rng = np.random.default_rng(0)
    X = (
        pd.DataFrame(rng.binomial(2, 0.3, (400, 30)))
        .add_prefix("snp")
        .assign(sex=rng.choice(["f", "m"], 400))
    )
    y = ((X.snp0 > 0) ^ (X.sex == "f") ^ (rng.random(400) < 0.1)).to_numpy()
    result = quietly(X, y, strata=np.arange(400) % 4, seed=0)
    assert [pair.variables for pair in result.pairs] == [["sex", "snp0"]]
    assert "f" in [label.get_text() for label in result.plot("pairs").axes[0].get_xticklabels()]


def test_what_only_the_forest_sees_is_credited_to_it():
    _, result = analysed(beyond.bands)
    assert result.table["evidence"][0] == "forest"


@pytest.mark.parametrize("name", beyond.ADDITIVE)
def test_additive_effects_are_no_pairs(name):
    """At a rate of 5%, two of three sets would come up under once in a hundred runs."""
    assert sum(bool(analysed(beyond.ADDITIVE[name], seed, variables=50)[1].pairs) for seed in range(3)) <= 1


def test_with_too_many_pairs_the_result_says_which_were_searched(monkeypatch):
    monkeypatch.setattr(power, "_PAIR_STEPS", 50_000)
    X = np.random.default_rng(0).normal(size=(400, 300))
    result = quietly(X, (X[:, 0] > 0) ^ (X[:, 1] > 0.5), seed=0)
    leads = result.summary["pair_leads"]
    assert 0 < leads == result.table["paired_with_all"].sum() < 20
    assert result.summary["pairs_searched"] == leads * 300 - leads * (leads + 1) // 2
    assert [pair.variables for pair in result.pairs] == [["x0", "x1"]]
    assert "paired_with_all" in kinds.overview(result).facts["Pairs searched for interactions"]


@pytest.mark.parametrize(("each", "variables"), [(2, 20), (3, 20), (3, 5000), (7, 5000)])
def test_huge_effects_are_found_in_the_smallest_groups(each, variables):
    result = quietly(*planted(2 * each, variables, 4, shift=50), seed=0)
    assert set(result.selected[:4]) == {"g0", "g1", "g2", "g3"}


def test_the_stated_detectable_effect_is_found_about_four_times_in_five():
    """Of 100 markers at 80%, fewer than 66 or over 92 would come up about once in a thousand runs."""
    X, y = planted(30, 500, 0)
    effect = quietly(X, y, seed=0).summary["detectable_effect"]
    assert effect["measure"] == "standard_deviations"
    table = quietly(*planted(30, 500, 100, shift=effect["size"]), seed=0).table
    assert 66 <= (table["p_value"][:100] <= 0.05 / 500).sum() <= 92


def test_a_design_that_can_show_nothing_says_so():
    X, y = np.random.default_rng(0).integers(3, size=(6, 50)), np.arange(6) % 2
    X[:, :25] = 2 * y[:, None]
    result = quietly(X, y, seed=0)
    assert "design_shows_nothing" in codes(result)
    assert result.selected == []
    assert result.summary["detectable_effect"] is None
    assert "cannot show" in kinds.overview(result).headline
    assert "finding" not in result.report()


def test_variables_that_change_with_the_seed_are_marked_borderline(monkeypatch):
    monkeypatch.setattr(direct, "_DRAWS_NEAR_THE_CUT", 1)
    X, y = planted(40, 1000, 300, shift=0.8)
    results = [quietly(X, y, seed=seed) for seed in range(3)]
    selected, marked = (np.array([own.table[name] for own in results]) for name in ("selected", "borderline"))
    unsettled = selected.any(axis=0) & ~selected.all(axis=0)
    assert marked.any(axis=0)[unsettled].all()
    assert marked.sum(axis=1).tolist() == [own.summary["borderline"] for own in results]
    assert 0 < marked.sum() < 0.1 * selected.sum()


@pytest.mark.parametrize("method", ["vita", "boruta"])
def test_vita_and_boruta_say_how_many_of_their_variables_hold_up(method):
    result = quietly(*planted(60, 1000, 3), method=method, forest={"trees": 500}, seed=0)
    table, holding = result.table, result.summary["holding_up"]
    assert table["holds_up"][:3].all()
    assert 3 <= holding == (table["holds_up"] & table["selected"]).sum() == table["holds_up"].sum() <= 4
    assert "up in direct tests" in kinds.overview(result).headline
    assert "Holds up" in Parsed(result.report()).texts["th"]


@pytest.mark.parametrize("each", [5, 7])
def test_z_scores_hide_no_large_effect(each):
    X, y = planted(2 * each, 2000, 20, shift=10)
    assert quietly((X - X.mean()) / X.std(), y, seed=0).table["selected"][:20].all()


def test_no_effect_size_is_promised_where_a_lone_flag_could_not_show():
    result = quietly(np.random.default_rng(1).integers(2, size=(12, 2000)), np.arange(12) % 2, seed=0)
    assert result.summary["detectable_effect"] is None
    assert "could not show" in kinds.overview(result).meaning
