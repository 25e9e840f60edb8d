"""A cheap test of whether the data hold any signal at all, given with Vita and Boruta."""

from rfselect.errors import Notice
from rfselect.forest.request import Request
from rfselect.methods.findings import Findings, Summary

FORESTS = 20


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
