import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.scoring import quietly
from rfselect.arguments import with_data
from rfselect.errors import InputError
from rfselect.problem.problem import make_problem
from rfselect.spec import Analysis


def selection(X, y=None, **fields):
    return quietly(X, y, **{"seed": 0, "forest": {"trees": 50}} | fields)


def described(X, y=None, **fields):
    """The quickest result that has effects and a report."""
    return selection(X, y, **{"method": "ranking", "forest": {"trees": 5}} | fields)


def problem_of(X, y=None, **fields):
    dataset, fields = with_data(X, y, fields)
    return make_problem(dataset, Analysis(**fields))


def refusal(code, X, y=None, **fields):
    with pytest.raises(InputError) as caught:
        problem_of(X, y, **fields)
    assert caught.value.code == code, caught.value.detail
    return caught.value.detail


def noise(samples=40, variables=12, seed=0):
    X = np.random.default_rng(seed).normal(size=(samples, variables))
    return pd.DataFrame(X).add_prefix("g"), np.where(np.arange(samples) < samples // 2, "case", "control")


def left_out(usage):
    return {group.reason: group.names for group in usage.left_out}
