import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from benchmarks.calibration.counts import counts
from rfselect.report.kinds import overview
from tests.designs.examples import described, noise, selection
from tests.methods.examples import by_name

SURVIVAL = {"time": "time", "event": "fate", "event_value": "dead"}


def interval(table, name, variable="g0"):
    return table.loc[variable, [name, f"{name}_low", f"{name}_high"]].tolist()


def test_a_difference_has_the_interval_of_the_t_test_paired_or_not():
    X, y = noise()
    X.loc[3, "g0"] = np.nan
    cases, controls = X.g0[:20].to_numpy(), X.g0[20:].to_numpy()
    for test, fields in ((stats.ttest_ind, {}), (stats.ttest_rel, {"groups": np.arange(40) % 20})):
        low, high = test(cases, controls, nan_policy="omit").confidence_interval()
        table = by_name(described(X, y, **fields))
        assert interval(table, "difference") == pytest.approx([(low + high) / 2, low, high])
    assert table.auc["g0"] == pytest.approx((cases > controls).sum() / 19)


def test_intervals_cover_the_true_fold_change_and_auc():
    case = counts(np.random.default_rng(0), variables=1000, markers=200, fold=2, deeper=2, abundant=True)
    table = described(case.X, case.y).variables[:200]
    assert 0.9 <= ((table.log2_fold_change_low < 1) & (table.log2_fold_change_high > 1)).mean() <= 0.99
    assert table.prevalence_1.min() == 1
    X, y = noise(variables=500)
    table, auc = described(X + 1 * (y == "case")[:, None], y).variables, stats.norm.cdf(0.5**0.5)
    assert 0.93 <= ((table.auc_low < auc) & (auc < table.auc_high)).mean() <= 0.995


def test_hazard_ratios_maximise_the_partial_likelihood():
    rng, X = np.random.default_rng(0), noise(60, 3)[0]
    X = X.assign(g1=1.0 * (X.g1 > 0), g2=np.exp(2 * X.g2))
    time, event = np.ceil(rng.exponential(9 * np.exp(-X.g0))), rng.random(60) < 0.7
    result = described(X.assign(time=time, fate=np.where(event, "dead", "alive")), outcome=SURVIVAL)
    for name, unit in X.std().where(X.nunique() > 2, 1).items():
        x = X[name].to_numpy() / unit

        def loss(slope, x=x):
            return -sum(
                slope * x[at] - np.log(np.exp(slope * x[time >= time[at]]).sum())
                for at in np.flatnonzero(event)
            )

        best = optimize.minimize_scalar(loss).x
        half = 1.96 * 1e-3 / np.sqrt(loss(best - 1e-3) - 2 * loss(best) + loss(best + 1e-3))
        expected = np.exp([best, best - half, best + half])
        assert interval(by_name(result), "hazard_ratio", name) == pytest.approx(expected, rel=2e-3)
    shown = overview(result)
    assert shown.facts["Events"] == f"{event.sum()}, where “fate” is “dead”"
    assert any({"g0", "higher risk when high"} <= set(row) for row in shown.tables[0].rows())


def test_table_medians_and_plot_agree_where_batches_reverse_an_effect():
    X, y = noise(60)
    late = np.arange(60) % 5 < np.where(y == "case", 1, 4)
    result = selection(X.assign(g0=X.g0 + 2 * (y == "case") + 8 * late, batch=np.where(late, "B", "A")), y)
    row, figures = by_name(result).loc["g0"], result.figures
    assert (result.selected, row.direction, row.marks) == (["g0"], "up", "case")
    assert row.median_case - row.median_control == pytest.approx(2, abs=0.7)
    assert np.median(figures["shown_values"][0, figures["shown_outcome"] == 0]) == pytest.approx(
        row.median_case
    )
    assert len(result.plot("samples").axes) == 2
    assert len({line.get_marker() for line in result.plot("top_variables").axes[0].lines} - {"None"}) == 2


@pytest.mark.parametrize(
    ("labels", "reference"),
    [("AD|Healthy", "Healthy"), ("KO|WT", "WT"), ("b|a", "a"), ("sham|control", "control")],
)
def test_the_reference_is_the_control(labels, reference):
    result = described(noise()[0], labels.split("|") * 20)
    assert result.run.spec["classes"][0] == reference
    assert reference not in set(result.table["marks"])


def test_effects_agree_with_an_analysis_that_has_covariates():
    X, y = noise(200)
    age = np.random.default_rng(1).normal(50, 8, 200) - 8 * (y == "case")
    result = described(X.assign(g0=X.g0 + 1.0 * (y == "case") + 0.5 * age, age=age), y, covariates=["age"])
    row = by_name(result).loc["g0"]
    assert (row.direction, row.difference_low < 1 < row.difference_high) == ("up", True)
    assert row.median_case - row.median_control == pytest.approx(1, abs=0.5)
    assert row.auc == pytest.approx(0.76, abs=0.1)
    assert "“age”" in overview(result).facts["Adjusted for"]


def test_the_report_names_what_else_differs_and_how_to_adjust_for_it():
    X, y = noise()
    site = np.where(np.arange(40) % 5 < np.where(y == "case", 1, 4), "north", "south")
    result = described(X.assign(age=np.arange(40) + 30, sex=np.arange(40) % 2, site=site), y)
    assert [(row.name, row.option) for row in result.balance if row.p_value < 0.05] == [
        ("age", "covariates"),
        ("site", "strata"),
    ]
    expected = stats.chi2_contingency(pd.crosstab(site, y), correction=False).statistic * 39 / 40
    assert result.balance[1].p_value == pytest.approx(stats.chi2.sf(expected, 1), rel=1e-4)
    assert result.balance[0].by_class["case"] == "39.5 (34.8 to 44.2)"
    assert "“age” and “site”" in overview(result).facts["Not adjusted for"]


def test_the_plot_of_the_samples_names_an_outlier():
    X, y = noise(variables=100)
    X.loc[7] += 6
    result = described(X, y)
    assert [label for _, label in json.loads(result.figures["map_labels"].item())["outliers"]] == ["7"]
    assert "7" in [text.get_text() for text in result.plot("samples").axes[0].texts]
    assert sum(len(line.get_xdata()) for line in result.plot("volcano").axes[0].lines) > 80
