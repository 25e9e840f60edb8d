import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rfselect
from rfselect.significance import q_values
from rfselect.studies.designs import study_1
from tests.methods.examples import by_name, codes, planted

SMALL = {"forest": {"trees": 300}, "seed": 0}


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.sampled_from(["bh", "by"]))
def test_q_values_equal_scipys(p_values, adjust):
    assert q_values(np.array(p_values), adjust) == pytest.approx(
        stats.false_discovery_control(p_values, method=adjust)
    )


@pytest.mark.parametrize("importance", ["corrected_impurity", "holdout_permutation"])
def test_vitas_p_values_are_shares_of_the_mirrored_null(importance):
    result = rfselect.select(*planted(variables=1000), method="vita", importance=importance, seed=0)
    values = result.variables.importance.to_numpy()
    null = np.concatenate([values[values <= 0], -values[values < 0]])
    assert result.variables.p_value.tolist() == [np.mean(null >= value) for value in values]
    assert result.variables.selected.equals(result.variables.q_value < 0.05)
    assert set(result.selected[:3]) == {"g0", "g1", "g2"}
    assert (result.summary["null_size"], result.summary["signal_p_value"], codes(result)) == (
        len(null),
        0.05,
        set(),
    )


def test_vita_refuses_data_with_no_null_and_warns_of_a_small_one():
    with pytest.raises(rfselect.InputError, match="calibrated"):
        rfselect.select(*planted(150, 4, markers=4), method="vita", seed=0)
    assert "small_null" in codes(rfselect.select(*planted(variables=40), method="vita", seed=0))


def test_selections_from_noise_come_with_a_warning():
    results = [
        rfselect.select(*planted(markers=0, seed=seed), method="boruta", **SMALL) for seed in range(10)
    ]
    assert sum("no_overall_signal" in codes(result) for result in results) >= 5
    for result in results:
        unsupported = bool(result.selected) and result.summary["signal_p_value"] > 0.05
        assert ("no_overall_signal" in codes(result)) == unsupported


def test_vita_on_study_1_is_near_the_paper():
    scores = []
    for seed in range(12):
        data = study_1(np.random.default_rng(seed))
        forest = {"mtry_prop": 0.014, "sample_fraction": 0.632}
        found = rfselect.select(
            data.dataset, outcome="class", method="vita", forest=forest, seed=seed
        ).selected
        true = len(set(found) & set(data.true_variables))
        scores.append([true / 30, 1 - true / len(found)])
    assert np.mean(scores, axis=0) == pytest.approx([0.46, 0.07], abs=0.1)


def test_boruta_decides_by_the_binomial_test_on_the_original_number_of_variables():
    X, y = planted(variables=100, markers=10, shift=1)
    result = rfselect.select(X.assign(flat=0), y, method={"name": "boruta", "max_rounds": 25}, **SMALL)
    table, summary = result.variables, result.summary
    counts = {name: summary[name] for name in ("confirmed", "tentative", "rejected", "excluded")}
    assert counts == table.decision.value_counts().to_dict()
    assert (sum(counts.values()), summary["rounds"], summary["stopped_because"]) == (101, 25, "round_limit")
    rejected, tentative = (
        table[table.decision == name].astype({"hits": int}) for name in ("rejected", "tentative")
    )
    rounds = rejected.decided_in_round.astype(int)
    assert (stats.binom.cdf(rejected.hits, rounds, 0.5) * 100 < 0.01).all()
    assert (stats.binom.cdf(rejected.hits, rounds - 1, 0.5) * 100 >= 0.01).all()
    assert (stats.binom.sf(tentative.hits - 1, 25, 0.5) * 100 >= 0.01).all()
    assert table.selected.equals(table.decision == "confirmed")
    assert table.rough_fix[table.selected].all()
    beats_shadows = result.figures["history"] > result.figures["shadow"][:, 2:]
    assert beats_shadows.sum(axis=0).tolist() == table.hits[result.figures["history_rows"]].tolist()


@pytest.mark.parametrize(("variables", "markers"), [(6, 6), (1, 1), (1, 0), (30, 0)])
def test_boruta_ends_well_on_all_signal_one_variable_and_only_noise(variables, markers):
    result = rfselect.select(*planted(variables=variables, markers=markers), method="boruta", **SMALL)
    assert result.summary["stopped_because"] in ("all_decided", "round_limit")
    assert set(result.selected) >= {f"g{number}" for number in range(markers)}


def test_altmanns_p_values_are_uniform_under_the_null():
    p_values = []
    for seed in range(60):
        X, y = planted(40, 5, markers=0, seed=seed)
        X["g0"], X["g1"] = X.g0 > 0, pd.qcut(X.g1, 8, labels=list("abcdefgh")).astype(str)
        method = {"name": "altmann", "permutations": 39}
        p_values += rfselect.select(
            X, y, method=method, forest={"trees": 50}, seed=seed
        ).variables.p_value.tolist()
    counts = np.histogram(p_values, np.linspace(0.01, 1.01, 6))[0]
    assert stats.chisquare(counts).pvalue > 0.01


def test_altmann_takes_enough_permutations_for_a_lone_marker():
    result = rfselect.select(
        *planted(variables=12, markers=1), method="altmann", forest={"trees": 50}, seed=0
    )
    assert result.run.spec["method"]["permutations"] == 240
    assert result.selected == ["g0"]
    assert result.summary["spectrum"]["observed"][0] > result.summary["spectrum"]["null_95%"][0]


def test_backward_elimination_takes_the_smallest_set_within_one_standard_error():
    result = rfselect.select(*planted(variables=50), method="backward_elimination", **SMALL)
    steps = pd.DataFrame(result.summary["steps"])
    assert steps["size"].tolist() == [50, 40, 32, 26, 21, 17, 14, 11, 9, 7, 6, 5, 4, 3, 2]
    least = steps.biased_oob_error.min()
    assert (
        len(result.selected)
        == steps["size"][steps.biased_oob_error <= least + np.sqrt(least * (1 - least) / 60)].min()
    )
    assert result.selected == result.variables.sort_values("rank").name[: len(result.selected)].tolist()
    assert "optimistic_error" in codes(result)
    assert len(rfselect.select(*planted(variables=2), method="backward_elimination", **SMALL).selected) == 2


def test_breiman_cutler_gives_normal_tails_and_names_its_defect():
    result = rfselect.select(*planted(), method="breiman_cutler", **SMALL)
    assert result.variables.p_value.to_numpy() == pytest.approx(stats.norm.sf(result.variables.importance))
    assert "power_depends_on_trees" in codes(result)


def test_ranking_selects_nothing():
    result = rfselect.select(*planted(), method="ranking", **SMALL)
    assert result.selected == []
    assert result.variables.decision.isna().all()
    assert set(by_name(result)["rank"][["g0", "g1", "g2"]]) == {1, 2, 3}


@pytest.mark.parametrize(
    "options",
    [
        {"method": "calibrated"},
        {"method": "vita"},
        {"method": "boruta"},
        {"method": {"name": "altmann", "adjust": "none"}},
        {"method": "vita", "importance": "holdout_permutation", "forest": {"kind": "cforest"}},
    ],
)
def test_survival_markers_are_found(options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 30))
    failure, censoring = rng.exponential(np.exp(-2 * X[:, 0])), rng.exponential(3, 100)
    table = pd.DataFrame(X).assign(
        t=np.minimum(failure, censoring), status=np.where(failure < censoring, "dead", "alive")
    )
    outcome = {"time": "t", "event": "status", "event_value": "dead"}
    result = rfselect.select(
        table, outcome=outcome, oob_error=True, **{"forest": {"trees": 60}, "seed": 0, **options}
    )
    assert result.selected[0] == "0"
    assert result.summary["oob_c_index"] > 0.7
    assert result.variables.direction[0] == "up"
