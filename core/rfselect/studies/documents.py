"""The results of a study, a tuning and a stability job."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from rfselect.result import Document, Json, SelectionDocument, SelectionSummary
from rfselect.schemas import ShownAs, described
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

    method: Annotated[str, described("The method's name.")]
    importance: Annotated[str, described("The importance's name.")]
    setting: Annotated[str, described("What differs from the baseline, in words.")]
    varied: Annotated[str | None, described("Null for the baseline.")]
    replicates: Annotated[int, described("How many it was scored on.")]
    selected: Annotated[float | None, described("The number of variables selected.")]
    selected_se: Annotated[float | None, described("The standard error of `selected`.")]
    fdr: Annotated[float | None, described("The share of them that are noise, or 0 if there are none.")]
    fdr_se: Annotated[float | None, described("The standard error of `fdr`.")]
    sensitivity: Annotated[float | None, described("The share of the true variables that are selected.")]
    sensitivity_se: Annotated[float | None, described("The standard error of `sensitivity`.")]
    jaccard: Annotated[float | None, described("Intersection over union of two replicates' lists.")]
    jaccard_se: Annotated[float | None, described("The standard error of `jaccard`.")]
    sensitivity_gain: Annotated[float | None, described("On the baseline.")]
    sensitivity_gain_se: Annotated[float | None, described("The standard error of `sensitivity_gain`.")]
    fdr_change: Annotated[float | None, described("From the baseline.")]
    fdr_change_se: Annotated[float | None, described("The standard error of `fdr_change`.")]


class TuningScore(Score):
    dropped: bool
    """It did badly early, and got fewer replicates."""
    fdr_holds: bool | None
    """Null for a setting that was dropped early."""
    recommended: bool
    """True of one setting."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class Optimum(TypedDict):
    """One field's best values with the others at the baseline, and their differences from it."""

    method: str
    """The method's name."""
    importance: str
    """The importance's name."""
    field: str
    """Of the forest."""
    baseline: GridValue | None
    """The field's value in the baseline."""
    best_for_sensitivity: GridValue | None
    """The value with the highest sensitivity."""
    sensitivity_difference: int | float | None
    """That value's distance from the baseline's."""
    sensitivity: float
    """At that value."""
    best_for_fdr: GridValue | None
    """The value with the lowest false discovery rate."""
    fdr_difference: int | float | None
    """That value's distance from the baseline's."""
    fdr: float
    """At that value."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class StudySummary(TypedDict):
    design: DesignName
    """How the data were simulated."""
    samples: int
    """In each replicate."""
    n_variables: int
    """In each replicate."""
    true_variables: int
    """How many of them are related to the outcome."""
    effects: list[str]
    """The effect sizes, as the scores name them."""
    variables: list[str]
    """Those whose importances the scores hold."""
    fields: list[str]
    """Of the grid."""
    optima: list[Optimum]
    """The best values of each field of the grid."""
    baselines: list[Json]
    """The method, importance and forest of each baseline."""


class StudyDocument(Document):
    """The result of a study."""

    kind: Literal["study"]
    summary: StudySummary
    """The design, and the best settings."""
    scores: Annotated[list[Row], ShownAs(lambda: list[Score])]
    """A row for each method, importance and setting."""


@with_config(ConfigDict(use_attribute_docstrings=True))
class TuningSummary(TypedDict):
    setting: str
    """The recommended one, as the scores name it."""
    reason: Reason
    """Why it was chosen."""
    advice: str
    """The same, in words."""
    target_fdr: float
    """The false discovery rate that was to hold."""
    fdr_holds: bool
    """Whether it holds under the recommended setting."""
    planted: int
    """How many variables got an effect."""
    effects: list[str]
    """The effect sizes, as the scores name them."""
    fields: list[str]
    """Of the grid."""
    cost_in_selections: float
    """The tuning's estimated cost, in plain selections."""


class TuningDocument(Document):
    """The result of a tuning."""

    kind: Literal["tuning"]
    summary: TuningSummary
    """What is recommended, and why."""
    scores: Annotated[list[Row], ShownAs(lambda: list[TuningScore])]
    """A row for each setting."""
    recommended: Json
    """An analysis, to submit as it is."""


class StabilitySummary(SelectionSummary):
    """It also holds the method's summary of the selection on all samples."""

    resamples: int
    """How many subsamples were drawn."""
    mean_selected: float
    """The number of variables selected, on average over them."""
    jaccard_se: float | None
    """The standard error of `jaccard`."""
    holdout_error_se: float | None
    """The standard error of `holdout_error`."""
    holdout_error_measure: str
    """What `holdout_error` measures."""
    holdout_error_by_class: NotRequired[dict[str, float | None]]
    """The share of each class that is misclassified."""
    holdout_auc: NotRequired[float | None]
    """For classes, on the samples that the selection never saw. With several, of each against the rest."""
    holdout_auc_se: NotRequired[float | None]
    """Its standard error."""
    chance_error: float | None
    """With no variable."""
    biased_oob_error: float | None
    """Of the selected variables, on the samples that chose them."""
    advice: str
    """Which error to believe, in words."""


class StabilityDocument(SelectionDocument):
    """The selection on all samples, and how well it repeats on subsamples."""

    kind: Literal["stability"]  # type: ignore[assignment]
    summary: StabilitySummary
    """The figures of the subsamples, and the method's own on all samples."""
    jaccard: float | None
    """The mean over pairs of subsamples."""
    holdout_error: float | None
    """On samples that the selection never saw."""
