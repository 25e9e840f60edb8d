"""Running a job in this process, for Python and the command line."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, invalid_spec
from rfselect.jobs import plan_job
from rfselect.machine import available_threads
from rfselect.parts import Control, run_plan
from rfselect.result import Result
from rfselect.spec import JobSpec

Progress = Callable[[float], None]


def run_job(
    kind: type[JobSpec],
    dataset: Dataset | None,
    fields: dict[str, Any],
    threads: int | None,
    progress: Progress | None,
    model: bytes | None = None,
) -> Result:
    control = new_control(threads, progress)
    try:
        spec = kind.model_validate(fields)
    except ValidationError as error:
        raise invalid_spec(error) from None
    request = to_jsonable_python(fields, fallback=_as_plain)
    dataset = dataset and dataset.held()
    with ThreadPoolExecutor(1) as beside:
        if dataset is not None and control.threads > 1:
            # The hash cannot be split between threads, but it can be made while they work.
            beside.submit(getattr, dataset, "sha256")
        result = run_plan(plan_job(dataset, spec, model), control)
    result.run.request = request
    return result


def new_control(threads: int | None, progress: Progress | None) -> Control:
    if threads is not None and (not isinstance(threads, int | np.integer) or threads < 1):
        raise InputError(f"threads must be a whole number from 1, not {threads!r}.", "invalid_spec")
    if progress is not None and not callable(progress):
        raise InputError("progress must be a function that takes the share done.", "invalid_spec")
    return Control(int(threads or available_threads()), progress or Control().on_progress)


def _as_plain(value: Any) -> Any:
    """What the schema takes but JSON lacks: NumPy's numbers and arrays, and other mappings and sequences."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if hasattr(value, "keys") else list(value)
