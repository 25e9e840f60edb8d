from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfselect.studies.scoring import Scorer, jaccard


def plain_jaccard(lists):
    indices = [len(a & b) / len(a | b) for a, b in combinations(lists, 2) if a | b]
    return np.mean(indices) if indices else None


@given(st.lists(st.sets(st.integers(0, 8)), min_size=2, max_size=7))
def test_jaccard_and_its_jackknife_match_plain_sets(lists):
    mean, error = jaccard([np.array(list(each), np.int32) for each in lists])
    assert mean == pytest.approx(plain_jaccard(lists))
    left_out = [plain_jaccard(lists[:at] + lists[at + 1 :]) for at in range(len(lists))]
    expected = None if None in left_out else np.sqrt((len(lists) - 1) * np.var(left_out))
    assert error == pytest.approx(expected, abs=1e-7)


def test_fdr_and_sensitivity_overall_and_by_effect():
    effects = np.array([1, 1, 2, 0, 0, 0, 2, 2.0])
    scorer = Scorer(effects)
    found = dict(zip(scorer.names, scorer.against_truth(np.array([0, 1, 2, 3]), effects), strict=True))
    assert found == {
        "selected": 4,
        "fdr": 0.25,
        "sensitivity": 0.6,
        "sensitivity_1": 1,
        "sensitivity_2": 1 / 3,
    }
    assert scorer.against_truth(np.zeros(0, int), effects) == [0, 0, 0, 0, 0]
