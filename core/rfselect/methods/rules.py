"""Which forest, importance, method and task go together. Checks, messages and the docs follow from this."""

from typing import NamedTuple, get_args

from rfselect import registry
from rfselect.errors import InputError, listing
from rfselect.spec import ForestKind, ImportanceName, Task
from rfselect.wording import joined

_ANY_TASK: tuple[Task, ...] = get_args(Task)
_ANY_KIND: tuple[ForestKind, ...] = get_args(ForestKind)


class Rule(NamedTuple):
    importances: tuple[ImportanceName, ...]
    """The first one that the forest offers is the default."""
    tasks: tuple[Task, ...] = _ANY_TASK
    has_own_nulls: bool = False
    """Each variable meets its own permutations, which allows for a category's link to batch or subject."""
    selects: bool = True
    holds_fdr: bool = False
    """Whether it is built to hold the false discovery rate that its `alpha` gives."""


FORESTS: dict[ImportanceName, tuple[ForestKind, ...]] = {
    "corrected_impurity": ("cart",),
    "impurity": ("cart",),
    "smoothed_impurity": ("cart",),
    "permutation": _ANY_KIND,
    "scaled_permutation": _ANY_KIND,
    "holdout_permutation": _ANY_KIND,
    "conditional_permutation": _ANY_KIND,
}


def importances_for(method: str, kind: ForestKind) -> list[ImportanceName]:
    return [name for name in registry.method(method).rule.importances if kind in FORESTS[name]]


def choose_importance(
    method: str, kind: ForestKind, task: Task, asked: ImportanceName | None
) -> ImportanceName:
    """The importance to use, or a refusal that names what would work."""
    if task not in registry.method(method).rule.tasks:
        others = [name for name, other in registry.methods().items() if task in other.rule.tasks]
        raise InputError(
            f"{method} does not apply to {task}. Use {joined(others, last='or')}.", "invalid_combination"
        )
    valid = importances_for(method, kind)
    if not valid:
        others = [name for name in registry.METHODS if importances_for(name, kind)]
        raise InputError(
            f"{method} does not run on {kind} forests. Use {joined(others, last='or')}.",
            "invalid_combination",
        )
    if asked is not None and asked not in valid:
        raise InputError(
            f"{asked} importance is not valid for {method} on {kind} forests. "
            f"Use {joined(valid, last='or')}.",
            "invalid_combination",
        )
    return asked or valid[0]


def check_unadjusted_categories(method: str, names: list[str]) -> None:
    """`names` are the categories that `strata` or `groups` would have to be taken out of."""
    if names and not registry.method(method).rule.has_own_nulls:
        others = [name for name, other in registry.methods().items() if other.rule.has_own_nulls]
        raise InputError(
            f"{method} cannot take batches or subjects out of the category {listing(names)}. Name it in "
            f"exclude or ordered, or use {joined(others, last='or')}.",
            "invalid_combination",
        )
