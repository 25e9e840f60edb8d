"""Cheap checks given with Vita and Boruta: is there any signal at all, and which variables hold up?"""

from typing import TYPE_CHECKING

import numpy as np

from rfselect.errors import Notice
from rfselect.forest.request import Request
from rfselect.methods.findings import Findings, Summary
from rfselect.parts import Control
from rfselect.significance import q_values

if TYPE_CHECKING:
    from rfselect.forest.engine import Engine

FORESTS = 20
HOLDING_UP_AT = 0.05


def forests(stream: int, trees: int) -> list[Request]:
    """One on the real outcome and the rest on permuted ones, together as large as one ordinary forest."""
    each = max(1, trees // FORESTS)
    return [Request((stream, index), each, "impurity", null_outcome=index > 0) for index in range(FORESTS)]


def report(peaks: list[float], findings: Findings[Summary]) -> None:
    """`peaks` are the largest importance of each forest."""
    rank = sum(peak >= peaks[0] for peak in peaks)
    findings.summary["signal_p_value"] = rank / FORESTS
    if rank > 1 and findings.selected is not None and findings.selected.any():
        detail = (
            "Variables were selected, but the data look no different from noise (signal_p_value "
            f"{rank / FORESTS:g}). This method often selects from pure noise: check with the method "
            "calibrated."
        )
        findings.warnings.append(Notice(code="no_overall_signal", detail=detail))


def mark_those_holding_up(findings: Findings[Summary], engine: "Engine", control: Control) -> None:
    """Those of the selected variables that the direct looks select too, at their own false discovery rate."""
    from rfselect.looks.direct import look_directly
    from rfselect.looks.survey import View
    from rfselect.looks.units import units_of

    holds_up = np.zeros(engine.problem.p, bool)
    if findings.selected is not None and findings.selected.any():
        view = View(engine.problem, engine.columns, units_of(engine.problem, engine.seed))
        direct = look_directly(view, view.survey(control), HOLDING_UP_AT, engine.seed, control)
        holds_up = findings.selected & (q_values(direct.p_value, "bh") <= HOLDING_UP_AT)
    findings.columns["holds_up"], findings.summary["holding_up"] = holds_up, int(holds_up.sum())
