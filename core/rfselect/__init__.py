"""Random-forest variable selection for omics data. Start with `rfselect.select`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rfselect.data.dataset import Dataset as Dataset
    from rfselect.data.reading import read_dataset as read_dataset
    from rfselect.errors import Cancelled as Cancelled
    from rfselect.errors import InputError as InputError
    from rfselect.errors import RfselectWarning as RfselectWarning
    from rfselect.library import panel as panel
    from rfselect.library import select as select
    from rfselect.library import simulate as simulate
    from rfselect.library import stability as stability
    from rfselect.library import study as study
    from rfselect.library import tune as tune
    from rfselect.library import validate as validate
    from rfselect.panels.model import PanelModel as PanelModel
    from rfselect.panels.model import load_model as load_model
    from rfselect.report.interactive import InteractiveResult as InteractiveResult
    from rfselect.selector import ForestSelector as ForestSelector
    from rfselect.spec import Analysis as Analysis

__version__ = "0.2.0"

# Imported on first use, so that the command line and the API start quickly.
_HOMES = {
    "Analysis": "spec",
    "Cancelled": "errors",
    "Dataset": "data.dataset",
    "ForestSelector": "selector",
    "InputError": "errors",
    "InteractiveResult": "report.interactive",
    "load_model": "panels.model",
    "panel": "library",
    "PanelModel": "panels.model",
    "read_dataset": "data.reading",
    "RfselectWarning": "errors",
    "select": "library",
    "simulate": "library",
    "stability": "library",
    "study": "library",
    "tune": "library",
    "validate": "library",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rfselect' has no attribute {name!r}")
    return getattr(import_module(f"rfselect.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
