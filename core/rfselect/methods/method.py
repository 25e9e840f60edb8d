"""What a method is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter

from rfselect.methods.rules import Rule
from rfselect.methods.selection_plan import AnySelection
from rfselect.report.selection import SelectionReport
from rfselect.result import SelectionSummary
from rfselect.spec import MethodOptions


@dataclass(frozen=True, kw_only=True)
class Method:
    """An entry of `registry.METHODS`."""

    title: str
    options: type[MethodOptions]
    rule: Rule
    plan: type[AnySelection]
    summary: type
    """A subclass of `SelectionSummary`. Stored results must still fit it, so new keys are `NotRequired`."""
    report: type[SelectionReport[Any, Any]]

    def check_summary(self, summary: SelectionSummary) -> None:
        self._summary_adapter.validate_python(summary)

    @cached_property
    def _summary_adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.summary)
