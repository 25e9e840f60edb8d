"""The outcome, subjects and batches of new samples, against which a model is validated."""

from dataclasses import replace

import numpy as np

from rfselect.arrays import Flags, Ints
from rfselect.data.dataset import Dataset
from rfselect.errors import InputError, Notice, listing
from rfselect.panels.model import PanelModel
from rfselect.panels.specs import Prediction
from rfselect.panels.variables import fingerprints, has_column, read_levels, read_variables
from rfselect.problem.design import Design
from rfselect.problem.outcome import Outcome, read_outcome
from rfselect.spec import Analysis, Survival


def filled_prediction(dataset: Dataset, spec: Prediction, model: PanelModel) -> Prediction:
    """With those of the training data's columns that these data have too."""

    def present(*names: str | None) -> bool:
        return all(name and has_column(dataset, name) for name in names)

    own = model.outcome
    columns = [own] if isinstance(own, str) else [own.time, own.event]
    known = present(*columns) and not np.isnan(dataset.column(columns[0]).values).all()
    outcome = spec.outcome or (own if known else None)
    if outcome is None:
        if spec.groups or spec.strata:
            raise InputError(
                "groups and strata are for a validation, but the data hold no outcome.", "no_outcome"
            )
        return spec
    if isinstance(outcome, Survival) != (model.task == "survival"):
        form = 'the form {"time": ..., "event": ...}' if model.task == "survival" else "one column"
        raise InputError(f"outcome: a {model.task} model takes {form}.", "contradictory_options")
    filled = {
        "outcome": outcome,
        "groups": model.groups if spec.groups is None and present(model.groups) else spec.groups,
        "strata": model.strata
        if spec.strata is None and model.strata and present(*model.strata)
        else spec.strata,
    }
    return spec.model_copy(update=filled)


def new_outcome(dataset: Dataset, name: str | Survival, model: PanelModel, warnings: list[Notice]) -> Outcome:
    """Of every sample, with NaN where it is unknown."""
    if model.classes and isinstance(name, str):
        dataset.column(name, "outcome")
        codes, new = read_levels(dataset, name, model.classes)
        if new:
            detail = (
                f"The model knows the classes {listing(model.classes)}, so samples of "
                f"{listing(new)} are left out of the validation."
            )
            warnings.append(Notice(code="unknown_class", detail=detail))
        return Outcome(model.task, codes, np.zeros(len(codes), bool), model.classes)
    analysis = Analysis(outcome=name, task=model.task)
    outcome, unusable = read_outcome(dataset, analysis, np.arange(dataset.n_samples), warnings)
    return replace(outcome, y=np.where(unusable["no outcome"], np.nan, outcome.y))


def trained_on(dataset: Dataset, model: PanelModel, warnings: list[Notice]) -> Flags:
    """Per sample, whether the model has seen it. Such samples would flatter a validation."""
    seen = np.isin(fingerprints(read_variables(dataset, model.variables, [])), model.fingerprints)
    seen |= dataset.sha256 == model.trained_on
    if seen.any():
        named = listing([dataset.sample_labels[row] for row in np.flatnonzero(seen).tolist()])
        detail = f"The model was trained on {named}, so the validation leaves them out."
        warnings.append(Notice(code="training_data", detail=detail))
    return seen


def new_design(dataset: Dataset, spec: Prediction, rows: Ints) -> Design:
    """A sample whose subject is missing is its own, and those whose batch is missing make one more."""
    subjects, strata = np.arange(len(rows)), np.zeros(len(rows), np.int64)
    if spec.groups:
        codes = dataset.label_column(spec.groups, "groups").as_levels()[0][rows]
        subjects = np.unique(np.where(codes < 0, -1 - subjects, codes), return_inverse=True)[1]
    for name in [spec.strata] if isinstance(spec.strata, str) else spec.strata or []:
        codes = dataset.label_column(name, "strata").as_levels()[0][rows]
        strata = np.unique(strata * (codes.max(initial=0) + 2) + codes, return_inverse=True)[1]
    return Design(subjects, subjects, strata, strata, False, np.empty((0, len(rows))))
