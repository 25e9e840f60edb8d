"""From a grid to the analyses that it stands for."""

import itertools
from dataclasses import dataclass
from typing import Any

from rfselect.forest.settings import min_node_size_for, mtry_for
from rfselect.methods.defaults import SUBSAMPLE
from rfselect.methods.selection_plan import AnySelection
from rfselect.result import Json
from rfselect.spec import Analysis, Forest
from rfselect.studies.specs import GridValue, GridValues

Setting = dict[str, GridValue]
"""Changes to a forest."""

BASELINE = "baseline"

_TWINS = {"mtry": "mtry_prop", "min_node_size": "min_node_size_prop"}
_TWINS |= {share: number for number, share in _TWINS.items()}
_SECONDS_PER_TRIAL, _SECONDS_PER_CELL = 0.003, 3e-8


def settings_of(grid: GridValues, crossed: bool) -> list[Setting]:
    """The baseline comes first."""
    if not crossed:
        return [{}, *({name: value} for name, values in grid.items() for value in values)]
    combinations = (dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values()))
    # Every tree would see the same samples, so the paper leaves this combination out.
    return [
        {},
        *(each for each in combinations if (each.get("replace"), each.get("sample_fraction")) != (False, 1)),
    ]


def changed(forest: Forest, setting: Setting) -> Forest:
    cleared = {_TWINS[name]: None for name in setting if name in _TWINS}
    return forest.model_copy(update=cleared | _implied(forest, setting) | setting)


def _implied(forest: Forest, setting: Setting) -> Setting:
    """What must change too, so that trees do not all see the same samples."""
    if setting.get("replace") is False and forest.sample_fraction == 1:
        return {"sample_fraction": SUBSAMPLE}
    return {"replace": True} if setting.get("sample_fraction") == 1 and forest.replace is False else {}


def mtry_columns(plan: AnySelection) -> int:
    """What mtry is resolved from. Boruta plans no forest ahead, and starts with a shadow per variable."""
    forests = plan.forests()
    return forests[0].width(plan.problem) if forests else 2 * plan.problem.p


@dataclass(frozen=True, eq=False)
class Arm:
    """One method with one setting: a row of the scores."""

    analysis: Analysis
    """With every default filled in."""
    values: dict[str, Any]
    """Each forest field's value in effect, both as a number and as a share where there are two ways."""
    varied: list[str]
    label: str
    baseline: int
    """The position of the arm that this one is a change to."""
    seconds: float
    """Of one replicate."""
    memory_bytes: int

    def description(self, grid: GridValues) -> Json:
        assert self.analysis.importance is not None
        return {
            "method": self.analysis.method.name,
            "importance": self.analysis.importance.name,
            "setting": self.label,
            "varied": ",".join(self.varied) or None,
            **{name: self.values[name] for name in grid},
        }


def trial_seconds(plan: AnySelection) -> float:
    cells = plan.problem.n * plan.problem.p
    return plan.without_side_forests().seconds() + _SECONDS_PER_TRIAL + _SECONDS_PER_CELL * cells


def add_arm(arms: list[Arm], baseline: int, plan: AnySelection, setting: Setting) -> None:
    """Unless the arms from `baseline` on have its forest already."""
    forest, samples, columns = plan.spec.forest, plan.problem.n, mtry_columns(plan)
    if any(arm.analysis.forest == forest for arm in arms[baseline:]):
        return
    mtry, node_size = mtry_for(forest, columns), min_node_size_for(forest, samples)
    values = forest.model_dump() | {
        "mtry": mtry,
        "mtry_prop": forest.mtry_prop or float(f"{mtry / columns:.3g}"),
        "min_node_size": node_size,
        "min_node_size_prop": forest.min_node_size_prop or float(f"{node_size / samples:.3g}"),
    }
    varied, label = [], BASELINE
    if baseline < len(arms):
        usual = arms[baseline]
        named = setting | _implied(usual.analysis.forest, setting)
        differing = [name for name in named if values[name] != usual.values[name]]
        varied = [name for name in differing if name in setting]
        label = ", ".join(f"{name}={str(values[name]).lower()}" for name in differing)
        if not varied:
            return
    seconds, memory_bytes = trial_seconds(plan), plan.estimate.memory_bytes
    arms.append(Arm(plan.spec, values, varied, label, baseline, seconds, memory_bytes))
