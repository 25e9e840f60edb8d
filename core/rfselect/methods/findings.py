"""What a method concludes. Arrays have a value per usable predictor, in name order."""

from dataclasses import dataclass, field

from rfselect.arrays import Arrays, Flags, Floats
from rfselect.errors import Notice
from rfselect.result import Json


@dataclass
class Findings:
    importance: Floats
    selected: Flags | None = None
    """None where the method decides nothing."""
    tentative: Flags | None = None
    p_value: Floats | None = None
    q_value: Floats | None = None
    columns: Arrays = field(default_factory=dict)
    """The method's own columns of the variables table."""
    summary: Json = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)
    figures: Arrays = field(default_factory=dict)
