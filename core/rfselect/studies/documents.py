"""The results of a study, a tuning and a stability job."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from rfselect.result import Document, Json, SelectionDocument, SelectionSummary
from rfselect.schemas import ShownAs
from rfselect.studies.specs import DesignName, GridValue

Row = dict[str, Any]
"""Of the scores, whose columns depend on the grid and the design. `Score` has those that every row has."""

Reason = Literal["default_kept", "more_sensitive", "default_fails_fdr", "no_setting_holds"]


@with_config(ConfigDict(extra="allow", use_attribute_docstrings=True))
class Score(TypedDict):
    """One method with one setting. Each measure is a mean over replicates, with its standard error `_se`.

    A row also has each field of the grid, `sensitivity_SIZE` for each effect size, and in the Strobl designs
    `importance_VARIABLE`.
    """

    method: str
    importance: str
    setting: str
    varied: str | None
    """Null for the baseline."""
    replicates: int
    selected: float | None
    selected_se: float | None
    fdr: float | None
    fdr_se: float | None
    sensitivity: float | None
    sensitivity_se: float | None
    jaccard: float | None
    jaccard_se: float | None
    sensitivity_gain: float | None
    """On the baseline."""
    sensitivity_gain_se: float | None
    fdr_change: float | None
    fdr_change_se: float | None


class TuningScore(Score):
    dropped: bool
    fdr_holds: bool | None
    """Null for a setting that was dropped early."""
    recommended: bool


class Optimum(TypedDict):
    """One field's best values with the others at the baseline, and their differences from it."""

    method: str
    importance: str
    field: str
    baseline: GridValue | None
    best_for_sensitivity: GridValue | None
    sensitivity_difference: int | float | None
    sensitivity: float
    best_for_fdr: GridValue | None
    fdr_difference: int | float | None
    fdr: float


class StudySummary(TypedDict):
    design: DesignName
    samples: int
    n_variables: int
    true_variables: int
    effects: list[str]
    """The effect sizes, as the scores name them."""
    variables: list[str]
    """Those whose importances the scores hold."""
    fields: list[str]
    """Of the grid."""
    optima: list[Optimum]
    baselines: list[Json]


class StudyDocument(Document):
    """The result of a study."""

    kind: Literal["study"]
    summary: StudySummary
    scores: Annotated[list[Row], ShownAs(lambda: list[Score])]


class TuningSummary(TypedDict):
    setting: str
    reason: Reason
    advice: str
    target_fdr: float
    fdr_holds: bool
    planted: int
    effects: list[str]
    """The effect sizes, as the scores name them."""
    fields: list[str]
    """Of the grid."""
    cost_in_selections: float


class TuningDocument(Document):
    """The result of a tuning."""

    kind: Literal["tuning"]
    summary: TuningSummary
    scores: Annotated[list[Row], ShownAs(lambda: list[TuningScore])]
    recommended: Json
    """An analysis, to submit as it is."""


class StabilitySummary(SelectionSummary):
    """It also holds the method's summary of the selection on all samples."""

    resamples: int
    mean_selected: float
    jaccard_se: float | None
    holdout_error_se: float | None
    holdout_error_measure: str
    holdout_error_by_class: NotRequired[dict[str, float | None]]
    chance_error: float | None
    """With no variable."""
    biased_oob_error: float | None
    """Of the selected variables, on the samples that chose them."""
    advice: str


class StabilityDocument(SelectionDocument):
    """The selection on all samples, and how well it repeats on subsamples."""

    kind: Literal["stability"]  # type: ignore[assignment]
    summary: StabilitySummary
    jaccard: float | None
    """The mean over pairs of subsamples."""
    holdout_error: float | None
    """On samples that the selection never saw."""
