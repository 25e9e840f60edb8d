"""The table of predictions, and the model's file, as a result keeps them."""

import json

import numpy as np
from numpy.typing import NDArray

from rfselect.arrays import Arrays, Floats
from rfselect.problem.outcome import Outcome
from rfselect.result import Result


def predicted_columns(predicted: Floats, classes: list[str]) -> Arrays:
    if not classes:
        return {"prediction": predicted[:, 0]}
    shares = {f"probability_{label}": predicted[:, at] for at, label in enumerate(classes)}
    return {"prediction": np.array(classes, object)[predicted.argmax(axis=1)], **shares}


def observed_columns(outcome: Outcome) -> Arrays:
    """NaN in the outcome is unknown."""
    if outcome.classes:
        labels = np.array([*outcome.classes, None], object)
        return {"observed": labels[np.nan_to_num(outcome.y, nan=-1).astype(np.int64)]}
    if outcome.task == "regression":
        return {"observed": outcome.y}
    return {"time": outcome.y, "event": outcome.event}


def as_figure(content: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(content, np.uint8)


def stored_predictions(table: Arrays) -> Arrays:
    columns = {name: [values.dtype.kind == "O", values.tolist()] for name, values in table.items()}
    return {"predictions": as_figure(json.dumps(columns).encode())}


def predictions_of(result: Result) -> Arrays:
    columns = json.loads(result.figures["predictions"].tobytes())
    return {
        name: np.array(values, object if is_text else None) for name, (is_text, values) in columns.items()
    }
