"""The requests for a panel and for a prediction."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from rfselect.spec import Analysis, Columns, Count, JobSpec, NamedMethod, Survival

MOST_MEMBERS = 50
MOST_CLASSES = 20
ModelKind = Literal["forest", "linear"]


class Panel(Analysis):
    """Which few variables predict the outcome, and how well?"""

    kind: Literal["panel"] = "panel"  # type: ignore[assignment]
    size: Annotated[Count, Field(le=MOST_MEMBERS)] | Literal["auto"] = 10
    """At most this many variables. `auto` takes the fewest, up to 20, that predict as well as any number."""
    model: Literal["auto", "forest", "linear"] = "auto"
    """`auto` takes a linear score unless a forest predicts better."""
    folds: Annotated[Count, Field(ge=2, le=20)] | None = None
    """Of the cross-validation. By default 10, or as many as the rarest class has subjects."""
    cv_repeats: Annotated[Count, Field(le=100)] | None = None
    """Of the cross-validation. By default 3, and fewer from 200 subjects."""
    method: SkipJsonSchema[NamedMethod] = Field("calibrated", validate_default=True, exclude=True)
    importance: SkipJsonSchema[None] = Field(None, exclude=True)
    hidden_factors: SkipJsonSchema[Literal[0]] = Field(0, exclude=True)
    oob_error: SkipJsonSchema[None] = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _has_its_own_method(cls, fields: object) -> object:
        for name in ("method", "importance", "oob_error"):
            if isinstance(fields, dict) and fields.get(name) is not None:
                raise ValueError(f"{name} is for selections. A panel chooses and judges its variables itself")
        if isinstance(fields, dict) and fields.get("hidden_factors", 0) != 0:
            raise ValueError("hidden_factors is for selections. A panel must predict from its members alone")
        return fields

    @model_validator(mode="after")
    def _grows_its_forest(self) -> Self:
        if self.forest.kind != "cart":
            raise ValueError("forest.kind: a panel's forests are cart")
        return self


class Prediction(JobSpec):
    """What does a panel's model predict for these samples and, if they have an outcome, how well?"""

    kind: Literal["prediction"] = "prediction"
    panel_job_id: Annotated[str, Field(max_length=200, pattern=r"^[\w-]+$")] | None = None
    """The job that built the model. The service needs it. Elsewhere the model itself is given."""
    outcome: str | Survival | None = None
    """To validate against. By default the panel's own outcome, if the data have it."""
    groups: str | Literal[False] | None = None
    """The column of subjects, for the interval. By default the panel's own, if the data have it."""
    strata: str | Columns | Literal[False] | None = None
    """The batches within which samples are compared. By default the panel's own, if the data have them."""
