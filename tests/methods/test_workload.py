import numpy as np

from rfselect.arguments import with_data
from rfselect.jobs import plan_job
from rfselect.parts import PART_SECONDS
from rfselect.spec import Analysis


def part_seconds(trees):
    X, y = np.random.default_rng(0).normal(size=(100, 5000)), np.arange(100) % 2
    fields = {"method": {"name": "altmann", "permutations": 100}, "forest": {"trees": trees}, "seed": 0}
    dataset, fields = with_data(X, y, fields)
    parts = plan_job(dataset, Analysis(**fields)).workload.parts
    return [sum(piece.seconds for piece in part) for part in parts]


def test_a_quick_job_is_one_part():
    assert len(part_seconds(500)) == 1


def test_a_long_job_starts_with_full_parts_and_ends_with_short_ones():
    seconds = part_seconds(20_000)
    assert PART_SECONDS * 0.8 < seconds[0] <= max(seconds) <= PART_SECONDS
    assert max(seconds[-3:]) <= PART_SECONDS / 3
