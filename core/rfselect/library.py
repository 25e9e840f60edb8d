"""The functions that Python users call."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic_core import to_jsonable_python

from rfselect.arguments import with_data
from rfselect.data.dataset import Dataset
from rfselect.data.frames import as_inputs
from rfselect.errors import warn
from rfselect.panels.interactive import PanelResult, PredictionResult
from rfselect.panels.model import PanelModel
from rfselect.panels.specs import Panel, Prediction
from rfselect.report.interactive import InteractiveResult
from rfselect.running import Progress, run_job
from rfselect.spec import Analysis, JobSpec, ScalingName, Task
from rfselect.studies.designs import Simulation, study_1
from rfselect.studies.specs import Stability, Study, Tuning

Labels = Iterable[str | float]
Options = Mapping[str, Any]


def select(
    X: Any,
    y: Any = None,
    *,
    outcome: str | Options | None = None,
    task: Task | None = None,
    method: str | Options | None = None,
    importance: str | Options | None = None,
    forest: Options | None = None,
    classes: Labels | None = None,
    exclude_samples: Labels | None = None,
    exclude: Labels | None = None,
    include: Labels | None = None,
    categorical: Labels | None = None,
    ordered: Mapping[str, Labels] | None = None,
    where: Mapping[str, Labels] | None = None,
    strata: str | ArrayLike | Literal[False] | None = None,
    groups: str | ArrayLike | Literal[False] | None = None,
    covariates: Any = None,
    hidden_factors: int | Literal["auto"] | None = None,
    scaling: ScalingName | None = None,
    min_prevalence: float | None = None,
    oob_error: bool | None = None,
    seed: int | None = None,
    kind: Literal["selection"] | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> InteractiveResult:
    """Find the variables that are related to the outcome.

    An option that is None takes its default. The result's `run.spec` has them all filled in.

    Args:
        X: Samples by variables: a data frame, a `Dataset`, or an array, dense or sparse, whose columns are
            then named x0, x1 and so on.
        y: The outcome of each sample. A series is matched to a frame by its index. For survival, a pair
            `(time, event)`, a table with those two columns, or scikit-survival's structured array.
        outcome: In place of `y`, a column of `X`. For survival, `{"time": ..., "event": ...}`, with
            `"event_value"` unless events are coded 0/1 or false/true.
        task: "classification", "regression" or "survival", where the outcome leaves a doubt.
        method: A name, or a dict with `name` and the method's options, such as `alpha`. By default
            "calibrated", at a false discovery rate of 0.05.
        importance: A name, or a dict with `name` and `threshold`. By default the method's own.
        forest: How each forest is grown, such as `{"trees": 5000, "mtry_prop": 0.1}`.
        classes: Analyse only these outcome levels. The first is the reference.
        exclude_samples: Samples to leave out: labels of a frame's index, or a `Dataset`'s sample ids.
            An array has no labels, so its rows are numbered from 1.
        exclude: Predictors to leave out.
        include: A `Dataset`'s annotations to add as predictors. This does not adjust for them.
        categorical: Columns of numbers to treat as unordered categories.
        ordered: For ordered categories, each column's levels in order.
        where: Analyse only the samples with these values in these columns, as in `{"tissue": ["liver"]}`.
        strata: The batch of each sample, a frame of several such columns, or their names. By default a
            column that plainly names batches and follows the outcome. False says that there are none.
        groups: The subject of each sample, where subjects have several, or the name of that column. By
            default a column that plainly names subjects and repeats. False says that there are none.
        covariates: What to adjust for: a frame, a series, an array, or the names of columns. Samples that
            lack one are left out.
        hidden_factors: How many unmeasured factors to estimate and adjust for, or "auto". By default 0.
        scaling: "depth" for counts, "ratios" for other amounts such as intensities or TPM, or "none". By
            default "auto", which recognises counts and counts per million.
        min_prevalence: Leave out variables that are zero or missing in over 1 minus this share of samples.
        oob_error: Whether to report out-of-bag error. Off by default where it needs a second forest.
        seed: From 0 to 2**53 - 1. By default drawn, and returned in `run.spec`.
        kind: Always "selection". It lets `select(X, y, **result.run.spec)` repeat a run.
        threads: By default all cores. The result does not depend on it.
        progress: Called with the share done. It may raise `Cancelled`.

    Returns:
        The `selected` names, the `variables` table, the record of the `run`, plots and a report.

    Raises:
        InputError: If the data or the options cannot be analysed.

    Warns:
        RfselectWarning: For each of the result's `warnings`, and where a series had to be reordered.
    """
    return _analyse(Analysis, **locals())


def tune(
    X: Any, y: Any = None, *, threads: int | None = None, progress: Progress | None = None, **fields: Any
) -> InteractiveResult:
    """Find the forest settings that suit these data. Takes what `select` does, and the fields of `Tuning`.

    Pass the result's `recommended` on: `select(X, y, **result.recommended)`.
    """
    return _analyse(Tuning, X, y, threads, progress, **fields | {"kind": "tuning"})


def stability(
    X: Any, y: Any = None, *, threads: int | None = None, progress: Progress | None = None, **fields: Any
) -> InteractiveResult:
    """Select, and repeat that on subsamples. Takes what `select` does, and the fields of `Stability`.

    The result adds `jaccard`, `holdout_error`, and each variable's `frequency`.
    """
    return _analyse(Stability, X, y, threads, progress, **fields | {"kind": "stability"})


def panel(
    X: Any, y: Any = None, *, threads: int | None = None, progress: Progress | None = None, **fields: Any
) -> PanelResult:
    """Choose a few variables that predict the outcome, and measure how well by nested cross-validation.

    Takes the data and design as `select` does, and the fields of `Panel`, such as `size` and `model`.
    The result adds `performance`, `by_size`, `baselines`, `members`, `predictions` and the `model`.
    """
    result = _analyse(Panel, X, y, threads, progress, **fields | {"kind": "panel"})
    return PanelResult(result.document, result.table, result.figures)


def validate(
    model: PanelModel, X: Any, y: Any = None, *, threads: int | None = None, **fields: Any
) -> PredictionResult:
    """Measure a panel's model on new samples. The result has `performance`, `predictions` and a report.

    The outcome is `y`, or else the column that the model was trained on. `outcome`, `groups` and `strata` are
    as in `select`.
    """
    own = {} if y is not None or "outcome" in fields else {"outcome": to_jsonable_python(model.outcome)}
    dataset, given = with_data(X, y, fields | own)
    given = {name: value for name, value in given.items() if name in {*fields, "outcome"}}
    result = run_job(Prediction, dataset, given, threads, None, model.to_bytes())
    warn(result.warnings)
    return PredictionResult(result.document, result.table, result.figures)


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
    return run_and_warn(Study, dataset, fields | {"kind": "study", "design": design}, threads, progress)


def simulate(seed: int = 1, *, k: int = 10, samples: int = 100, variables: int = 5000) -> Simulation:
    """Example data: one replicate of study 1, as `dataset`, `outcome` and `true_variables`."""
    return study_1(np.random.default_rng(seed), k, samples, variables)


def _analyse(
    schema: type[JobSpec], /, X: Any, y: Any, threads: int | None, progress: Progress | None, **fields: Any
) -> InteractiveResult:
    return run_and_warn(schema, *with_data(X, y, fields), threads, progress)


def run_and_warn(
    schema: type[JobSpec],
    dataset: Dataset | None,
    fields: dict[str, Any],
    threads: int | None,
    progress: Progress | None = None,
) -> InteractiveResult:
    result = run_job(schema, dataset, fields, threads, progress)
    warn(result.warnings)
    return InteractiveResult(result.document, result.table, result.figures)
