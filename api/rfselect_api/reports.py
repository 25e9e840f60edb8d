"""Reports, plots, scores and example data, all made in helper processes."""

from functools import cache
from typing import Any, Literal

from anyio import CapacityLimiter
from fastapi import Response
from pydantic import BaseModel

from rfselect.data.export import csv_chunks
from rfselect.errors import InputError, Notice
from rfselect.report.policy import POLICY
from rfselect.result import Result
from rfselect_api.context import Caller, Service, keyed_router
from rfselect_api.helpers import in_helper
from rfselect_api.problems import documented
from rfselect_api.results import StoredResult
from rfselect_store import datasets, jobs
from rfselect_store.errors import NotFound

router = keyed_router("reports")

# Apart from the other helpers, so that a queue of reports delays no submission.
_DRAWERS = CapacityLimiter(2)
_IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_GUARDED = {"Content-Security-Policy": POLICY}


class PlotEntry(BaseModel):
    name: str
    title: str
    caption: str


class PlotList(BaseModel):
    items: list[PlotEntry]
    next_cursor: None = None


def _file(*media_types: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string"}} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}, **documented(409)}}


@router.get("/v1/jobs/{job_id}/report", **_file("text/html"))
async def get_report(job_id: str, stored: StoredResult, service: Service, caller: Caller) -> Response:
    """One self-contained HTML file, which works offline and prints well."""
    job = await service.read(jobs.get, caller.project, job_id)
    data = await service.read(datasets.get, caller.project, job.dataset_id) if job.dataset_id else None
    labels = {"Data": data.name if data else None, "Reference": job.reference, "Job": job_id}
    warnings = [Notice(**each) for each in data.description["warnings"]] if data and data.description else []
    known = {name: text for name, text in labels.items() if text}
    report = await in_helper(_report, stored, known, warnings, limiter=_DRAWERS)
    return Response(report, headers=_GUARDED, media_type="text/html")


@router.get("/v1/jobs/{job_id}/plots", responses=documented(409))
async def list_plots(stored: StoredResult) -> PlotList:
    """The plots of this result, in the order of its report."""
    return await in_helper(_plot_list, stored, limiter=_DRAWERS)


@router.get("/v1/jobs/{job_id}/plots/{name}.{format}", **_file(*_IMAGE_TYPES.values()))
async def get_plot(name: str, format: Literal["svg", "png"], stored: StoredResult) -> Response:
    image = await in_helper(_plot, stored, name, format, limiter=_DRAWERS)
    return Response(image, headers=_GUARDED, media_type=_IMAGE_TYPES[format])


@router.get("/v1/jobs/{job_id}/scores.csv", **_file("text/csv"))
async def download_scores(stored: StoredResult) -> Response:
    """The scores of a tuning or a study, a row per setting."""
    return _attachment("scores.csv", await in_helper(_scores, stored))


@router.get("/v1/example.csv", **_file("text/csv"))
async def download_example() -> Response:
    """Simulated data to try. The outcome is `class`, and the true variables are blocks 1 to 3."""
    return _attachment("example.csv", await in_helper(_example))


def _attachment(name: str, table: str) -> Response:
    return Response(
        table, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type="text/csv"
    )


def _report(stored: bytes, labels: dict[str, str], warnings: list[Notice]) -> bytes:
    from rfselect.report.html import render

    return render(Result.from_bytes(stored), labels, warnings).encode()


def _plot_list(stored: bytes) -> PlotList:
    from rfselect.report.plots import plots_of

    plots = plots_of(Result.from_bytes(stored)).items()
    return PlotList(
        items=[PlotEntry(name=name, title=plot.title, caption=plot.caption) for name, plot in plots]
    )


def _plot(stored: bytes, name: str, format: str) -> bytes:
    from rfselect.report import images, plots

    try:
        chart = plots.draw(Result.from_bytes(stored), name)
    except InputError as error:
        raise NotFound(error.detail, error.code) from None
    return images.to_png(chart) if format == "png" else images.to_svg(chart).encode()


def _scores(stored: bytes) -> str:
    from rfselect.report.scores import as_columns

    result = Result.from_bytes(stored)
    if not hasattr(result, "scores"):
        raise NotFound(f"A {result.kind} job has no scores. Its table is variables.csv.", "no_scores")
    return "".join(csv_chunks(as_columns(result.scores)))


@cache
def _example() -> str:
    from rfselect.studies.library import simulate

    return "".join(csv_chunks(simulate(variables=1000).table()))
