"""A tree that would take minutes stops when its job is cancelled. benchmarks/estimates.py times this."""

import pytest

from benchmarks.estimates import SLOW_TREES, planned, ranking
from rfselect.errors import Cancelled
from rfselect.parts import Control


@pytest.mark.parametrize("threads", [1, 2])
def test_cancelling_stops_inside_a_tree(threads):
    plan = planned(20_000, 3, 1000, levels=9000, oob_error=False, **ranking("impurity", trees=2))
    engine, calls = plan.engine(Control()), []

    def on_progress(fraction):
        calls.append(fraction)
        if len(calls) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        engine.sums(plan.main_forest, range(2), Control(threads, on_progress))
    assert calls == [0, 0, 0]


def test_the_estimate_knows_that_a_category_is_searched_once_for_each_class():
    *shape, fields = SLOW_TREES["1,000 classes, 3,000 levels"]
    with_category, without = (planned(*shape, **fields | {"levels": levels}) for levels in (3000, 0))
    assert with_category.estimate.seconds > 100 * without.estimate.seconds
