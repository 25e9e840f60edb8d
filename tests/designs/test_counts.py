from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rfselect
from benchmarks.calibration.counts import COUNTS, counts
from benchmarks.calibration.scoring import rates
from rfselect.arguments import with_data
from rfselect.arrays import pack, unpack
from rfselect.data.record import ReadingRecord
from rfselect.problem.problem import make_problem
from rfselect.problem.steps import Samples, restored, stored
from rfselect.problem.thinning import thinned
from tests.designs.examples import described, left_out, noise, problem_of, refusal, selection
from tests.library.examples import counts_and_sheet, result_of
from tests.methods.examples import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::rfselect.RfselectWarning")


def drawn(**options):
    return counts(np.random.default_rng(0), **{"samples": 40, "variables": 300} | options)


def as_stored(X, y, **record):
    reading = ReadingRecord(**{"format": "featurecounts", "warnings": []} | record)
    return replace(with_data(X, y, {})[0], reading=reading)


@pytest.mark.parametrize("name", list(COUNTS)[:3])
def test_depth_and_composition_make_no_false_markers(name):
    case = COUNTS[name](np.random.default_rng(1), variables=500)
    result = selection(case.X, case.y)
    found = rates(result.table["selected"], case.true)
    assert result.run.spec["scaling"] == "depth"
    assert found["fdr"] <= 0.2
    assert found["sensitivity"] >= 0.4


@pytest.mark.parametrize("option", [[], ["--scaling", "none"]])
def test_a_file_whose_cases_are_only_deeper_has_no_markers(tmp_path, option):
    for name, content in zip(("counts.txt", "sheet.csv"), counts_and_sheet(), strict=True):
        (tmp_path / name).write_bytes(content)
    files = tmp_path / "counts.txt", "--samples", tmp_path / "sheet.csv"
    result = result_of("select", *files, "--outcome", "class", "--trees", 50, "--seed", 0, *option)
    assert len(result["selected"]) in ([40] if option else [0, 1])  # One in 20 noise sets has a selection.
    assert option or 0.6 < result["summary"]["scaling"]["share_kept"] < 0.75


def test_only_counts_are_taken_for_counts():
    rng, case = np.random.default_rng(0), drawn(deeper=2)
    shape, shared = case.X.shape, rng.normal(size=(40, 1))
    genotypes = rng.binomial(2, 0.3 + 0.05 * np.tanh(shared), shape)
    kinds = {
        "depth": [
            case.X,
            drawn(sparse=True).X,
            drawn(estimated=True).X,
            rng.poisson(rng.uniform(500, 900, 30) * np.exp(0.3 * shared)),
            rng.multinomial(2000, rng.dirichlet(np.ones(40)), 40),
        ],
        "ratios": [case.X / case.X.sum(axis=1, keepdims=True) * 1e6],
        "none": [
            genotypes,
            np.column_stack([genotypes, rng.integers(20, 80, 40)]),
            np.clip(np.rint(3 + shared + rng.normal(size=shape)), 1, 5),
            np.rint(rng.normal(480, 30, shape)),
            np.rint(rng.normal(1, 0.2, (40, 30)) * np.geomspace(5, 500, 30)),
            np.rint(np.exp(rng.normal(16, 2, 300) + 0.3 * shared + rng.normal(0, 0.3, shape))),
            np.log2(case.X + 1),
            case.X / case.X.sum(axis=1, keepdims=True),
        ],
    }
    for scaling, matrices in kinds.items():
        assert [problem_of(X, case.y).spec.scaling for X in matrices] == [scaling] * len(matrices)


@pytest.mark.parametrize(
    ("record", "scaling"),
    [
        ({"normalize": "cpm"}, "ratios"),
        ({"normalize": "none"}, "none"),
        ({"normalize": "cpm", "options": {"normalize": "cpm"}}, "none"),
        ({"normalize": "none", "options": {}}, "depth"),
    ],
)
def test_what_was_stored_per_million_gets_ratios_unless_that_was_asked_for(record, scaling):
    case = drawn()
    assert problem_of(as_stored(case.X, case.y, **record), outcome="y").spec.scaling == scaling


def test_counts_per_million_are_thinned_as_their_counts_would_be():
    case = drawn(sparse=True, deeper=3)
    per_million = problem_of(case.X / case.X.sum(axis=1, keepdims=True) * 1e6, case.y)
    kept = [each.preparation.shares_kept.mean() for each in (per_million, problem_of(case.X, case.y))]
    assert kept[0] == pytest.approx(kept[1], abs=0.05)
    assert kept[0] < 0.8


def test_thinning_goes_only_as_far_as_depth_follows_the_outcome():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    means, depths = np.geomspace(5, 500, 100), np.repeat(np.geomspace(0.5, 2, 20), 2)

    def kept(depths, **fields):
        problem = problem_of(rng.poisson(np.outer(depths, means)), y, **fields)
        return problem.preparation.shares_kept[np.argsort(problem.rows)]

    assert kept(depths).min() == 1
    one_poor = kept(depths * 2**y * np.where(np.arange(40) == 0, 0.05, 1))
    assert one_poor == pytest.approx(0.5**y, abs=0.06)
    batch = np.arange(40) % 8 < 2 + 4 * y
    assert kept(1 + 3.0 * batch, strata=batch).min() > 0.97


def test_a_failed_library_is_left_out():
    case = drawn(failed=0.002)
    assert list(left_out(problem_of(case.X, case.y).usage()[0]).values()) == [["1"]]


@pytest.mark.parametrize(("count", "share"), [(3, 0.4), (20, 0.9), (30, 0.35), (400, 0.2)])
def test_thinning_is_binomial(count, share):
    samples = Samples(None, np.arange(100), lambda at: np.full((len(at), 100), float(count)))
    thin = thinned(samples, np.ones(500, bool), np.full(100, share), np.ones(100))
    draws, values = np.rint(thin.read(np.arange(500)) * share), np.arange(count + 1)
    seen = np.searchsorted(np.sort(draws.ravel()), values, "right") / draws.size
    assert np.abs(seen - stats.binom.cdf(values, count, share)).max() < 0.01
    assert np.array_equal(thin.read(np.array([7, 3])), thin.read(np.arange(8))[[7, 3]])


def test_a_stored_step_prepares_each_new_sample_on_its_own():
    case = drawn(deeper=2)
    whole = problem_of(case.X, case.y)
    fitted = make_problem(whole.dataset, whole.spec, np.arange(30))
    steps = restored(unpack(pack(stored(fitted.preparation.steps))))

    def prepared(dataset, rows):
        return Samples.named(dataset, np.array(rows), fitted.names).after(steps).read(np.arange(fitted.p))

    together = prepared(whole.dataset, range(30, 40))
    assert np.array_equal(together[:, [3]], prepared(whole.dataset, [33]))
    deeper = prepared(with_data(case.X * 3, case.y, {})[0], range(30, 40))
    assert np.abs(deeper - together).max() < 0.05


def test_the_order_of_rows_and_columns_plays_no_part():
    case, rng = drawn(deeper=2, variables=100), np.random.default_rng(0)
    X, rows = pd.DataFrame(case.X).add_prefix("g"), rng.permutation(40)
    assert_same(selection(X, case.y), selection(X.iloc[rows, rng.permutation(100)], case.y[rows]))


def test_an_age_beside_the_counts_is_not_scaled():
    case = drawn(deeper=3)
    problem = problem_of(pd.DataFrame(case.X).add_prefix("g").assign(age=np.arange(40) // 2 + 30), case.y)
    age = np.array([problem.names.index("age")])
    assert np.array_equal(problem.read(age), problem.read_given(age))


def test_logarithms_cannot_be_scaled():
    assert "negative values" in refusal("not_counts", *noise(), scaling="ratios")


def test_min_prevalence_counts_zeros_and_gaps():
    X, y = noise()
    X.loc[9:, "g0"], X.loc[10:, "g1"], X.loc[9:, "g2"] = 0, 0, np.nan
    assert left_out(described(X, y, min_prevalence=0.25).run.variables) == {
        "below min_prevalence": ["g0", "g2"]
    }


def test_a_variable_with_hardly_any_counts_is_no_test():
    case = drawn()
    case.X[:, 0], case.X[:, 1] = np.arange(40) < 9, np.arange(40) < 10
    assert left_out(problem_of(case.X, case.y).usage()[1]) == {"under 10 counts in all": ["x0"]}
    assert problem_of(case.X, case.y, min_prevalence=0).p == 300


def test_other_kinds_of_job_scale_too():
    case = drawn(deeper=3, variables=60, markers=0)
    fields = {"seed": 0, "forest": {"trees": 20}, "threads": 1}
    stable = rfselect.stability(case.X, case.y, resamples=2, **fields)
    assert (stable.run.spec["scaling"], stable.summary["mean_selected"] < 2) == ("depth", True)
    tuned = rfselect.tune(case.X, case.y, replicates=2, grid={"mtry": [3]}, min_prevalence=0.1, **fields)
    assert (tuned.recommended["scaling"], tuned.recommended["min_prevalence"]) == ("depth", 0.1)
