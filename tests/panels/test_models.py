"""Predicting with a model, and its file."""

import gzip
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfselect
from rfselect import InputError, RfselectWarning
from rfselect.errors import LimitError
from rfselect.panels.model import read_model
from tests.panels.examples import QUICK, TASKS, built, study

KINDS = ["linear", "forest"]
NEW = study(samples=40, seed=1)[0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("task", TASKS)
def test_predictions_depend_on_neither_the_file_nor_the_batch_nor_the_columns_order(task, kind, tmp_path):
    model = built(task, kind).model
    model.save(tmp_path / "model")
    expected = model.predict(NEW)
    other = NEW.iloc[:, ::-1].assign(drawn=pd.Timestamp("2020-01-01"))
    assert rfselect.load_model(tmp_path / "model").predict(other).equals(expected)
    assert pd.concat(model.predict(NEW.iloc[[at]]) for at in range(39)).equals(expected[:39])
    assert model.predict(NEW.iloc[39]).equals(expected[39:])


def test_the_printed_formula_gives_the_probability():
    X, y = study()
    X["g1"] = np.exp(2 * X.g1)
    model = rfselect.panel(X, y, model="linear", classes=["control", "case"], **QUICK).model
    subject, formula = model.formula[0].split(" = ")
    assert subject == "log odds of case against control"
    assert "log2(g1 + " in formula
    formula = formula.replace("[site is ", "(site == '").replace("]", "')")
    log_odds = eval(formula, {"log2": np.log2}, dict(X.items()))
    np.testing.assert_allclose(1 / (1 + np.exp(-log_odds)), model.predict(X).probability_case, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_gaps_new_levels_and_far_values_are_flagged(kind):
    model, X = built("regression", kind).model, NEW[:5].copy()
    X.loc[X.index[0], "g1"], X.loc[X.index[1], "site"], X.loc[X.index[2], "g1"] = np.nan, "new", 50
    X.loc[X.index[3], "site"] = X.site.iloc[3].upper()
    with pytest.warns(RfselectWarning) as caught:
        found = model.predict(X)
    assert {each.message.code for each in caught} == {"new_level", "incomplete", "outside_range"}
    assert found.incomplete.tolist() == [True, True, False, False, False]
    assert found.outside_range.tolist() == [False, False, True, False, False]
    assert found.prediction.between(95, 105).all()
    assert found[3:].equals(model.predict(NEW[3:5]))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (NEW.rename(columns={"g1": "G1"}), "needs 'g1', which the data lack. Did you mean 'G1'"),
        (NEW.assign(g1="high"), "'g1' held numbers in training"),
        (NEW.assign(g1=np.inf), "'g1' is infinite in sample 's1_0'"),
        (NEW[:0], "no samples"),
    ],
)
def test_unusable_data_are_refused_by_name(X, message):
    with pytest.raises(InputError, match=message):
        built().model.predict(X)


def test_a_validation_uses_only_outcomes_that_the_model_knows():
    X, y = study(samples=100, seed=1)
    result = rfselect.validate(built().model, X, ["other", None, *y[2:]])
    assert (result.summary["validated_on"], len(result.predictions)) == (98, 100)
    assert "unknown_class" in [notice.code for notice in result.warnings]
    assert result.performance == rfselect.validate(built().model, X[2:], y[2:]).performance
    assert "In 98 new samples" in result.report()
    assert rfselect.validate(built().model, X, ["case"] * 100).performance is None
    mixed = rfselect.validate(built().model, pd.concat([study()[0][:30], X[2:]]), [*study()[1][:30], *y[2:]])
    assert (mixed.warnings[0].code, mixed.performance) == ("training_data", result.performance)


def repacked(content):
    return gzip.compress(json.dumps(content).encode())


def test_what_is_no_model_is_refused(monkeypatch):
    whole = built().model.to_bytes()
    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    for content in (b"", b"id,x\n", pickle.dumps({}), whole[:-5], flipped, gzip.compress(b"[" * 10**5)):
        with pytest.raises(InputError, match="no rfselect model, or it is damaged"):
            read_model(content)
    with pytest.raises(InputError, match="format version 2"):
        read_model(repacked(json.loads(gzip.decompress(whole)) | {"version": 2}))
    monkeypatch.setattr("rfselect.panels.model.MOST_BYTES", 1 << 20)
    for content in (gzip.compress(b" " * (2 << 20)), bytes(2 << 20)):
        with pytest.raises(LimitError, match="at most 1 MB"):
            read_model(content)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(KINDS), st.sampled_from([-1, 0, 1, 3, 10**6, 2.5, None, "x", [], {}]), st.data())
def test_an_altered_model_is_refused_or_predicts(kind, value, data):
    holder = content = json.loads(gzip.decompress(built("three", kind).model.to_bytes()))
    key = data.draw(st.sampled_from(["scorer", "scorer", "scorer", *content]))
    while isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = value
    try:
        found = read_model(repacked(content)).predict(NEW)
    except InputError:
        return
    np.testing.assert_allclose(found.filter(like="probability").sum(axis=1), 1)


def counts(seed, samples=60):
    """Cases have three times as much of c0 and c1."""
    rng, y = np.random.default_rng(seed), np.arange(samples) % 2
    means = np.exp(np.random.default_rng(0).normal(5, 1.5, 250)) * rng.uniform(0.3, 3, (samples, 1))
    means[:, :2] *= 1 + 2 * y[:, None]
    return pd.DataFrame(rng.poisson(means * rng.gamma(10, 0.1, means.shape))).add_prefix("c"), y


def test_new_counts_are_scaled_as_the_training_counts_were():
    result, (X, y) = rfselect.panel(*counts(1), **QUICK | {"size": 2}), counts(2, 20)
    model = read_model(result.model.to_bytes())
    assert (result.run.spec["scaling"], sorted(result.selected)) == ("depth", ["c0", "c1"])
    expected = model.predict(X)
    assert (expected.prediction == y.astype(str)).mean() >= 0.9
    assert model.predict(X.iloc[[7], ::-1]).equals(expected[7:8])
    np.testing.assert_allclose(model.predict(X * 10).probability_1, expected.probability_1, atol=0.01)
    assert model.predict(X * 0).incomplete.all()
    with pytest.raises(InputError, match=r"size factor from .* reference variables"):
        model.predict(X[result.selected])
    with pytest.raises(InputError, match="not as logarithms"):
        model.predict(np.log((X + 1) / 1000))
