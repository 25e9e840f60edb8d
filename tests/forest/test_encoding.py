import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rfselect
from rfselect.forest.runtime.records import HAS_MISSING
from tests.forest.grown import grow

WHOLE = [0, 1, 2, 7, 254, np.nan]
ANY = [*WHOLE, -0.0, -1, 0.5, 255, 256, 1 + 2**-52, -1e300, 5e-324, -5e-324, 2.0**32, 1 + 2**-50, 1 + 2**-49]
COLUMN = st.one_of(*(st.lists(st.sampled_from(values), min_size=9, max_size=9) for values in (WHOLE, ANY)))


@given(st.lists(COLUMN, max_size=4))
def test_ranks_values_and_medians_are_right_for_any_ties(columns):
    X, y = np.array([np.arange(9.0), *columns]).T, np.arange(9) % 2
    grown = grow(X, y, 2)
    encoded = grown.engine.columns
    for x, ranks, values, traits in zip(grown.X, encoded.ranks, encoded.values, encoded.traits, strict=True):
        known = ~np.isnan(x)
        assert ranks.tolist() == np.nan_to_num(stats.rankdata(x, "dense", nan_policy="omit")).tolist()
        assert (values[ranks[known]] == x[known]).all()
        assert bool(traits & HAS_MISSING) != known.all()
    table = rfselect.select(X, y, method="ranking", forest={"trees": 1}).variables.dropna(subset="rank")
    for column, median in table.median_1.items():
        own = X[(y == 1) & ~np.isnan(X[:, column]), column]
        assert median == pytest.approx(np.median(own) if len(own) else np.nan, nan_ok=True)


def test_values_that_overflow_when_subjects_are_taken_out_rank_lowest():
    X = np.random.default_rng(0).normal(size=(40, 1))
    X[[3, 8, 20]] = -np.finfo(float).max
    for seed in range(10):
        with np.errstate(over="ignore"):
            grown = grow(X, np.arange(40) % 2, 2, groups=np.arange(40) // 4, seed=seed)
        ranks = np.unique(grown.engine.columns.ranks)
        assert ranks.tolist() == list(range(1, len(ranks) + 1))
