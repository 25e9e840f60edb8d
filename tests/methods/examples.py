import numpy as np
import pandas as pd


def planted(samples=60, variables=200, markers=3, shift=2.0, seed=0):
    """A frame of normal noise whose first columns are higher in the cases, and the classes."""
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(samples) % 2, "case", "control")
    X = rng.normal(size=(samples, variables))
    X[y == "case", :markers] += shift
    return pd.DataFrame(X, columns=[f"g{number}" for number in range(variables)]), y


def by_name(result):
    return result.variables.set_index("name").sort_index()


def assert_same(first, second):
    assert first.selected == second.selected
    assert first.summary == second.summary
    pd.testing.assert_frame_equal(by_name(first), by_name(second), check_exact=True)


def codes(result):
    return {warning.code for warning in result.warnings}
