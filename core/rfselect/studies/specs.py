"""The requests for a study, a tuning and a stability job."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, ValidationError, model_validator

from rfselect.errors import invalid_spec, listing
from rfselect.spec import (
    Alpha,
    Analysis,
    Count,
    Forest,
    JobSpec,
    Model,
    NamedImportance,
    NamedMethod,
    Seed,
    named,
)

MOST_SETTINGS = 200
MOST_REPLICATES = 1000
_MOST_SIMULATED_CELLS = 25_000_000

GridValue = bool | int | float | str
GridValues = dict[str, list[GridValue]]
DesignName = Literal["study_1", "study_2", "type_bias", "z_score", "correlation"]


def _checked_grid(grid: GridValues) -> GridValues:
    """With each value as the forest holds it, and given once."""
    if unknown := [name for name in grid if name not in Forest.model_fields]:
        raise ValueError(f"{listing(unknown)} is no field of a forest. Use {', '.join(Forest.model_fields)}")
    if empty := [name for name, values in grid.items() if not values]:
        raise ValueError(f"{listing(empty)} has no values")
    if sum(map(len, grid.values())) > MOST_SETTINGS:
        raise ValueError(f"at most {MOST_SETTINGS} values")
    try:
        return {
            name: list(dict.fromkeys(getattr(Forest.model_validate({name: each}), name) for each in values))
            for name, values in grid.items()
        }
    except ValidationError as error:
        raise ValueError(invalid_spec(error).detail) from None


def _check_crossing(grid: GridValues | None, crossed: StrictBool | None) -> None:
    if not (grid and crossed):
        return
    if (count := math.prod(map(len, grid.values()))) > MOST_SETTINGS:
        raise ValueError(f"the crossed grid has {count:,} settings, and the limit is {MOST_SETTINGS}")
    for name in ("mtry", "min_node_size"):
        if name in grid and f"{name}_prop" in grid:
            raise ValueError(f"a crossed grid takes {name} or {name}_prop, not both")


Grid = Annotated[GridValues, AfterValidator(_checked_grid)]
_GridOrPaper = Annotated[
    GridValues | Literal["paper"],
    AfterValidator(lambda grid: grid if grid == "paper" else _checked_grid(grid)),
]
Replicates = Annotated[Count, Field(ge=2, le=MOST_REPLICATES)]
_Samples = Annotated[Count, Field(ge=10, le=100_000)]


class Study1(Model):
    """Fouodo et al.: six blocks of correlated variables among noise. The first three blocks are true."""

    name: Literal["study_1"] = "study_1"
    k: Count = 10
    """Variables in each block."""
    samples: _Samples = 100
    """In each replicate."""
    variables: Annotated[Count, Field(le=1_000_000)] = 5000
    """In each replicate, the blocks included."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.samples * self.variables > _MOST_SIMULATED_CELLS:
            raise ValueError(f"samples times variables may be at most {_MOST_SIMULATED_CELLS:,}")
        return self


class Study2(Model):
    """Fouodo et al.: shifts planted in the numeric variables of a dataset, and the others permuted."""

    name: Literal["study_2"] = "study_2"
    effect_variables: Count | None = None
    """By default 200, or a quarter of the variables if that is fewer."""


class Strobl(Model):
    """The experiments of Strobl et al. on the bias of importances."""

    name: Literal["type_bias", "z_score", "correlation"]
    """Which of the experiments."""
    samples: _Samples | None = None
    """By default 120 for type_bias, and otherwise 100."""


DesignOptions = Annotated[Study1 | Study2 | Strobl, Field(discriminator="name")]
Design = Annotated[DesignOptions, BeforeValidator(named, json_schema_input_type=DesignName | DesignOptions)]


class Study(JobSpec):
    """How do methods and settings do on simulated data, whose true variables are known?"""

    kind: Literal["study"] = "study"
    design: Design = Study1()
    """How the data are simulated. By default `study_1`."""
    methods: Annotated[list[NamedMethod], Field(min_length=1, max_length=10)] | None = None
    """By default vita and boruta, or ranking for the Strobl designs."""
    importances: Annotated[list[NamedImportance], Field(max_length=10)] | None = None
    """Each method runs with those of them that are valid for it. If empty, with its own."""
    forest: Forest = Forest()
    """Changes to the baseline. That is the paper's for vita and boruta, and else the method's default."""
    grid: _GridOrPaper | None = None
    """Forest field to values, or `paper` for the published grid, which the Strobl designs take by default."""
    crossed: StrictBool = False
    """Run every combination, and not one change to the baseline at a time."""
    replicates: Replicates = 100
    """How many data sets are simulated."""
    seed: Seed | None = None
    """Drawn and returned when left out."""

    @model_validator(mode="after")
    def _can_cross(self) -> Self:
        _check_crossing(None if self.grid == "paper" else self.grid, self.crossed)
        return self


class Tuning(Analysis):
    """Which forest settings find the most on these data, at the false discovery rate wanted?"""

    kind: Literal["tuning"] = "tuning"  # type: ignore[assignment]
    grid: Grid | None = None
    """Forest field to values. By default a few changes to mtry and the sample fraction."""
    crossed: StrictBool | None = None
    """Try every combination. By default so for a grid that you give."""
    replicates: Replicates | None = None
    """For the settings that are not dropped early. By default 8, and up to 40 on small data."""
    planted: Count | None = None
    """How many variables get an effect. By default 2% of them, from 10 to 100, and at most a third."""
    fdr: Alpha | None = None
    """The false discovery rate to hold. By default the method's alpha where that is one, or else 0.05."""

    @model_validator(mode="after")
    def _can_cross(self) -> Self:
        _check_crossing(self.grid, self.crossed is not False)
        return self


class Stability(Analysis):
    """How much does a selection depend on the samples, and how well does it predict new ones?"""

    kind: Literal["stability"] = "stability"  # type: ignore[assignment]
    resamples: Replicates = 50
    """How many subsamples are drawn."""
    subsample: Annotated[float, Field(ge=0.1, le=0.95)] = 0.8
    """The share of the subjects that each selection sees."""
