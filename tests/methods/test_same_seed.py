import tracemalloc

import numpy as np
import pytest

import rfselect
from rfselect import threads
from rfselect.arguments import with_data
from rfselect.arrays import pack, unpack
from rfselect.jobs import plan_job
from rfselect.methods import boruta, workload
from rfselect.parts import Control, Stage
from rfselect.result import Result
from rfselect.spec import Analysis
from tests.methods.examples import assert_same, planted

ANALYSES = {
    "calibrated": {"forest": {"trees": 100}},
    "vita": {"method": "vita", "oob_error": True, "forest": {"trees": 3000}},
    "holdout": {"method": "vita", "importance": "holdout_permutation", "forest": {"trees": 1000}},
    "boruta": {"method": {"name": "boruta", "max_rounds": 20}, "oob_error": True, "forest": {"trees": 200}},
    "altmann": {"method": {"name": "altmann", "permutations": 30}, "forest": {"trees": 50}},
    "elimination": {"method": {"name": "backward_elimination", "refit_trees": 100}, "forest": {"trees": 500}},
    "z-score": {"method": "breiman_cutler", "forest": {"trees": 2000}},
    "conditional": {
        "method": "ranking",
        "importance": "conditional_permutation",
        "forest": {"kind": "cforest"},
    },
    "strata": {"strata": "batch", "forest": {"trees": 100}},
    "covariates": {"covariates": ["g20", "batch"], "forest": {"trees": 100}},
    "groups": {"groups": "source", "forest": {"trees": 100}},
    "pairs": {"groups": "pair", "forest": {"trees": 100}},
}


@pytest.fixture(scope="module")
def table():
    X, y = planted(variables=80)
    X.iloc[::7, 5] = np.nan
    X["g6"], X["g7"] = X["g6"].round(), np.where(X["g7"] > 0, "a", np.where(X["g8"] > 0, "b", "c"))
    rows = np.arange(60)
    return X.assign(y=y, batch=rows % 3, source=rows % 20, pair=rows // 2)


@pytest.mark.parametrize("name", ANALYSES)
def test_threads_and_the_order_of_rows_and_columns_change_nothing(table, name):
    first = rfselect.select(table, outcome="y", seed=0, threads=1, **ANALYSES[name])
    shuffled = table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    assert_same(first, rfselect.select(shuffled, threads=4, **first.run.spec))
    other = rfselect.select(table, outcome="y", seed=1, **ANALYSES[name])
    assert not other.variables.importance.equals(first.variables.importance)


@pytest.mark.parametrize("name", ["calibrated", "vita", "boruta", "altmann", "elimination"])
def test_parts_run_anywhere_in_any_order_give_the_same_result(table, name, monkeypatch):
    for module in (workload, boruta):
        monkeypatch.setattr(module, "PART_SECONDS", 0.004)
    expected = rfselect.select(table, outcome="y", seed=0, **ANALYSES[name])

    def fresh():
        return plan_job(with_data(table, None, {"outcome": "y"})[0], Analysis(**expected.run.spec))

    step, parts = fresh().first_stage(), 0
    while isinstance(step, Stage):
        state, parts = pack(step.state), parts + step.parts
        outputs = [
            pack(fresh().run_part(unpack(state), index, Control())) for index in reversed(range(step.parts))
        ]
        step = fresh().advance(unpack(state), map(unpack, reversed(outputs)), Control())
    assert parts > 1
    assert_same(expected, Result.from_bytes(step.to_bytes()))


def test_a_seed_is_drawn_and_returned():
    X, y = planted(variables=10)
    first = rfselect.select(X, y)
    assert first.run.spec["seed"] != rfselect.select(X, y).run.spec["seed"]
    assert_same(first, rfselect.select(X, y, **first.run.spec))


@pytest.mark.parametrize("name", ["calibrated", "boruta", "elimination"])
def test_progress_rises_to_one_and_can_cancel(table, name):
    seen = []
    rfselect.select(table, outcome="y", progress=seen.append, **ANALYSES[name])
    assert np.diff(seen).min() > -1e-9
    assert len(set(seen)) > 10
    assert seen[-1] == 1

    def cancel(fraction):
        if fraction > 0.1:
            raise rfselect.Cancelled

    with pytest.raises(rfselect.Cancelled):
        rfselect.select(table, outcome="y", progress=cancel, threads=2, **ANALYSES[name])


def peak_bytes(X, y, **options):
    rfselect.select(X[:, :50], y, **options)
    tracemalloc.start()
    rfselect.select(X, y, threads=1, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_does_not_grow_with_trees():
    X, y = planted()
    few, many = (
        peak_bytes(X.to_numpy(), y, method="ranking", forest={"trees": trees}) for trees in (10_000, 100_000)
    )
    assert many < 1.2 * few


def test_memory_is_in_proportion_to_the_cells_of_very_wide_data():
    X, y = planted(samples=72, variables=100_000)
    assert peak_bytes(X.to_numpy(), y, method="ranking", forest={"trees": 100}) < 1.5 * X.to_numpy().nbytes


@pytest.mark.parametrize(
    "design",
    [{}, {"strata": np.arange(60) // 20}, {"groups": np.arange(60) // 2}, {"groups": np.arange(60) // 4}],
)
def test_no_result_depends_on_the_size_of_a_chunk(design, monkeypatch):
    X, y = planted()
    X, options = X.round(1), {"forest": {"trees": 40}, "seed": 1, **design}
    whole = rfselect.select(X, y, **options)
    monkeypatch.setattr(threads, "_CELLS_AT_ONCE", 60 * 13)
    assert_same(whole, rfselect.select(X, y, **options))
