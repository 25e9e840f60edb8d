"""Covariates and hidden factors: a quick cut of their benchmark, their forms, and their refusals."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import rfselect
from benchmarks.calibration import confounding
from benchmarks.calibration.scoring import quietly, score, within
from rfselect.problem.martingales import martingale_residuals
from rfselect.problem.outcome import Outcome
from rfselect_cli.main import app
from tests.methods.examples import codes

FEW_TREES = {"trees": 30}


def confounded(seed=0, task="classification", strength=1, **options):
    rng = np.random.default_rng([21, seed])
    return confounding.confounded(rng, strength, task=task, kinds=confounding.EVERY, variables=250, **options)


@pytest.mark.parametrize("task", confounding.TASKS)
@pytest.mark.parametrize("pull", [1, 4])
def test_the_false_discovery_rate_holds_beyond_the_covariates(task, pull):
    found = pd.DataFrame(
        [score(confounded(seed, task, pull=pull), seed, forest=FEW_TREES) for seed in range(6)]
    )
    assert within(found.fdr, 0.05)
    assert found.sensitivity.mean() >= 0.5


@pytest.mark.parametrize("role", ["covariates", "strata"])
def test_adjusting_for_noise_costs_sparse_abundances_little(role):
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = np.expm1(4 * np.maximum(rng.normal(size=(120, 300)) - 1 + 1.3 * np.outer(y, np.arange(300) < 30), 0))
    noise = rng.normal(size=120) if role == "covariates" else rng.integers(4, size=120)
    plain, adjusted = (quietly(X, y, forest=FEW_TREES, seed=0, **own).table for own in ({}, {role: noise}))
    assert plain["selected"][:30].sum() >= 25
    assert adjusted["selected"][:30].sum() >= 0.9 * plain["selected"][:30].sum()
    assert adjusted["auc"] == pytest.approx(plain["auc"], abs=0.06)


def test_without_the_covariates_their_followers_are_selected():
    case = confounded()
    assert (quietly(case.X, case.y, seed=0).table["selected"] & ~case.true).sum() > 20


@pytest.mark.parametrize("method", ["vita", "boruta", "ranking"])
def test_other_methods_rank_the_markers_above_the_followers(method):
    case = confounded()
    table = quietly(case.X, case.y, method=method, forest={"trees": 500}, seed=0, **case.options).table
    assert case.true[table["rank"] <= 15].sum() >= 13


def test_covariates_come_as_columns_a_frame_or_an_array_with_one_result(tmp_path):
    case = confounded()
    X, given = pd.DataFrame(case.X.round(4)).add_prefix("g"), case.options["covariates"].round(2)
    options = {"forest": FEW_TREES, "seed": 0}
    by_frame = quietly(X, case.y, covariates=given.sample(frac=1, random_state=0), **options)
    by_name = quietly(X.join(given), case.y, covariates=["sex", "age"], **options)
    by_array = quietly(X, case.y, covariates=np.column_stack([given.age, given.sex == "m"]), **options)
    assert by_frame.run.spec["covariates"] == ["age", "sex"]
    assert by_frame.selected == by_name.selected == by_array.selected != []
    assert "age" not in by_name.table["name"]
    X.join(given).assign(sick=case.y).to_csv(tmp_path / "table.csv", index=False)
    command = (
        f"select {tmp_path}/table.csv --outcome sick --covariate age --covariate sex --trees 30 --seed 0"
    )
    answer = CliRunner().invoke(app, [*command.split(), "--hidden-factors", "0", "--json"])
    assert json.loads(answer.stdout)["selected"] == by_name.selected
    selector = rfselect.ForestSelector(**options).fit(X, case.y, covariates=given)
    assert set(selector.get_feature_names_out()) == set(by_name.selected)


def test_samples_that_lack_a_covariate_are_left_out_and_listed():
    case = confounded(missing=0.1)
    result = quietly(case.X, case.y, forest=FEW_TREES, seed=0, **case.options)
    assert "missing_covariates" in codes(result)
    assert result.run.samples.used == case.options["covariates"].age.notna().sum() < 150


def test_covariates_work_with_subjects_and_batches():
    rng = np.random.default_rng(22)
    subject, age = np.repeat(np.arange(80), 3), rng.normal(size=80)
    y = age + rng.normal(size=80) > 0
    X = rng.normal(size=(80, 100))[subject] + rng.normal(size=(240, 100))
    X[:, :5] += 2.5 * y[subject, None]
    X[:, 5:50] += 2 * age[subject, None]
    options = {"groups": subject, "strata": subject % 2, "covariates": age[subject]}
    selected = quietly(X, y[subject], forest=FEW_TREES, seed=0, **options).table["selected"]
    assert selected[:5].all()
    assert selected[5:].sum() <= 2


def test_martingale_residuals_lose_their_link_to_the_covariate():
    rng = np.random.default_rng(23)
    age, blocks = rng.normal(size=2000), np.arange(2000) % 2
    failure, censoring = rng.exponential(np.exp(-2 * age - 3 * blocks)), rng.exponential(2, 2000)
    outcome = Outcome("survival", np.minimum(failure, censoring), failure <= censoring)
    residuals = martingale_residuals(outcome, age[None] / np.linalg.norm(age), blocks)
    assert np.abs(np.corrcoef([residuals, age, age**2, blocks])[0, 1:]).max() < 0.07
    assert np.corrcoef(outcome.scores, age)[0, 1] > 0.4


def with_factors(seed, following):
    rng = np.random.default_rng([24, seed])
    y, factors = np.arange(60) % 2, rng.normal(size=(60, 4))
    factors[:, 0] += following * y
    X = factors @ rng.normal(size=(4, 600)) + rng.normal(size=(60, 600))
    X[:, :30] += 1.3 * y[:, None] * rng.choice([-1, 1], 30)
    return confounding.Case(X, y, np.arange(600) < 30, options={"forest": FEW_TREES})


@pytest.mark.parametrize("following", [0, 1.5])
def test_hidden_factors_add_power_and_keep_the_rate(following):
    cases = [with_factors(seed, following) for seed in range(6)]
    adjusted = pd.DataFrame([score(case, 0, hidden_factors="auto") for case in cases])
    assert within(adjusted.fdr, 0.05)
    assert adjusted.sensitivity.mean() >= 0.6
    plain = score(cases[0], 0)
    assert plain["fdr"] > 0.5 if following else plain["sensitivity"] < 0.4


def test_auto_counts_the_factors_and_the_filled_spec_repeats_the_run():
    case = with_factors(0, 0)
    result = quietly(case.X, case.y, hidden_factors="auto", forest=FEW_TREES, seed=0)
    assert result.run.spec["hidden_factors"] == 4
    assert np.array_equal(
        quietly(case.X, case.y, **result.run.spec).table["p_value"], result.table["p_value"]
    )
    noise = np.random.default_rng(25).normal(size=(60, 600))
    assert quietly(noise, case.y, hidden_factors="auto", forest=FEW_TREES).run.spec["hidden_factors"] == 0


Y = np.arange(40) % 2


@pytest.mark.parametrize(
    ("job", "options", "code"),
    [
        (rfselect.select, {"covariates": Y + 10.0}, "confounded_covariates"),
        (rfselect.select, {"covariates": [f"id{at}" for at in range(40)]}, "too_many_covariates"),
        (rfselect.select, {"covariates": np.where(Y, np.inf, 1)}, "infinite_value"),
        (rfselect.select, {"covariates": "height"}, "unknown_column"),
        (rfselect.select, {"hidden_factors": 30}, "too_many_factors"),
        (rfselect.tune, {"hidden_factors": 1}, "contradictory_options"),
    ],
)
def test_what_cannot_be_adjusted_for_is_refused(job, options, code):
    with pytest.raises(rfselect.InputError) as refusal:
        job(np.random.default_rng(26).normal(size=(40, 50)), Y, **options)
    assert refusal.value.code == code


def test_a_covariate_that_varies_within_subjects_does_not_split_them():
    rng, subject = np.random.default_rng(27), np.repeat(np.arange(20), 5)
    X = rng.normal(size=(20, 300))[subject] + rng.normal(0, 0.5, (100, 300))
    options = {"task": "regression", "groups": subject, "covariates": rng.normal(size=100)}
    assert (
        len(quietly(X, rng.integers(5, size=20)[subject], forest=FEW_TREES, seed=0, **options).selected) <= 1
    )


@pytest.mark.parametrize("design", ["classes", "classes swapped", "by sex", "by sex, with age", "by age"])
def test_variables_whose_spread_follows_a_covariate_are_no_markers(design):
    """The outcome's variance follows it too. Three noise sets may select three variables in all."""
    selected = 0
    for seed in range(3):
        rng = np.random.default_rng([28, seed])
        samples = 60 if design in ("classes", "by sex") else 200
        sex, age = np.arange(samples) % 4 == 0, rng.normal(size=samples)
        spread = np.exp(0.6 * age) if design == "by age" else 1 + 2.0 * sex
        y = spread * rng.normal(size=samples) + 3 * age * ("with age" in design)
        if "classes" in design:
            y = (rng.random(samples) < np.where(sex, 0.5, 0.08)) ^ ("swapped" in design)
        covariates = {"sex": sex} | ({"age": age} if "age" in design else {})
        X = spread[:, None] * rng.normal(size=(samples, 500))
        selected += len(quietly(X, y, covariates=covariates, forest=FEW_TREES, seed=0).selected)
    assert selected <= 3


def test_the_order_of_rows_that_differ_only_in_a_covariate_plays_no_part():
    rng = np.random.default_rng(29)
    X, age, order = rng.integers(3, size=(40, 2)), rng.normal(size=40), rng.permutation(40)
    first, second = (quietly(X[at], Y[at], covariates=age[at], seed=0) for at in (np.arange(40), order))
    assert np.array_equal(first.table["p_value"], second.table["p_value"])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_scales_of_outcome_and_variables_play_no_part():
    rng = np.random.default_rng(30)
    y, X = rng.normal(size=60), rng.normal(size=(60, 50))
    X[:, 0] += 2 * y
    X[:, 1] *= 1e-160
    assert quietly(X, 1e-200 * y, covariates=rng.normal(size=60), seed=0).selected[0] == "x0"
    assert quietly(1e300 * X, y, hidden_factors=1, seed=0).selected[0] == "x0"
