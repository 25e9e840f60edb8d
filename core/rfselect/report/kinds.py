"""The words for a result of any kind. Nothing here needs matplotlib."""

from typing import Any

from rfselect import registry
from rfselect.report.content import Overview, Report
from rfselect.report.text import reading
from rfselect.result import Result


def report_of(result: Result) -> Report[Any, Any]:
    kind = registry.job_kind(result.kind)
    return kind.report(result, kind.spec.model_validate(result.run.spec))


def overview(result: Result) -> Overview:
    return report_of(result).overview()


def methods_paragraph(result: Result) -> str:
    run = result.run
    seed = f" with seed {run.spec['seed']}" if "seed" in run.spec else ""
    software = f"The analysis used rfselect {run.versions['rfselect']}{seed}."
    return " ".join([*reading.sentences(run.reading), *report_of(result).sentences(), software])
