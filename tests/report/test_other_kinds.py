import json

import numpy as np
import pytest

import rfselect
from tests.report.examples import NAMES, OUTCOME, Parsed, frame

QUICK = {"forest": {"trees": 100}, "seed": 1, "threads": 1}
SMALL = {"name": "study_1", "k": 3, "samples": 50, "variables": 60}


def test_a_study_plots_each_measure_against_each_hyperparameter():
    grid = {"mtry_prop": [0.5, 0.1], "replace": [False]}
    result = rfselect.study(SMALL, methods=["vita", "breiman_cutler"], grid=grid, replicates=3, **QUICK)
    assert Parsed(result.report()).ids("figure") == ["mtry_prop", "replace", "effect_sizes"]
    rows = [row for row in result.scores if row["method"] == "vita" and row["varied"] != "replace"]
    rows.sort(key=lambda row: row["mtry_prop"])
    for axes, measure in zip(result.plot().axes, ["fdr", "sensitivity", "jaccard"], strict=True):
        expected = np.array([row[measure] for row in rows], float)
        assert np.array_equal(axes.lines[0].get_ydata(), expected, equal_nan=True)


@pytest.mark.parametrize(
    ("fields", "plots"),
    [
        ({"design": "z_score", "grid": {"trees": [20]}}, ["importances"]),
        (
            {"design": "z_score", "grid": {}, "methods": ["calibrated"]},
            ["importances", "settings", "effect_sizes"],
        ),
        ({"design": "type_bias", "grid": {}, "methods": ["breiman_cutler"]}, ["importances"]),
        (
            {"design": SMALL, "methods": ["vita"], "grid": {"mtry": ["sqrt", 3]}, "crossed": True},
            ["settings", "mtry", "effect_sizes"],
        ),
    ],
)
def test_other_studies_have_the_plots_that_fit(fields, plots):
    result = rfselect.study(replicates=2, **fields, **QUICK)
    assert Parsed(result.report()).ids("figure") == plots
    assert "<table>" in result._repr_html_()


def test_a_tuning_report_gives_the_analysis_to_run():
    result = rfselect.tune(frame(), outcome=OUTCOME, replicates=2, **QUICK)
    report = Parsed(result.report())
    assert report.ids("figure")[0] == "settings"
    assert report.texts["td"].count("recommended") == 1
    assert [json.loads(text) for text in report.texts["pre"]] == [result.recommended, result.run.spec]


@pytest.mark.parametrize("markers", [NAMES, []])
def test_a_stability_report_adds_frequencies_and_the_honest_error(markers):
    table = frame().drop(columns=[name for name in NAMES if name not in markers])
    result = rfselect.stability(table, outcome=OUTCOME, resamples=4, **QUICK)
    report = Parsed(result.report())
    assert {"errors", "importance"} <= set(report.ids("figure"))
    assert result.plot("errors").axes[0].patches[0].get_width() == result.holdout_error
    assert "Frequency" in report.texts["th"]
    if markers:
        assert "5 of them are selected again" in report.texts["h1"][0]
        assert set(NAMES) <= {text.get_text() for text in result.plot("frequency").axes[0].texts}


def test_a_tuning_with_nothing_to_vary_has_whole_sentences():
    result = rfselect.tune(frame(), outcome=OUTCOME, grid={}, replicates=2, **QUICK)
    assert "so we tuned them for" in result.report()
