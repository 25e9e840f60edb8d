import subprocess
import sys

import numpy as np
import pytest

import rfselect
from rfselect.jobs import plan_job
from rfselect.parts import Control, run_plan
from rfselect.result import Result
from rfselect.studies import trials
from rfselect.studies.resuming import resumable
from rfselect.studies.scoring import optima
from rfselect.studies.specs import Study
from rfselect.studies.study import StudyPlan
from tests.studies.examples import findings, marked, run_as_workers_do

SMALL = {
    "design": {"name": "study_1", "k": 4, "variables": 200},
    "methods": ["vita"],
    "forest": {"trees": 150, "mtry_prop": 0.1},
    "replicates": 4,
    "seed": 5,
}


def labels(**fields):
    return [arm.label for arm in StudyPlan(None, Study(**SMALL | fields)).arms]


@pytest.mark.parametrize("method", ["vita", "boruta", "calibrated", "backward_elimination"])
def test_scores_are_those_of_ordinary_selections(method):
    options = {"backward_elimination": {"refit_trees": 20}, "boruta": {"max_rounds": 20}}.get(method, {})
    fields = SMALL | {"methods": [{"name": method, **options}], "replicates": 2}
    plan, sensitivities, rates = StudyPlan(None, Study(**fields)), [], []
    for number in range(2):
        simulation, seed = plan.replicate(number)
        analysis = plan.arms[0].analysis.model_dump() | {"seed": seed}
        selected = set(rfselect.select(simulation.dataset, threads=1, **analysis).selected)
        sensitivities.append(len(selected & set(simulation.true_variables)) / 12)
        rates.append(len(selected - set(simulation.true_variables)) / max(1, len(selected)))
    (row,) = rfselect.study(threads=1, **fields).scores
    assert row["sensitivity"] == pytest.approx(np.mean(sensitivities))
    assert row["sensitivity"] > 0
    assert row["sensitivity_se"] == pytest.approx(abs(np.diff(sensitivities)[0]) / 2)
    assert row["fdr"] == pytest.approx(np.mean(rates))


def test_all_settings_see_the_same_replicates():
    usual, never_reached, small = rfselect.study(
        **SMALL, grid={"max_depth": [99], "sample_fraction": [0.1]}
    ).scores
    assert (never_reached["sensitivity"], never_reached["fdr"]) == (usual["sensitivity"], usual["fdr"])
    assert never_reached["sensitivity_gain_se"] == 0
    assert small["sensitivity_gain"] == pytest.approx(small["sensitivity"] - usual["sensitivity"])
    assert small["sensitivity_gain"] != 0
    assert usual.items() >= rfselect.study(**SMALL).scores[0].items()


def test_the_returned_spec_gives_the_same_result_however_it_is_run(monkeypatch):
    first = rfselect.study(**SMALL | {"seed": None, "grid": {"replace": [False]}}, threads=2)
    monkeypatch.setattr(trials, "PART_SECONDS", 0.015)
    spec = Study(**first.run.spec)
    assert plan_job(None, spec).first_stage().parts > 2
    again = run_as_workers_do(lambda: plan_job(None, spec))
    assert findings(Result.from_bytes(again.to_bytes())) == findings(first)
    assert again.run.spec == first.run.spec


def test_grids_one_at_a_time_and_crossed():
    grid = {"sample_fraction": [0.632, 1, 1.0], "replace": [True, False], "min_node_size_prop": [0.01]}
    assert labels(grid=grid) == ["baseline", "sample_fraction=1.0", "replace=false"]
    assert labels(grid={"mtry": [3], "replace": [True, False]}, crossed=True) == [
        "baseline",
        "mtry=3",
        "mtry=3, replace=false",
    ]
    assert "sample_fraction=1.0, replace=false" not in labels(grid=grid, crossed=True)
    assert len(labels(grid="paper", forest={})) == 13


def test_only_the_papers_methods_get_its_baseline():
    vita, calibrated = StudyPlan(None, Study(methods=["vita", "calibrated"])).arms
    forest = vita.analysis.forest
    assert (forest.trees, forest.mtry_prop, forest.sample_fraction, forest.replace) == (
        10_000,
        0.014,
        0.632,
        True,
    )
    assert calibrated.analysis.forest.trees < 10_000


def test_one_change_leaves_the_other_defaults_as_they_are():
    spec = Study(methods=["calibrated"], grid={"sample_fraction": [0.4, 1]})
    usual, smaller, whole = StudyPlan(None, spec).arms
    assert smaller.analysis.forest == usual.analysis.forest.model_copy(update={"sample_fraction": 0.4})
    assert (whole.label, whole.varied) == ("sample_fraction=1.0, replace=true", ["sample_fraction"])


def test_table_3_names_each_fields_best_value():
    def row(varied, mtry, replace, sensitivity, fdr):
        scores = {"mtry": mtry, "replace": replace, "sensitivity": sensitivity, "fdr": fdr}
        return {"method": "vita", "importance": "corrected_impurity", "varied": varied, **scores}

    scores = [
        row(None, 5, True, 0.5, 0.05),
        row("mtry", 9, True, 0.6, 0.05),
        row("replace", 5, False, 0.4, 0.01),
        row("mtry,replace", 9, False, 0.9, 0.0),
    ]
    keys = ("best_for_sensitivity", "sensitivity_difference", "sensitivity", "best_for_fdr", "fdr_difference")
    assert [[each[key] for key in keys] for each in optima(scores, ["mtry", "replace"])] == [
        [9, 4, 0.6, 5, 0],
        [True, None, 0.5, False, None],
    ]


def test_a_kind_of_forest_that_changes_the_importance_stays_a_change_to_its_baseline():
    result = rfselect.study(**SMALL, grid={"kind": ["cforest"], "max_depth": [2]})
    assert [row["importance"] for row in result.scores] == [
        "corrected_impurity",
        "holdout_permutation",
        "corrected_impurity",
    ]
    assert [(row["field"], row["baseline"]) for row in result.summary["optima"]] == [
        ("kind", "cart"),
        ("max_depth", None),
    ]


def test_study_2_takes_the_numeric_variables_of_any_table_in_any_order():
    X, y = marked()
    X = X.assign(label=y, constant=1.0)
    X.loc[7, "v5"] = np.nan
    fields = SMALL | {"design": "study_2"}
    result = rfselect.study(base=X, **fields)
    assert (result.run.samples.used, result.run.variables.used) == (59, 200)
    assert result.run.samples.left_out[0].names == ["7"]
    assert result.scores[0]["sensitivity_0.8"] > 0.8 > 0.3 > result.scores[0]["sensitivity_0.1"]
    assert result.scores[0]["jaccard"] is None
    assert rfselect.study(base=X.iloc[::-1, ::-1], **fields).scores == result.scores


def test_study_2_keeps_samples_when_most_have_a_missing_value():
    X = marked()[0].mask(np.random.default_rng(0).random((60, 200)) < 0.05)
    result = rfselect.study(base=X, **SMALL | {"design": "study_2"})
    assert result.run.samples.used == 60
    assert result.scores[0]["sensitivity_0.8"] > 0.5


def test_type_bias_shows_in_impurity_alone():
    result = rfselect.study("type_bias", forest={"trees": 50}, replicates=20, seed=1, threads=1)
    impurity, *unbiased = result.scores
    assert (
        impurity["importance_levels_2"] < impurity["importance_levels_4"] < impurity["importance_levels_20"]
    )
    assert [row["setting"] for row in unbiased] == ["baseline", "baseline", "kind=cforest"]
    assert all(abs(row["importance_levels_20"]) < 4 * row["importance_levels_20_se"] for row in unbiased)
    assert impurity["fdr"] is None


def test_the_z_score_grows_with_the_trees():
    fields = {"forest": {"trees": 50}, "grid": {"trees": [200]}, "replicates": 10, "seed": 1, "threads": 1}
    raw, more_raw, scaled, more_scaled = (
        row["importance_X1"] for row in rfselect.study("z_score", **fields).scores
    )
    assert more_raw / raw == pytest.approx(1, abs=0.25)
    assert more_scaled / scaled == pytest.approx(2, abs=0.5)


def test_conditioning_lowers_the_correlated_noise_variable():
    plain, conditional = rfselect.study(
        "correlation", forest={"trees": 50}, grid={}, replicates=5, seed=1
    ).scores
    assert plain["importance_X4"] > plain["importance_X7"]
    assert conditional["importance_X4"] < plain["importance_X4"] / 2


def test_an_interrupted_study_resumes_with_its_drawn_seed(tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "PART_SECONDS", 0.001)
    spec, ran, run_part = Study(**SMALL | {"seed": None}), [], StudyPlan.run_part

    def interrupted_once(plan, state, index, control):
        ran.append(index)
        if ran == [0, 1, 2]:
            raise KeyboardInterrupt
        return run_part(plan, state, index, control)

    monkeypatch.setattr(StudyPlan, "run_part", interrupted_once)
    with pytest.raises(KeyboardInterrupt), resumable(None, spec, tmp_path) as plan:
        run_plan(plan, Control())
    with resumable(None, Study(**SMALL), tmp_path) as other:
        assert other.spec.seed == 5
    with resumable(None, spec, tmp_path) as resumed:
        result = run_plan(resumed, Control())
    assert ran == [0, 1, 2, 2, 3]
    assert findings(result) == findings(rfselect.study(**plan.spec.model_dump()))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"grid": {"mtri": [1]}}, "'mtri' is no field of a forest"),
        ({"grid": {"mtry": []}}, "has no values"),
        ({"grid": {"sample_fraction": [2]}}, "sample_fraction: Input should be less than or equal to 1"),
        ({"grid": {"mtry": [201]}}, "only 200 usable predictors"),
        ({"grid": {"mtry": [*range(1, 30)], "trees": [*range(1, 30)]}, "crossed": True}, "841 settings"),
        ({"grid": {"mtry": [1], "mtry_prop": [0.1]}, "crossed": True}, "not both"),
        ({"design": "study_2"}, "needs a dataset"),
        ({"base": np.eye(20)}, "makes its own data"),
        ({"design": "study_2", "base": np.ones((20, 20))}, "variables that vary"),
        ({"design": {"name": "study_1", "samples": 100_000}}, "at most 25,000,000"),
        ({"methods": ["vita", "vita"]}, "each method and importance once"),
        ({"importances": ["impurity"]}, "not valid for vita"),
        ({"replicates": 1}, "replicates"),
    ],
)
def test_refusals_name_the_cause(fields, message):
    with pytest.raises(rfselect.InputError, match=message):
        rfselect.study(**SMALL | fields)


def test_planning_loads_no_heavy_library():
    program = """
import sys, rfselect
from rfselect.jobs import plan_job
from rfselect.registry import job_kinds
for kind in job_kinds().values():
    if not kind.needs_dataset:
        plan_job(None, kind.spec()).first_stage()
    elif not kind.takes_model:
        plan_job(rfselect.simulate().dataset, kind.spec(outcome="class")).first_stage()
print(sorted({"matplotlib", "numba", "pandas", "sklearn", "scipy"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
