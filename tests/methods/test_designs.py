"""Data whose structure could hide markers or fake them, under the default method."""

import numpy as np
import pytest

import rfselect
from tests.methods.examples import assert_same, codes, planted

SEEDS = range(4)


def found(make):
    """The selections from several data sets."""
    cases = (make(np.random.default_rng(seed)) for seed in SEEDS)
    return [set(rfselect.select(X, y, seed=0, **options).selected) for X, y, options in cases]


@pytest.mark.parametrize("between", [0, 3])
@pytest.mark.parametrize("design", ["subjects", "matched subjects", "replicated tumours"])
def test_more_replicates_of_the_cases_are_not_taken_for_a_difference(design, between):
    def make(rng):
        unit = np.repeat(np.arange(100), np.tile([1, 4], 50))
        X = between * rng.normal(size=(100, 100))[unit] + rng.exponential(size=(len(unit), 100))
        options = {
            "subjects": {"groups": unit},
            "matched subjects": {"groups": unit, "strata": unit // 2},
            "replicated tumours": {"groups": unit // 2},
        }
        return X, unit % 2, options[design]

    assert sum(map(len, found(make))) <= 2


def test_a_gene_whose_spread_follows_the_batch_is_not_selected_in_repeated_measures():
    def make(rng):
        subject = np.arange(160) // 4
        batch, own, X = subject % 2, rng.normal(size=160), rng.normal(size=(160, 150))
        X[:, :20] += 0.6 * own[:, None]
        X[:, -1] = rng.poisson(np.where(batch, 200, 5))
        return X, own + 5 * batch, {"groups": subject, "strata": batch}

    assert all("x149" not in selected and len(selected) >= 15 for selected in found(make))


@pytest.mark.parametrize("option", ["strata", "groups"])
def test_an_outcome_that_shifts_by_batch_or_subject_hides_no_marker(option):
    def make(rng):
        block, X = np.arange(120) // (40 if option == "strata" else 4), rng.normal(size=(120, 100))
        return X, X[:, 0] + rng.normal(0, 0.7, 120) + rng.normal(0, 10, 30)[block], {option: block}

    assert all("x0" in selected for selected in found(make))


def test_an_outlier_in_the_outcome_hides_no_marker():
    def make(rng):
        X = rng.normal(size=(100, 100))
        return X, np.append(1000, X[1:, 0] + rng.normal(size=99)), {}

    assert all("x0" in selected for selected in found(make))


def test_strata_keep_a_rare_mutation_findable():
    def make(rng):
        X, y = rng.random((200, 150)) < 0.1, np.arange(200) < 100
        X[:, 0] = np.arange(200) < 25
        return X, y, {"strata": rng.integers(2, size=200)}

    assert all("x0" in selected for selected in found(make))


@pytest.mark.parametrize("method", ["calibrated", "vita"])
def test_flags_and_gaps_that_follow_only_the_batch_are_not_selected(method):
    X, y = planted(200, 300, markers=10, shift=1)
    batch = (y == "case") ^ (np.arange(200) % 5 == 0)
    X = X.assign(flag=batch ^ (X.g20 > 1.3), gaps=X.g21.mask(batch))
    assert not {"flag", "gaps"} & set(rfselect.select(X, y, strata=batch, method=method, seed=0).selected)


def test_copies_of_samples_are_left_out():
    X, y = planted(40, 100, markers=0)
    twice = np.tile(np.arange(40), 2)
    result = rfselect.select(X.iloc[twice].reset_index(drop=True), y[twice], seed=0)
    assert_same(result, rfselect.select(X, y, seed=0))
    assert "duplicate_samples" in codes(result)
    assert rfselect.select(X.iloc[twice, :3].round().to_numpy(), y[twice], seed=0).run.samples.used == 80


def test_ids_that_look_like_the_same_number_stay_apart():
    X, y = planted(variables=5)
    ids = np.array(["1_11", "11_1", "1.1", "1.10", "01", "1"])[np.arange(60) % 6]
    expected = rfselect.select(X, y, groups=np.arange(60) % 6, seed=0)
    assert_same(expected, rfselect.select(X, y, groups=ids, seed=0))
    assert_same(expected, rfselect.select(X, y, groups=10**17 + np.arange(60) % 6, seed=0))


@pytest.mark.parametrize("task", ["classification", "regression", "survival"])
def test_the_smallest_data_give_an_empty_selection(task):
    X, y = planted(4, 10, markers=0)
    outcome = {"classification": y, "regression": X.g0 + 0.5, "survival": (np.arange(4.0), np.ones(4))}[task]
    assert rfselect.select(X.drop(columns="g0"), outcome, seed=0).selected == []
