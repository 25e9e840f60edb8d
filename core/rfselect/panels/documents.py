"""The results of a panel and of a prediction."""

from typing import Annotated, Literal, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from rfselect.panels.metrics import Metric
from rfselect.panels.specs import ModelKind
from rfselect.result import Document
from rfselect.schemas import described
from rfselect.spec import Task

_DESCRIBED = ConfigDict(use_attribute_docstrings=True)
Baseline = Literal["chance", "all_variables", "covariates", "covariates_and_panel"]


@with_config(_DESCRIBED)
class Performance(TypedDict):
    """How well samples are predicted that played no part in making the model."""

    metric: Annotated[
        Metric, described("With several classes, the AUC is the mean of each class against the rest.")
    ]
    value: Annotated[float, described("The estimate.")]
    low: Annotated[float, described("The lower end of its 95% interval.")]
    high: Annotated[float, described("The upper end.")]


@with_config(_DESCRIBED)
class SizedPerformance(Performance):
    size: int
    """The variables in the panel."""


@with_config(_DESCRIBED)
class StandIn(TypedDict):
    name: str
    """A variable outside the panel."""
    correlation: float
    """Spearman's, with the member."""


@with_config(_DESCRIBED)
class Member(TypedDict):
    name: str
    """As in the dataset."""
    frequency: float
    """The share of the folds whose own panel held it."""
    adds: float | None
    """What the metric loses when the model is refitted without it. The samples chose it, so this flatters."""
    stand_ins: list[StandIn]
    """Up to five that correlate with it at 0.7 or more, the closest first."""


@with_config(_DESCRIBED)
class OperatingPoint(TypedDict):
    label: str
    """The class that counts as positive."""
    threshold: float | None
    """A sample is called positive above this probability. Null for: where the class is the likeliest."""
    sensitivity: float
    """The share of that class that is called positive."""
    specificity: float
    """The share of the other samples that is not."""


@with_config(_DESCRIBED)
class Agreement(TypedDict, total=False):
    """How predictions agree with the outcome, beside the metric."""

    operating_points: Annotated[list[OperatingPoint], described("For classes.")]
    root_mean_squared_error: Annotated[float, described("For regression.")]
    hazard_ratio: Annotated[
        float, described("For survival: of the samples with a risk score above 0 against the others.")
    ]


@with_config(_DESCRIBED)
class PanelSummary(Agreement):
    model: ModelKind
    """The kind that was kept."""
    search: Literal["forward", "elimination"]
    """What chose the panel: forward selection, or elimination by a forest."""
    formula: NotRequired[list[str]]
    """Of a linear score, a line per class after the first, or one line."""
    forest_share: float
    """The share of the folds that took a forest."""
    beats_chance: bool
    """Whether the interval lies above chance."""
    gain_over_covariates: NotRequired[Performance]
    """What the metric gains when the panel joins the covariates."""


class PanelDocument(Document):
    """The result of a panel. `selected` is the panel."""

    kind: Literal["panel"]
    summary: PanelSummary
    """The model, and how its predictions agree with the outcome."""
    performance: Performance
    """Of the whole procedure, by cross-validation."""
    by_size: list[SizedPerformance]
    """Of panels of each size, on the same folds."""
    baselines: dict[Baseline, Performance]
    """On the same folds. `all_variables` is a forest on them all."""
    members: list[Member]
    """In the order of `selected`."""


@with_config(_DESCRIBED)
class PredictionSummary(Agreement):
    task: Task
    """The model's."""
    model: ModelKind
    """Its kind."""
    classes: list[str]
    """The model's, the reference first."""
    samples: int
    """How many were predicted."""
    outside_range: int
    """How many of them lie far outside the training samples in some variable."""
    incomplete: int
    """How many lack a value, or have a new level, in some variable."""
    validated_on: int
    """How many have an outcome that the model knows."""
    cross_validated: Performance | None
    """What the panel job found in the training data."""


class PredictionDocument(Document):
    """The result of a prediction. `selected` is the panel."""

    kind: Literal["prediction"]
    summary: PredictionSummary
    """How many samples were predicted and flagged."""
    performance: Performance | None
    """Null unless the data hold the outcome."""
