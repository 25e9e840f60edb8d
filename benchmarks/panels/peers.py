"""Panels of ten variables on public data, beside the lasso, mRMR and recursive elimination."""

import io
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFE, f_classif, f_regression
from sklearn.impute import SimpleImputer

import rfselect
from benchmarks.panels.records import Records
from rfselect.arrays import Floats, Ints
from rfselect.jobs import plan_job
from rfselect.panels.building import PanelPlan
from rfselect.panels.metrics import measure
from rfselect.panels.specs import Panel
from rfselect.parts import Control, run_plan

SIZE, FOLDS, REPEATS, SEED = 10, 5, 5, 1
ZELLER = "crc_zeller_msb_mocat_specI.tsv"
DATA = {
    "veer1": {"outcome": "class"},
    "khan_srbct": {"outcome": "class"},
    "riboflavin": {"outcome": "y"},
    "nki70": {"outcome": {"time": "time", "event": "event"}},
    "madelon": {"outcome": "class"},
    "zeller": {"outcome": "diagnosis", "classes": ["0", "5"]},
    "covid_proteomics": {"outcome": "class"},
    "ssi_proteomics": {"outcome": "class"},
}
PEERS = ("lasso", "mrmr", "elimination")


@cache
def plan_for(name: str) -> PanelPlan:
    folder = Path(os.environ["RFSELECT_TEST_DATA"])
    if name == "zeller":
        saved = folder / "as-saved"
        dataset = rfselect.read_dataset(
            saved / f"feat_{ZELLER}", samples=saved / f"num_metadata_{ZELLER}"
        ).dataset
    else:
        dataset = rfselect.read_dataset(folder / f"{name}.csv.gz").dataset
    return plan_job(
        dataset, Panel(**{"size": SIZE, "folds": FOLDS, "cv_repeats": REPEATS, "seed": SEED} | DATA[name])
    )


def matrix(name: str) -> Floats:
    """As a lab would prepare it for the peers: categories as indicators, and abundances logged."""
    problem = plan_for(name).source.problem
    values, categorical = (
        problem.read_given(np.arange(problem.p)),
        problem.predictors.categorical[problem.columns],
    )
    if name == "zeller":
        return np.log10(values / values.sum(axis=0) + 1e-6).T
    indicators = [own == level for own in values[categorical] for level in np.unique(own)[1:]]
    return np.vstack([values[~categorical], *indicators]).T


def scored(name: str, repeat: int, predicted: Floats) -> float:
    plan = plan_for(name)
    design = plan.source.design
    return measure(plan.source.outcome, predicted, design.subjects, design.strata, plan.folds[repeat]).value


def in_r(task: str, **tables: Floats | Ints) -> Floats:
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            np.savetxt(Path(folder) / name, table, delimiter=",", fmt="%.9g")
        command = ["Rscript", Path(__file__).with_suffix(".R"), task, folder]
        return np.loadtxt(
            io.BytesIO(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout), ndmin=2
        )


def lasso(name: str, repeat: int) -> float:
    plan = plan_for(name)
    outcome = plan.source.outcome
    family = {"regression": "gaussian", "survival": "cox"}.get(outcome.task, "multinomial")
    family = "binomial" if len(outcome.classes) == 2 else family
    y = np.c_[outcome.y, outcome.event] if family == "cox" else outcome.y
    predicted = in_r(family, x=matrix(name), y=y, folds=plan.folds[[repeat]])
    return scored(name, repeat, np.c_[1 - predicted, predicted] if family == "binomial" else predicted)


def forest(has_classes: bool, trees: int) -> RandomForestClassifier | RandomForestRegressor:
    return (RandomForestClassifier if has_classes else RandomForestRegressor)(
        trees, max_features="sqrt", random_state=SEED
    )


def mrmr(X: Floats, y: Floats, has_classes: bool) -> Ints:
    """The F statistic over the mean absolute correlation with those chosen (Ding and Peng 2005)."""
    relevance = np.nan_to_num((f_classif if has_classes else f_regression)(X, y)[0])
    scaled = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-12)
    chosen, redundancy = [int(relevance.argmax())], np.zeros(X.shape[1])
    while len(chosen) < SIZE:
        redundancy += np.maximum(np.abs(scaled[:, chosen[-1]] @ scaled) / len(X), 1e-3)
        relevance[chosen] = -1
        chosen.append(int((relevance / redundancy).argmax()))
    return np.array(chosen)


def elimination(X: Floats, y: Floats, has_classes: bool) -> Ints:
    """Down to 50 in steps of a fifth, and then five at a time."""
    kept = (
        RFE(forest(has_classes, 100), n_features_to_select=50, step=0.2).fit(X, y).get_support(indices=True)
    )
    return kept[RFE(forest(has_classes, 100), n_features_to_select=SIZE, step=5).fit(X[:, kept], y).support_]


def with_forest(name: str, peer: str, repeat: int) -> float:
    plan, X = plan_for(name), matrix(name)
    y, classes = plan.source.outcome.y, len(plan.source.outcome.classes)
    predicted = np.empty((len(y), max(1, classes)))
    for fold in range(FOLDS):
        seen = plan.folds[repeat] != fold
        filled = SimpleImputer().fit(X[seen]).transform(X)
        filled = filled[:, filled[seen].std(axis=0) > 0]
        chosen = {"mrmr": mrmr, "elimination": elimination}[peer](filled[seen], y[seen], classes > 0)
        model, new = forest(classes > 0, 500).fit(filled[seen][:, chosen], y[seen]), filled[~seen][:, chosen]
        predicted[~seen] = model.predict_proba(new) if classes else model.predict(new)[:, None]
    return scored(name, repeat, predicted)


def ours(name: str) -> list[float | str]:
    document = run_plan(plan_for(name), Control()).document
    return [document.performance["value"], document.performance["metric"], document.summary["model"]]


def of_peer(records: Records, name: str, peer: str) -> float:
    if peer != "lasso" and name == "nki70":
        return np.nan
    run = (lasso, name) if peer == "lasso" else (with_forest, name, peer)
    repeats = range(REPEATS)
    return float(np.mean([records.get(f"{peer} {name} {repeat}", *run, repeat) for repeat in repeats]))


def check(records: Records) -> bool:
    theirs = np.array([[of_peer(records, name, peer) for peer in PEERS] for name in DATA])
    values, metrics, models = zip(
        *(records.get(f"ours {name} in {REPEATS}", ours, name) for name in DATA), strict=True
    )
    own = np.array(values)
    print(f"| Data | Metric | rfselect | Its model | {' | '.join(PEERS)} |\n{'|---' * 7}|")
    for name, metric, value, model, row in zip(DATA, metrics, own, models, theirs, strict=True):
        cells = " | ".join("" if np.isnan(each) else f"{each:.3f}" for each in row)
        print(f"| {name} | {metric} | {value:.3f} | {model} | {cells} |")
    leads, near = (
        np.nanmean(own[:, None] - theirs, axis=0),
        int((own >= np.nanmax(theirs, axis=1) - 0.03).sum()),
    )
    print(f"Mean lead over each peer: {leads.round(3)}. Within 0.03 of the best on {near} of {len(DATA)}.")
    return bool((leads > 0).all() and near >= 6)
