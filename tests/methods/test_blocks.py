"""The default method on data too large to rank at once, with that size made small."""

import numpy as np
import pytest

import rfselect
from rfselect.forest import blocks, engine
from rfselect.report.kinds import report_of


@pytest.fixture
def in_blocks(monkeypatch):
    """Returns the number of predictors in each set that is ranked from then on."""

    def begin():
        monkeypatch.setattr(blocks, "MOST_CELLS_WHOLE", 0)
        monkeypatch.setattr(blocks, "_CELLS_PER_BLOCK", 10_000)
        ranked, encode = [], engine.encode
        monkeypatch.setattr(engine, "encode", lambda own, *more: ranked.append(own.p) or encode(own, *more))
        return ranked

    return begin


def genotypes(seed):
    rng = np.random.default_rng(seed)
    X = rng.binomial(2, rng.uniform(0.05, 0.5, 400), (100, 400)).astype(np.int8)
    y = np.arange(100) % 2
    X[:, 7] = rng.binomial(2, 0.1 + 0.7 * y)
    X[:, 300] = np.where(rng.random(100) < 0.9, X[:, 7], 1)
    return X, y


def test_blocks_find_and_describe_what_the_whole_does(in_blocks):
    whole = rfselect.select(*genotypes(0), seed=1, threads=1)
    ranked = in_blocks()
    blocked = rfselect.select(*genotypes(0), seed=1, threads=1)
    assert (blocked.summary["variable_blocks"], ranked[:4], max(ranked)) == (4, [100] * 4, 100)
    assert set(blocked.selected) == set(whole.selected) >= {"x7", "x300"}
    for column in ("effect", "cluster"):
        np.testing.assert_array_equal(blocked.table[column], whole.table[column])
    assert set(np.argsort(blocked.table["mean_impurity"])[-2:]) == {7, 300}
    assert "4 random blocks" in " ".join(report_of(blocked).sentences())


def test_blocks_of_noise_in_batches_select_nothing(in_blocks):
    in_blocks()
    X, y = genotypes(0)
    result = rfselect.select(X[:, 8:300], y, strata=np.arange(100) // 50, seed=1, threads=1)
    assert (result.summary["variable_blocks"], result.selected) == (2, [])


def test_the_forests_look_stays_calibrated_beside_blocks_with_a_marker(in_blocks, monkeypatch):
    from rfselect.looks import shadows

    in_blocks()
    seen, look = [], shadows.look_at_forests
    monkeypatch.setattr(shadows, "look_at_forests", lambda *given: seen.append(look(*given)) or seen[-1])
    for seed in range(8):
        rfselect.select(*genotypes(seed), seed=seed, threads=1)
    least = np.sort([forests.p_value for forests in seen], axis=1)
    assert (least[:, 0] < 1e-3).all()
    for level in (0.01, 0.05):
        assert (least[:, 2:] <= level).mean() <= level
