"""What a method concludes. Arrays have a value per usable predictor, in name order."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from rfselect.arrays import Arrays, Flags, Floats
from rfselect.errors import Notice
from rfselect.result import SelectionSummary

Summary = TypeVar("Summary", bound=SelectionSummary)


@dataclass
class Findings(Generic[Summary]):
    importance: Floats
    selected: Flags | None = None
    """None where the method decides nothing."""
    tentative: Flags | None = None
    p_value: Floats | None = None
    q_value: Floats | None = None
    pairs: dict[tuple[int, int], float] = field(default_factory=dict)
    """The q-value of each interaction, the least first."""
    columns: Arrays = field(default_factory=dict)
    """The method's own columns of the variables table."""
    summary: Summary = field(kw_only=True)
    warnings: list[Notice] = field(default_factory=list)
    figures: Arrays = field(default_factory=dict)
