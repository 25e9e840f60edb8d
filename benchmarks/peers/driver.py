"""Times one Python contender in this process: `python -m benchmarks.peers.driver FOLDER`.

The folder holds a workload and request.json, and gets answer.json. driver.R does the same for R.
"""

import json
import math
import re
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers.job import Job, Workload

Fit = Callable[[Job, int], dict[str, Any]]
"""Gives what it found with a seed. A peer's data are put in its own layout before the clock starts."""


def rfselect(data: Workload) -> Fit:
    from rfselect import select

    X, y = np.ascontiguousarray(data.X), data.y if data.event is None else (data.y, data.event)
    task, categorical = data.task, [f"x{column}" for column in data.categorical]
    age, sex = np.random.default_rng(1).normal(size=(2, len(X)))
    covariates = {"age": age + data.y / 2, "sex": sex > 0}

    def fit(job: Job, seed: int) -> dict[str, Any]:
        result = select(
            X,
            y,
            task=task,
            categorical=categorical,
            method={"name": job.method, **_given(job, "permutations", "refit_trees")},
            importance=job.importance and {"name": job.importance, "threshold": job.threshold},
            forest=_given(job, "kind", "trees", "mtry", "mtry_prop", "sample_fraction"),
            oob_error=job.oob_error,
            covariates=covariates if job.covariates else None,
            threads=job.threads,
            seed=seed,
        )
        error = result.summary.get("biased_oob_error", result.summary.get("oob_error"))
        found = {"importance": result.table["importance"], "error": error, "selected": len(result.selected)}
        return found | {"rounds": result.summary.get("rounds")}

    return fit


def _given(job: Job, *names: str) -> dict[str, Any]:
    return {name: getattr(job, name) for name in names if getattr(job, name) is not None}


def scikit_learn(data: Workload) -> Fit:
    from sklearn import ensemble

    return _estimator(ensemble, data)


def intelex(data: Workload) -> Fit:
    from sklearnex import ensemble

    return _estimator(ensemble, data)


def _estimator(ensemble: Any, data: Workload) -> Fit:
    X, y, regression = np.asfortranarray(data.X, np.float32), data.y, data.task == "regression"

    def fit(job: Job, seed: int) -> dict[str, Any]:
        forest = (ensemble.RandomForestRegressor if regression else ensemble.RandomForestClassifier)(
            job.trees,
            max_features=job.mtry or math.isqrt(X.shape[1]),
            min_samples_split=6 if regression else 2,
            n_jobs=job.threads,
            random_state=seed,
        )
        return {"importance": forest.fit(X, y).feature_importances_}

    return fit


def pyfru(data: Workload) -> Fit:
    from pyfru import RandomForestClassifier, RandomForestRegressor

    X, y = _arrow(data)
    kind = RandomForestRegressor if data.task == "regression" else RandomForestClassifier

    def fit(job: Job, seed: int) -> dict[str, Any]:
        tries = job.mtry or math.isqrt(X.num_columns)
        forest = kind(
            job.trees, tries, save_forest=False, calculate_importance=True, seed=seed, threads=job.threads
        )
        forest.fit(X, y)
        return {"importance": forest.importance()}

    return fit


def boruta_fru(data: Workload) -> Fit:
    from boruta_fru import Boruta

    X, y = _arrow(data)

    def fit(job: Job, seed: int) -> dict[str, Any]:
        Boruta(trees=job.trees, tries=job.mtry, impute=False, seed=seed, threads=job.threads).fit(X, y)
        return {}

    return fit


def _arrow(data: Workload) -> tuple[Any, Any]:
    import pyarrow as pa

    def column(values: Any, is_category: bool) -> Any:
        return pa.array(values.astype(str)).dictionary_encode() if is_category else pa.array(values)

    categorical = set(data.categorical)
    X = pa.table({f"x{at}": column(values, at in categorical) for at, values in enumerate(data.X.T)})
    return X, pa.chunked_array([column(data.y, data.task == "classification")])


def bankai_boruta(data: Workload) -> Fit:
    from bankai_boruta import BankaiBoruta
    from bankai_random_forest import BankaiRandomForestClassifier

    X, y = np.ascontiguousarray(data.X, np.float32), data.y.astype(int)

    def fit(job: Job, seed: int) -> dict[str, Any]:
        forest = BankaiRandomForestClassifier(job.trees, n_jobs=job.threads)
        selector = BankaiBoruta(forest, n_estimators=None, alpha=0.01, two_step=False, random_state=seed)
        return {"selected": int(selector.fit(X, y).n_features_)}

    return fit


def mdfs(data: Workload) -> Fit:
    from mdfs import run

    X, y = np.asfortranarray(data.X), data.y.astype(np.intc)

    def fit(job: Job, seed: int) -> dict[str, Any]:
        return {"selected": len(run(X, y, dimensions=2, seed=seed)["relevant_variables"])}

    return fit


_PROGRAMS = {
    "rfselect": rfselect,
    "scikit-learn": scikit_learn,
    "scikit-learn-intelex": intelex,
    "pyfru": pyfru,
    "boruta-fru": boruta_fru,
    "bankai-boruta": bankai_boruta,
    "mdfs": mdfs,
}


def _warmed_up(program: str, data: Workload, job: Job) -> tuple[Fit, bool]:
    """A few trees load what a first call loads. Also says whether kernels were compiled."""
    prepare, few_trees = _PROGRAMS[program], replace(job, trees=4, refit_trees=job.refit_trees and 4)
    if prepare is not rfselect:
        prepare(Workload(data.X[:, :4], data.y, data.task))(replace(few_trees, mtry=None), 0)
        return prepare(data), False
    from numba.core.event import install_recorder

    fit = prepare(data)
    with install_recorder("numba:compile") as compilations:
        fit(few_trees, 0)  # On all of the data, which decide the kernels.
    return fit, bool(compilations.buffer)


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main(folder: Path) -> None:
    request = json.loads((folder / "request.json").read_text())
    job = Job(**request["job"])
    fit, compiled = _warmed_up(request["program"], Workload.load(folder), job)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak of loading the data.
    runs: list[dict[str, Any]] = []
    for seed in range(1, request["most_runs"] + 1):
        start = time.perf_counter()
        found = fit(job, seed)
        timed = {"seconds": time.perf_counter() - start, "rounds": found.get("rounds")}
        runs.append(timed | (found if request["findings"] else {}))
        if seed >= request["least_runs"] and sum(run["seconds"] for run in runs) >= request["seconds"]:
            break
    answer = {"runs": runs, "peak_megabytes": _peak_megabytes(), "compiled": compiled}
    (folder / "answer.json").write_text(json.dumps(answer, default=np.ndarray.tolist))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
