"""Studies, tuning and stability from Python."""

from typing import Any

import numpy as np

from rfselect.data.frames import as_inputs
from rfselect.library import Progress, run_job, with_data
from rfselect.report.interactive import InteractiveResult
from rfselect.studies.designs import Simulation, study_1
from rfselect.studies.specs import Stability, Study, Tuning


def simulate(seed: int = 1, *, k: int = 10, samples: int = 100, variables: int = 5000) -> Simulation:
    """Example data: one replicate of study 1, as `dataset`, `outcome` and `true_variables`."""
    return study_1(np.random.default_rng(seed), k, samples, variables)


def study(
    design: Any = "study_1",
    base: Any = None,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **fields: Any,
) -> InteractiveResult:
    """Score methods and forest settings on simulated data. The result's `scores` has a row for each.

    Args:
        design: A design's name, or a dict with `name` and its options.
        base: For study_2, the matrix to plant effects in: an array, a data frame or a `Dataset`.
        **fields: The other fields of `Study`, such as `methods`, `grid`, `replicates` and `seed`.
    """
    dataset = None if base is None else as_inputs(base).dataset
    return run_job(Study, dataset, fields | {"design": design}, threads, progress)


def tune(
    X: Any, y: Any = None, *, threads: int | None = None, progress: Progress | None = None, **fields: Any
) -> InteractiveResult:
    """Find the forest settings that suit these data. Takes what `select` does, and the fields of `Tuning`.

    Pass the result's `recommended` on: `select(X, y, **result.recommended)`.
    """
    return run_job(Tuning, *with_data(X, y, fields | {"kind": "tuning"}), threads, progress)


def stability(
    X: Any, y: Any = None, *, threads: int | None = None, progress: Progress | None = None, **fields: Any
) -> InteractiveResult:
    """Select, and repeat that on subsamples. Takes what `select` does, and the fields of `Stability`.

    The result adds `jaccard`, `holdout_error`, and each variable's `frequency`.
    """
    return run_job(Stability, *with_data(X, y, fields | {"kind": "stability"}), threads, progress)
