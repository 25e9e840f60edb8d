import numpy as np
import pandas as pd
import pytest

import rfselect
from tests.methods.examples import assert_same, by_name, codes, planted

X, Y = planted(samples=40, variables=8)
ROWS = np.arange(40)
TIME = ROWS + 1.0
TABLE = X.assign(y=Y)


@pytest.mark.parametrize(
    ("data", "y", "options", "code", "words"),
    [
        (TABLE, None, {"outcome": "Y"}, "unknown_column", "Did you mean 'y'"),
        (X, None, {}, "no_outcome", "outcome="),
        (X, Y, {"exclude": ["g99"]}, "unknown_column", "exclude"),
        (X, Y, {"exclude_samples": ["nobody"]}, "unknown_sample", "nobody"),
        (X, Y, {"exclude": list(X)}, "no_predictors", "8 named in exclude"),
        (X, Y[:-1], {}, "length_mismatch", "39"),
        (X[:3], Y[:3], {}, "too_few_samples", "3 samples"),
        (X, ["a"] * 40, {}, "one_class", "'a'"),
        (X, [np.nan] * 40, {}, "no_outcome", "No sample"),
        (X, ROWS % 3, {}, "ambiguous_task", "task"),
        (X, [f"s{row}" for row in ROWS], {}, "too_many_classes", "id"),
        (X, Y, {"task": "regression"}, "text_outcome", "case"),
        (X, ["Tumor", "tumor ", "Normal", "Normal"] * 10, {}, "similar_labels", "Tumor"),
        (X, Y, {"classes": ["case", "healthy"]}, "unknown_class", "healthy"),
        (X, TIME, {"forest": {"balance": True}}, "contradictory_options", "balance"),
        (
            X.assign(g3=np.where(ROWS == 4, np.inf, 1)),
            Y,
            {},
            "infinite_value",
            "'g3' is infinite in sample '4'",
        ),
        (X.assign(g3=[*X.g3[1:], "<0.01"]), Y, {}, "stray_text", "<0.01"),
        (X.rename(columns={"g1": "g0"}), Y, {}, "duplicate_names", "g0"),
        (X.to_numpy()[:, 0], Y, {}, "not_a_table", "shape"),
        (X, Y, {"forest": {"mtry": 9}}, "mtry_too_large", "only 8"),
        (X, Y, {"forest": {"mtry": 2, "mtry_prop": 0.5}}, "invalid_spec", "not both"),
        (X, Y, {"forest": {"tres": 5}}, "invalid_spec", "forest.tres"),
        (X, Y, {"forest": {"min_node_size": 40}}, "no_splits", "min_node_size"),
        (
            X,
            Y,
            {"method": {"name": "calibrated", "forests": 10**5}, "forest": {"trees": 10**7}},
            "job_too_long",
            "days",
        ),
        (X, Y, {"groups": np.where(ROWS == 1, 0, ROWS)}, "discordant_subjects", "'1'"),
        (
            X.assign(g0=list("abcd") * 10),
            Y,
            {"strata": ROWS // 20, "method": "vita"},
            "invalid_combination",
            "'g0'",
        ),
        (X, ["?", *(ROWS[1:] % 2)], {}, "stray_text", "'[?]'"),
        (X.assign(g0=[np.ones(2)] * 40), Y, {}, "not_a_column", "g0"),
        (X, Y, {"progress": True}, "invalid_spec", "progress"),
        (
            *planted(variables=5000),
            {"method": {"name": "calibrated", "forests": 10**5}},
            "job_too_large",
            "fewer forests",
        ),
        (X, Y, {"seed": -1}, "invalid_spec", "seed"),
        (X, Y, {"threads": 0}, "invalid_spec", "threads"),
        (X, Y, {"method": "vita", "importance": "impurity"}, "invalid_combination", "corrected_impurity"),
        (X, Y, {"forest": {"kind": "cforest"}}, "invalid_combination", "altmann"),
        (X, TIME, {"method": "backward_elimination"}, "invalid_combination", "calibrated"),
        (
            X,
            Y,
            {
                "method": "ranking",
                "importance": "permutation",
                "forest": {"replace": False, "sample_fraction": 1},
            },
            "no_out_of_bag",
            "sample_fraction",
        ),
        (X, Y, {"strata": Y}, "confounded_strata", "batch"),
        (X, Y, {"strata": np.where(ROWS == 0, np.nan, 1)}, "missing_design", "exclude_samples"),
        (X, Y, {"groups": ROWS % 2}, "too_few_groups", "strata"),
        (
            X,
            Y,
            {"groups": ROWS // 2, "forest": {"balance": True}},
            "contradictory_options",
            "one class per subject",
        ),
        (X.assign(g0=["low", "mid"] * 20), Y, {"ordered": {"g0": ["low", "high"]}}, "unknown_level", "'mid'"),
        (X, (TIME - 2, ROWS % 2), {}, "negative_time", "-1"),
        (X, (TIME, ROWS * 0), {}, "no_events", "event"),
        (X, (TIME, ROWS % 2 + 1), {}, "ambiguous_event", "event_value"),
        (
            planted(variables=5000)[0],
            planted()[1],
            {"method": "altmann"},
            "too_many_permutations",
            "calibrated",
        ),
    ],
)
def test_a_refusal_names_the_cause(data, y, options, code, words):
    with pytest.raises(rfselect.InputError, match=words) as refusal:
        rfselect.select(data, y, **options)
    assert refusal.value.code == code


def test_what_is_left_out_is_listed_with_its_reason():
    data = X.assign(flat=1.0, empty=np.nan, barcode=[f"b{row}" for row in ROWS]).set_axis(
        [f"s{row}" for row in ROWS]
    )
    y = [None, "other", *Y[2:]]
    result = rfselect.select(
        data, y, classes=["control", "case"], exclude=["g7"], exclude_samples=["s5"], seed=0
    )
    assert result.run.samples.used == 37
    assert {out.reason: out.names for out in result.run.samples.left_out} == {
        "named in exclude_samples": ["s5"],
        "no outcome": ["s0"],
        "not in classes": ["s1"],
    }
    assert [out.names for out in result.run.variables.left_out] == [["g7"], ["empty"], ["flat"], ["barcode"]]
    assert codes(result) == {"missing_outcome", "id_like_column"}
    excluded = by_name(result).loc[["g7", "flat", "empty", "barcode"]]
    assert set(excluded.decision) == {"excluded"}
    assert not excluded.selected.any()
    assert excluded.p_value.isna().all()
    clean = rfselect.select(X.drop(index=[0, 1, 5], columns="g7"), np.delete(Y, [0, 1, 5]), seed=0)
    assert by_name(clean).importance.equals(by_name(result).importance.dropna())


def test_awkward_names_come_back_as_given():
    names = ["HLA-DRB1", "HLA.DRB1", "1007_s_at", "P1;P2", "PC(34:1)", "y", "shadow1", "NA"]
    result = rfselect.select(X.set_axis(names, axis=1), Y, method="boruta", forest={"trees": 200}, seed=0)
    assert result.variables.name.tolist() == names
    assert set(names[:3]) <= set(result.selected)


def test_a_series_is_matched_by_label_and_never_by_position():
    data = X.set_axis([f"s{row}" for row in ROWS])
    y = pd.Series(Y, data.index)
    assert_same(rfselect.select(data, y, seed=0), rfselect.select(data, y[::-1], seed=0))
    assert_same(rfselect.select(data, y, seed=0), rfselect.select(data, y[::-1].to_frame(), seed=0))
    with pytest.raises(rfselect.InputError, match="index"):
        rfselect.select(data, y.rename({"s0": "other"}))
    shuffled = X.sample(frac=1, random_state=0)
    with pytest.raises(rfselect.InputError, match="index"):
        rfselect.select(shuffled, pd.Series(Y))


@pytest.mark.parametrize("y", [["NA", *(ROWS[1:] % 2)], np.ma.masked_equal([-9, *(ROWS[1:] % 2)], -9)])
def test_a_missing_outcome_is_no_class(y):
    result = rfselect.select(X, y, classes=list(np.arange(2)), categorical=None)
    assert (result.run.samples.used, result.run.spec["classes"]) == (39, ["0", "1"])


def test_numbered_columns_and_dated_batches_are_taken():
    dates = pd.Series(pd.to_datetime(["2024-01-05", "2024-02-01"]).repeat(20))
    result = rfselect.select(pd.DataFrame(X.to_numpy()), Y, exclude=[3], strata=dates, seed=0)
    assert result.run.variables.left_out[0].names == ["3"]


def test_the_callers_data_are_not_changed():
    data = np.asfortranarray(X.to_numpy().copy())
    data[3, 3] = np.nan
    before = data.copy()
    rfselect.select(data, Y, strata=ROWS // 20)
    np.testing.assert_array_equal(data, before)
