import inspect
import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest

import rfselect
from tests.methods.examples import assert_same, planted

X, Y = planted(samples=40, variables=8)
QUICK = {"method": "ranking", "forest": {"trees": 20}, "seed": 0}


def test_the_keywords_are_the_fields_of_an_analysis_and_each_is_documented():
    names = list(inspect.signature(rfselect.select).parameters)
    assert set(names) == {"X", "y", "threads", "progress", *rfselect.Analysis.model_fields}
    arguments = inspect.getdoc(rfselect.select).partition("Args:")[2].partition("Returns:")[0]
    assert re.findall(r"^    (\w+):", arguments, re.MULTILINE) == names
    with pytest.raises(TypeError, match="stratum"):
        rfselect.select(X, Y, stratum="batch")


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(40),
        pd.RangeIndex(10, 50),
        pd.RangeIndex(39, -1, -1),
        pd.Index(np.arange(40)),
        pd.Index(np.arange(40.0)),
        pd.Index(map(str, range(40))),
    ],
)
def test_exclude_samples_names_the_label_whatever_the_index(index):
    data = X.assign(y=Y).set_axis(index)
    result = rfselect.select(data, outcome="y", exclude_samples=[15], **QUICK)
    assert result.run.samples.left_out[0].names == ["15"]
    assert_same(result, rfselect.select(data[index.astype(int) != 15], outcome="y", **QUICK))


def test_the_rows_of_an_array_are_numbered_from_one():
    result = rfselect.select(X.to_numpy(), Y, exclude_samples=[1], **QUICK)
    assert_same(result, rfselect.select(X.to_numpy()[1:], Y[1:], **QUICK))


@pytest.mark.parametrize(
    "run",
    [
        lambda y: rfselect.select(X, y, **QUICK),
        lambda y: rfselect.stability(X, y, resamples=2, forest={"trees": 20}),
        lambda y: rfselect.ForestSelector(**QUICK).fit(X, y).result_,
    ],
)
def test_notices_are_warnings_that_point_at_the_caller(run):
    with pytest.warns(rfselect.RfselectWarning) as caught:
        result = run([None] * 10 + list(Y[10:]))
    assert [(each.message.code, str(each.message), each.filename) for each in caught] == [
        (notice.code, notice.detail, __file__) for notice in result.warnings
    ]
    assert caught[0].message.code == "missing_outcome"


def test_clean_data_give_no_warning():
    with warnings.catch_warnings(action="error", category=rfselect.RfselectWarning):
        assert not rfselect.select(X, pd.Series(Y), **QUICK).warnings


@pytest.mark.parametrize("names", [("Status", "Survival_in_days"), ("event", "time"), ("e.tdm", "t.tdm")])
def test_scikit_survivals_outcome_arrays_are_taken(names):
    event, time = np.arange(40) % 4 > 0, np.exp(X.g0.to_numpy())
    y = np.array(list(zip(event, time, strict=True)), [(names[0], "?"), (names[1], "<f8")])
    assert_same(rfselect.select(X, y, **QUICK), rfselect.select(X, (time, event), **QUICK))


def test_two_fields_of_numbers_are_not_guessed_at():
    with pytest.raises(rfselect.InputError, match="scikit-survival"):
        rfselect.select(X, np.ones(40, [("a", "f8"), ("b", "f8")]))


@pytest.mark.parametrize("reorder", [lambda y: y.sample(frac=1, random_state=0), lambda y: y[::-1]])
def test_a_shuffled_series_on_a_default_index_is_matched_by_label_and_says_so(reorder):
    with pytest.warns(rfselect.RfselectWarning, match="y was matched to the rows of X by its index"):
        result = rfselect.select(X, reorder(pd.Series(Y)), **QUICK)
    assert_same(result, rfselect.select(X, Y, **QUICK))


def test_a_renumbered_subset_is_not_matched_to_the_whole_series():
    with pytest.raises(rfselect.InputError, match="index"):
        rfselect.select(X[5:].reset_index(drop=True), pd.Series(Y)[::-1])


def test_the_request_is_kept_as_given_beside_the_filled_spec():
    forest, exclude = {"trees": np.int64(20)}, (name for name in X if name == "g7")
    run = rfselect.select(X, Y, method="ranking", forest=forest, exclude=exclude, categorical=range(0)).run
    expected = {"method": "ranking", "forest": {"trees": 20}, "exclude": ["g7"], "categorical": []}
    assert json.loads(run.model_dump_json())["request"] == expected | {"outcome": "y"}
    assert (run.spec["forest"]["replace"], run.reading) == (True, None)


def test_a_run_hashes_the_data_as_they_are_now():
    dataset = rfselect.Dataset([*X, "y"], np.column_stack([X, Y == "case"]))
    first = rfselect.select(dataset, outcome="y", **QUICK).run.sha256
    dataset.values[0, 0] += 1
    assert first != rfselect.select(dataset, outcome="y", **QUICK).run.sha256 == dataset.sha256
