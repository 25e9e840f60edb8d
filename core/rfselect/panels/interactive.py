"""The results that Python users get from a panel and from a validation."""

from functools import cached_property
from typing import TYPE_CHECKING

from rfselect.panels.model import PanelModel, read_model
from rfselect.panels.tables import predictions_of
from rfselect.report.interactive import InteractiveResult

if TYPE_CHECKING:
    import pandas as pd


class PredictionResult(InteractiveResult):
    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """A row per sample. A panel's are held out, and averaged over the repeats."""
        import pandas as pd

        return pd.DataFrame(predictions_of(self))


class PanelResult(PredictionResult):
    @cached_property
    def model(self) -> PanelModel:
        """Fitted on all samples."""
        return read_model(self.figures["model"].tobytes())
