"""An analysis, as one schema for HTTP, Python and the command line.

A field left as None is filled in from the data when the job is planned.
"""

from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    SerializeAsAny,
    StrictBool,
    TypeAdapter,
    model_validator,
)
from pydantic_core import CoreSchema

from rfselect import registry
from rfselect.data.labels import as_label
from rfselect.errors import listing
from rfselect.schemas import ShownAs, fail_fast, one_of

Task = Literal["classification", "regression", "survival"]
ForestKind = Literal["cart", "cforest"]
Adjustment = Literal["bh", "by", "none"]
ScalingName = Literal["auto", "none", "depth", "ratios"]
ImportanceName = Literal[
    "corrected_impurity",
    "impurity",
    "smoothed_impurity",
    "permutation",
    "scaled_permutation",
    "holdout_permutation",
    "conditional_permutation",
]

MAX_SEED = 2**53 - 1
MOST_HIDDEN_FACTORS = 100
MAX_TREES = 10_000_000
_MOST_FIELDS = 1000


def _refuse_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a number, not true or false")
    return value


def _number_as_text(value: object) -> object:
    """Levels and names are text, but people write `"classes": [0, 1]`."""
    plain = value.item() if hasattr(value, "item") and not hasattr(value, "__len__") else value
    return as_label(plain) if isinstance(plain, int | float) else value


def named(value: object) -> object:
    """A bare name stands for that method, importance or design with its default options."""
    return {"name": value} if isinstance(value, str) else value


NUMBER = BeforeValidator(_refuse_flag)
Count = Annotated[int, Field(ge=1, le=1_000_000_000), NUMBER]
Trees = Annotated[int, Field(ge=1, le=MAX_TREES), NUMBER]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED), NUMBER]
Share = Annotated[float, Field(gt=0, le=1), NUMBER]
Alpha = Annotated[float, Field(gt=0, lt=1), NUMBER]
Label = Annotated[str, BeforeValidator(_number_as_text, json_schema_input_type=str | float | bool)]
Values = Annotated[list[Label], Field(min_length=1)]
Columns = Annotated[list[str], Field(min_length=1, max_length=20)]
_Labels = Annotated[list[Label], AfterValidator(lambda labels: list(dict.fromkeys(labels)))]
"""Where a repeat says nothing new."""


class Model(BaseModel):
    """Unknown fields are refused, so that a mistyped option is never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        fail_fast(schema)
        return schema

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, fields: object) -> object:
        """Else each unknown one would be an error of its own."""
        if isinstance(fields, dict) and len(fields) > _MOST_FIELDS:
            unknown = fields.keys() - cls.model_fields.keys()
            raise ValueError(f"{len(unknown):,} fields are unknown, such as {listing([unknown.pop()])}")
        return fields


class Survival(Model):
    """A right-censored outcome."""

    time: str
    """The column of times to the event or to censoring."""
    event: str
    """The column that says whether the event happened."""
    event_value: Label | None = None
    """The value that marks an event. Needed unless the coding is 0/1 or false/true."""


class Forest(Model):
    """How each forest is grown."""

    kind: ForestKind = "cart"
    """Classification and regression trees, or conditional inference trees."""
    trees: Trees | None = None
    """Trees per forest. By default chosen from the method and the data's shape."""
    mtry: Count | Literal["sqrt"] | None = None
    """Candidate variables per split. By default the square root of the forest's columns."""
    mtry_prop: Share | None = None
    """Candidate variables per split, as a share of the forest's columns."""
    sample_fraction: Share | None = None
    """The share of the samples that each tree draws."""
    replace: StrictBool | None = None
    """Draw each tree's samples with replacement."""
    min_node_size: Count | None = None
    """A node of at most this size is not split."""
    min_node_size_prop: Share | None = None
    """`min_node_size` as a share of the samples."""
    min_leaf_size: Count | None = None
    """No split leaves a smaller side."""
    max_depth: Count | None = None
    """The root has depth 0. By default there is no limit."""
    balance: StrictBool | None = None
    """Draw equally many samples from each class."""

    @model_validator(mode="after")
    def _one_way_each(self) -> Self:
        for name in ("mtry", "min_node_size"):
            if getattr(self, name) is not None and getattr(self, f"{name}_prop") is not None:
                raise ValueError(f"give {name} or {name}_prop, not both")
        return self


class Importance(Model):
    name: ImportanceName
    """The measure of a variable's importance."""
    threshold: Annotated[float, Field(ge=0, lt=1), NUMBER] | None = None
    """For conditional_permutation: condition on the variables whose association has 1 - p above this."""

    @model_validator(mode="after")
    def _threshold_applies(self) -> Self:
        if self.threshold is not None and self.name != "conditional_permutation":
            raise ValueError("threshold applies only to conditional_permutation")
        return self


class MethodOptions(Model):
    """Each method has a subclass, in which `name` is a literal."""

    name: str
    """The method's name."""


def _any_options() -> Any:
    return one_of((method.options for method in registry.methods().values()), "name")


@cache
def _options_adapter() -> TypeAdapter[MethodOptions]:
    return TypeAdapter(_any_options())


NamedMethod = Annotated[
    SerializeAsAny[MethodOptions],
    BeforeValidator(lambda value: _options_adapter().validate_python(named(value))),
    ShownAs(lambda: Literal[tuple(registry.METHODS)] | _any_options()),
]
NamedImportance = Annotated[
    Importance, BeforeValidator(named, json_schema_input_type=ImportanceName | Importance)
]


class JobSpec(Model):
    """Each kind of job has a subclass, in which `kind` is a literal."""

    kind: str


class Analysis(JobSpec):
    """Which variables are related to the outcome?"""

    kind: Literal["selection"] = "selection"
    outcome: str | Survival
    """A column's name, or the time and event columns."""
    task: Task | None = None
    """Inferred when plain: text or two values is classification."""
    method: NamedMethod = Field(next(iter(registry.METHODS)), validate_default=True)
    """How variables are selected: a name, or a name with options."""
    importance: NamedImportance | None = None
    """By default the method's own."""
    forest: Forest = Forest()
    """How each forest is grown. What is left out is chosen from the method and the data."""
    classes: list[Label] | None = None
    """Analyse only these outcome levels. The first is the reference for effect directions."""
    exclude_samples: _Labels = []
    """The ids of samples to leave out."""
    exclude: _Labels = []
    """Predictors to leave out."""
    include: _Labels = []
    """Annotations to add as predictors. This does not adjust for them."""
    categorical: _Labels = []
    """Numeric-looking columns to treat as unordered categories."""
    ordered: dict[str, list[Label]] = {}
    """For ordered categories, each column's levels in order."""
    where: dict[str, Values] = {}
    """Analyse only the samples that have, in each of these columns, one of the values listed."""
    strata: str | Columns | Literal[False] | None = None
    """The column of batches, or several. By default one that plainly names batches and follows the outcome.
    False says that there are none."""
    groups: str | Literal[False] | None = None
    """The column of subjects with several samples. By default one that plainly names subjects and repeats.
    False says that there are none."""
    covariates: list[Label] = Field(default_factory=list, max_length=200)
    """Columns to adjust for: numbers or categories. They are not predictors."""
    hidden_factors: Annotated[int, Field(ge=0, le=MOST_HIDDEN_FACTORS), NUMBER] | Literal["auto"] = 0
    """How many unmeasured factors to estimate and adjust for."""
    scaling: ScalingName = "auto"
    """`depth` is for counts, and `ratios` for other amounts such as intensities, TPM or proportions. Both
    divide by a size factor and take logarithms. `auto` recognises counts and counts per million."""
    min_prevalence: Annotated[float, Field(ge=0, le=1), NUMBER] | None = None
    """Leave out variables that are zero or missing in more than 1 minus this share of the samples."""
    oob_error: StrictBool | None = None
    """Report out-of-bag error. Off by default where it needs a second forest."""
    seed: Seed | None = None
    """Drawn and returned when left out."""

    @property
    def strata_columns(self) -> list[str]:
        return [self.strata] if isinstance(self.strata, str) else self.strata or []

    def settled(self) -> Self:
        """A filled spec for other samples of the same study, in which no design is looked for again."""
        return self.model_copy(update={"strata": self.strata or False, "groups": self.groups or False})
