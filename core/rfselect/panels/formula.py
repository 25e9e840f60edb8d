"""A linear score as a formula that can be worked by hand."""

from collections.abc import Sequence

import numpy as np

from rfselect.panels.linear import LinearScore, Terms
from rfselect.panels.link import Link
from rfselect.panels.scaling import KeptScaling
from rfselect.panels.variables import Variable
from rfselect.spec import Task
from rfselect.wording import shortened


def formula(score: LinearScore, link: Link, names: list[str], task: Task, classes: list[str]) -> list[str]:
    """A line for each class against the first, or one line."""
    weights = link.slope * score.weights.reshape(-1, len(score.intercepts))
    rows = np.vstack([link.usual + link.slope * score.intercepts - score.terms.mean @ weights, weights]).T
    subjects = ["log hazard ratio" if task == "survival" else "prediction"]
    if classes:
        rows = rows[1:] - rows[0]
        subjects = [
            f"log odds of {shortened(label)} against {shortened(classes[0])}" for label in classes[1:]
        ]
    return [
        f"{subject} = {intercept:.6g}"
        + "".join(
            f" {'-' if weight < 0 else '+'} {abs(weight):.6g} * {name}"
            for weight, name in zip(own, names, strict=True)
        )
        for subject, (intercept, *own) in zip(subjects, rows.tolist(), strict=True)
    ]


def term_names(terms: Terms, variables: Sequence[Variable], scaling: KeptScaling | None) -> list[str]:
    names = []
    for at, level, offset in zip(
        terms.variable.tolist(), terms.level.tolist(), terms.offset.tolist(), strict=True
    ):
        name, levels = shortened(variables[at].name), variables[at].levels or []
        if 0 < level <= len(levels):
            names.append(f"[{name} is {shortened(levels[level - 1])}]")
            continue
        name = f"position({name})" if levels else name
        name = f"scaled({name})" if scaling and at in scaling.members else name
        names.append(f"log2({name} + {offset:.6g})" if offset > 0 else name)
    return names
