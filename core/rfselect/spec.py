"""An analysis, as one schema for HTTP, Python and the command line.

A field left as None is filled in from the data when the job is planned.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, model_validator

from rfselect.data.labels import as_label

Task = Literal["classification", "regression", "survival"]
ForestKind = Literal["cart", "cforest"]
Adjustment = Literal["bh", "by", "none"]
MethodName = Literal[
    "calibrated", "vita", "boruta", "altmann", "backward_elimination", "breiman_cutler", "ranking"
]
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
MAX_TREES = 10_000_000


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


_NUMBER = BeforeValidator(_refuse_flag)
Count = Annotated[int, Field(ge=1, le=1_000_000_000), _NUMBER]
Trees = Annotated[int, Field(ge=1, le=MAX_TREES), _NUMBER]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED), _NUMBER]
Share = Annotated[float, Field(gt=0, le=1), _NUMBER]
Alpha = Annotated[float, Field(gt=0, lt=1), _NUMBER]
Label = Annotated[str, BeforeValidator(_number_as_text, json_schema_input_type=str | float | bool)]


class Model(BaseModel):
    """Unknown fields are refused, so that a mistyped option is never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Survival(Model):
    """A right-censored outcome."""

    time: str
    event: str
    event_value: Label | None = None
    """The value that marks an event. Needed unless the coding is 0/1 or false/true."""


class Forest(Model):
    """How each forest is grown."""

    kind: ForestKind = "cart"
    trees: Trees | None = None
    """Trees per forest. By default chosen from the method and the data's shape."""
    mtry: Count | Literal["sqrt"] | None = None
    """Candidate variables per split. By default the square root of the forest's columns."""
    mtry_prop: Share | None = None
    """Candidate variables per split, as a share of the forest's columns."""
    sample_fraction: Share | None = None
    """The share of the samples that each tree draws."""
    replace: StrictBool | None = None
    min_node_size: Count | None = None
    """A node of at most this size is not split."""
    min_node_size_prop: Share | None = None
    min_leaf_size: Count | None = None
    max_depth: Count | None = None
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
    threshold: Annotated[float, Field(ge=0, lt=1), _NUMBER] | None = None
    """For conditional_permutation: condition on the variables whose association has 1 - p above this."""

    @model_validator(mode="after")
    def _threshold_applies(self) -> Self:
        if self.threshold is not None and self.name != "conditional_permutation":
            raise ValueError("threshold applies only to conditional_permutation")
        return self


class Calibrated(Model):
    """Selects at a stated false discovery rate, against a large null of shadow variables."""

    name: Literal["calibrated"] = "calibrated"
    alpha: Annotated[float, Field(ge=0.0001, lt=1), _NUMBER] = 0.05
    """The false discovery rate."""
    forests: Annotated[int, Field(ge=2, le=100_000), _NUMBER] | None = None
    """By default chosen from `alpha` and the data's shape."""


class Vita(Model):
    """Janitza et al. 2018: a null made of the non-positive importances."""

    name: Literal["vita"] = "vita"
    alpha: Alpha = 0.05
    adjust: Adjustment = "bh"


class Boruta(Model):
    """Kursa and Rudnicki 2010: rounds of comparison with the best shadow variable."""

    name: Literal["boruta"] = "boruta"
    alpha: Alpha = 0.01
    max_rounds: Annotated[int, Field(ge=1, le=10_000), _NUMBER] = 99


class Altmann(Model):
    """Altmann et al. 2010: each variable against its own importances under permuted outcomes."""

    name: Literal["altmann"] = "altmann"
    alpha: Alpha = 0.05
    adjust: Adjustment = "bh"
    permutations: Annotated[int, Field(ge=1, le=100_000), _NUMBER] | None = None
    """By default at least 100, and enough for a lone marker to be selected."""


class BackwardElimination(Model):
    """Diaz-Uriarte and Alvarez de Andres 2006 (varSelRF): the smallest set that predicts as well as any."""

    name: Literal["backward_elimination"] = "backward_elimination"
    drop_fraction: Annotated[float, Field(ge=0.01, lt=1), _NUMBER] = 0.2
    refit_trees: Trees = 2000


class BreimanCutler(Model):
    """The z-score test, for comparison with old results: its power depends on the number of trees."""

    name: Literal["breiman_cutler"] = "breiman_cutler"
    alpha: Alpha = 0.05
    adjust: Adjustment = "none"


class Ranking(Model):
    """Importance only: selects nothing."""

    name: Literal["ranking"] = "ranking"


MethodOptions = Annotated[
    Calibrated | Vita | Boruta | Altmann | BackwardElimination | BreimanCutler | Ranking,
    Field(discriminator="name"),
]
Method = Annotated[MethodOptions, BeforeValidator(named, json_schema_input_type=MethodName | MethodOptions)]
NamedImportance = Annotated[
    Importance, BeforeValidator(named, json_schema_input_type=ImportanceName | Importance)
]


class Analysis(Model):
    """Which variables are related to the outcome?"""

    kind: Literal["selection"] = "selection"
    outcome: str | Survival
    """A column's name, or the time and event columns."""
    task: Task | None = None
    """Inferred when plain: text or two values is classification."""
    method: Method = Calibrated()
    importance: NamedImportance | None = None
    """By default the method's own."""
    forest: Forest = Forest()
    classes: list[Label] | None = None
    """Analyse only these outcome levels. The first is the reference for effect directions."""
    exclude_samples: list[Label] = []
    exclude: list[Label] = []
    """Predictors to leave out."""
    include: list[Label] = []
    """Annotations to add as predictors. This does not adjust for them."""
    categorical: list[Label] = []
    """Numeric-looking columns to treat as unordered categories."""
    ordered: dict[str, list[Label]] = {}
    """For ordered categories, each column's levels in order."""
    strata: str | None = None
    """The column of batches."""
    groups: str | None = None
    """The column of subjects with several samples."""
    oob_error: StrictBool | None = None
    """Report out-of-bag error. Off by default where it needs a second forest."""
    seed: Seed | None = None
    """Drawn and returned when left out."""
