import re

import numpy as np
import pytest

import rfselect
from rfselect import InputError
from rfselect.report.kinds import overview
from tests.panels.examples import QUICK, TASKS, built, study

TASK_NAMES = {"two": "classification", "three": "classification"}


@pytest.mark.parametrize("model", ["linear", "forest"])
@pytest.mark.parametrize("task", TASKS)
def test_a_panel_finds_the_markers_and_holds_in_new_samples(task, model):
    result = built(task, model)
    assert len(result.selected) == 3
    assert "g1" in result.selected
    assert len({"g0", "twin"} & set(result.selected)) == 1
    member = next(each for each in result.members if each["name"] in ("g0", "twin"))
    assert {member["name"], member["stand_ins"][0]["name"]} == {"g0", "twin"}
    assert member["adds"] > 0.02
    assert result.summary["model"] == model
    assert result.performance["low"] > result.baselines["chance"]["value"]
    assert [row["size"] for row in result.by_size] == [1, 2, 3]
    assert result.by_size[-1]["value"] == result.performance["value"] > result.by_size[0]["value"]
    assert result.predictions["sample"].tolist() == study(task)[0].index.tolist()
    fresh = rfselect.validate(result.model, *study(task, 600, seed=1))
    assert fresh.performance["value"] > result.performance["low"]


def test_a_fold_learns_nothing_from_the_samples_that_it_predicts():
    """A held-out prediction stays as it is when the others in its fold change."""
    from rfselect.arguments import with_data
    from rfselect.jobs import plan_job
    from rfselect.panels.specs import Panel

    X, y = study("regression")
    fields = {name: value for name, value in QUICK.items() if name != "threads"}
    dataset, given = with_data(X, y, fields)
    plan = plan_job(dataset, Panel(**given))
    kept, *changed = plan.source.problem.rows[plan.folds[0] == 0]
    X.iloc[changed, :30] = 5 - 3 * X.iloc[changed, :30]
    before, after = built("regression").predictions, rfselect.panel(X, y, **QUICK).predictions
    assert after.prediction[kept] == before.prediction[kept]
    assert (after.prediction != before.prediction).sum() == len(X) - 1


@pytest.mark.parametrize("replicates", [1, 4])
def test_noise_does_no_better_than_chance(replicates):
    """Each AUC has an SD of about 0.11, so the mean of 12 is allowed 3 standard errors."""
    found = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        subjects = np.repeat(np.arange(40), replicates)
        X = rng.normal(size=(40, 150))[subjects] + 0.3 * rng.normal(size=(len(subjects), 150))
        groups = {"groups": subjects} if replicates > 1 else {}
        found.append(rfselect.panel(X, subjects % 2, **groups, **QUICK))
    assert np.mean([each.performance["value"] for each in found]) == pytest.approx(0.5, abs=0.1)
    doubted = [each for each in found if not each.summary["beats_chance"]]
    assert len(doubted) >= 10
    assert "no better than chance" in overview(doubted[0]).headline
    assert "no_better_than_chance" in [notice.code for notice in doubted[0].warnings]


def test_a_batch_that_follows_the_outcome_makes_no_panel():
    rng = np.random.default_rng(0)
    batch = np.arange(120) // 60
    y = np.where(np.arange(120) % 5 == 0, 1 - batch, batch)
    X = rng.normal(size=(120, 40)) + 4 * batch[:, None] * (np.arange(40) < 20)
    assert rfselect.panel(X, y, **QUICK).summary["beats_chance"]
    assert not rfselect.panel(X, y, strata=batch, **QUICK).summary["beats_chance"]
    X[:, 30] += 2 * y
    assert rfselect.panel(X, y, strata=batch, **QUICK).selected[0] == "x30"


@pytest.mark.parametrize("task", ["two", "regression", "survival"])
def test_a_panel_is_judged_by_what_it_adds_to_the_covariates(task):
    X, y = study(task, 150)
    X["proxy"] = X.g1 + 0.3 * X.g2
    needless = rfselect.panel(X.drop(columns="twin"), y, covariates=["g0", "g1", "site"], **QUICK)
    assert needless.summary["gain_over_covariates"]["low"] <= 0
    assert needless.baselines["covariates"]["low"] > needless.performance["value"]
    assert re.search("adds nothing|no better than chance", overview(needless).headline)
    useful = rfselect.panel(X.drop(columns="twin"), y, covariates=["g1"], **QUICK)
    assert set(useful.selected[:2]) == {"g0", "site"}
    assert useful.baselines["covariates_and_panel"]["value"] > useful.performance["value"]
    assert "and adds to the covariates" in overview(useful).headline
    assert len(useful.model.predict(X[useful.selected])) == 150


def test_a_pure_interaction_among_many_variables_is_found():
    X = np.random.default_rng(0).normal(size=(200, 1000))
    result = rfselect.panel(X, X[:, 7] * X[:, 500] > 0, **QUICK | {"size": "auto", "folds": 2})
    assert (sorted(result.selected), result.summary["model"]) == (["x500", "x7"], "forest")
    assert result.performance["value"] > 0.9 > 0.7 > result.baselines["all_variables"]["value"]


def test_the_result_depends_on_neither_threads_nor_order():
    X, y = study()
    spec, rows = built().run.spec, np.random.default_rng(0).permutation(len(X))
    again = rfselect.panel(X.iloc[rows, ::-1], y[rows], **spec, threads=2)
    assert (again.performance, again.members) == (built().performance, built().members)
    assert again.model.predict(X).equals(built().model.predict(X))


@pytest.mark.parametrize("task", TASKS)
def test_awkward_columns_and_few_samples_give_a_panel(task):
    X, y = study(task, 24, 3, seed=2)
    y = np.arange(24) % 3 if task == "three" else y
    X["once"], X["seldom known"] = np.arange(24) == 3, np.where(np.arange(24) < 2, X.g1, np.nan)
    X["huge"], X["counts"] = X.g2 * 1e100, np.round(np.exp(3 * X.g2))
    result = rfselect.panel(X, y, **QUICK | {"size": 20, "folds": None, "task": TASK_NAMES.get(task, task)})
    assert np.isfinite(result.predictions.select_dtypes("number")).all(axis=None)
    assert np.isfinite(result.model.predict(X).select_dtypes("number")).all(axis=None)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"method": "boruta"}, "method is for selections"),
        ({"oob_error": True}, "oob_error is for selections"),
        ({"hidden_factors": 2}, "hidden_factors is for selections"),
        ({"size": 51}, "size"),
        ({"forest": {"kind": "cforest"}}, "cart"),
        ({"forest": {"trees": 100_000}}, "more than a model holds"),
        ({"groups": np.arange(90) // 10}, "at least 10 subjects in all"),
    ],
)
def test_what_cannot_be_honoured_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        rfselect.panel(*study(), **QUICK | fields)


def test_a_rare_class_is_named():
    with pytest.raises(InputError, match="at least 5 subjects of class 'rare', and there are 4"):
        rfselect.panel(study()[0], np.where(np.arange(90) < 4, "rare", "common"))


@pytest.mark.parametrize(
    ("task", "plots"),
    [("three", ["roc", "calibration"]), ("regression", ["calibration"]), ("survival", ["survival"])],
)
def test_the_report_has_the_answer_and_its_plots(task, plots):
    result = built(task, "linear")
    assert result.plots == [*plots, "size", "effects"]
    report = result.report()
    assert f"{result.performance['value']:.2f} (95% interval" in report.split("<h1>")[1].split("</h1>")[0]
    assert result.model.formula[0] in report
