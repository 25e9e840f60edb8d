"""What a contender is asked to do. The peers' Python imports this, so it needs NumPy alone."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Job:
    """Node sizes are rfselect's defaults, which are ranger's and party's. The drivers match them."""

    trees: int | None = None
    """None leaves the choice to rfselect."""
    method: str = "ranking"
    importance: str | None = "corrected_impurity"
    kind: str = "cart"
    mtry: int | None = None
    """By default the square root of the columns, rounded down."""
    mtry_prop: float | None = None
    sample_fraction: float | None = None
    threshold: float | None = None
    permutations: int | None = None
    refit_trees: int | None = None
    oob_error: bool = False
    threads: int = 1
    covariates: bool = False
    """An age that follows the outcome, and a sex."""


@dataclass(frozen=True)
class Workload:
    """Classes and categories are coded 0, 1, ..."""

    X: Floats
    y: Floats
    task: str = "classification"
    event: Floats | None = None
    categorical: list[int] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        """As raw doubles, column after column, which R and NumPy both read at once."""
        np.ascontiguousarray(self.X.T, np.float64).tofile(folder / "X")
        description = {
            "y": self.y.tolist(),
            "task": self.task,
            "event": None if self.event is None else self.event.tolist(),
            "categorical": self.categorical,
        }
        (folder / "workload.json").write_text(json.dumps(description))

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = json.loads((folder / "workload.json").read_text())
        y, event = np.array(saved["y"], float), saved["event"] and np.array(saved["event"], float)
        X = np.fromfile(folder / "X").reshape(-1, len(y)).T
        return cls(X, y, saved["task"], event, saved["categorical"])
