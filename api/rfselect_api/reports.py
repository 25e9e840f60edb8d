"""Reports and plots, drawn in helper processes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import Query, Response
from pydantic import BaseModel

from rfselect.data.record import ReadingRecord
from rfselect.errors import InputError
from rfselect.report.content import Plot
from rfselect.report.policy import POLICY
from rfselect.result import Result
from rfselect.spec import Analysis
from rfselect_api.context import Caller, Service, keyed_router
from rfselect_api.downloads import file_route
from rfselect_api.helpers import DRAWING
from rfselect_api.problems import documented
from rfselect_api.queries import Parameters
from rfselect_api.results import StoredResult
from rfselect_api.visits import Visit
from rfselect_store import datasets, jobs, matrices
from rfselect_store.errors import NotFound
from rfselect_store.planning import parse_spec
from rfselect_store.settings import Settings

if TYPE_CHECKING:
    from rfselect.report.plots.canvas import Chart

router = keyed_router("reports")
router.responses |= documented(409)

_IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_GUARDED = {"Content-Security-Policy": POLICY}


class VariableName(Parameters):
    name: str
    """As in the table of variables."""


class PlotEntry(BaseModel, use_attribute_docstrings=True):
    name: str
    """For the plot's path."""
    title: str
    """Its heading in the report."""
    caption: str
    """How to read it."""


class PlotList(BaseModel, use_attribute_docstrings=True):
    items: list[PlotEntry]
    """All of them."""
    next_cursor: None = None
    """Always null."""


@router.get("/v1/jobs/{job_id}/report", **file_route("text/html"))
async def get_report(job_id: str, stored: StoredResult, service: Service, caller: Caller) -> Response:
    """One self-contained HTML file, which works offline and prints well."""
    job = await service.read(jobs.get, caller.project, job_id)
    data = await service.read(datasets.get, caller.project, job.dataset_id) if job.dataset_id else None
    labels = {"Data": data.name if data else None, "Reference": job.reference, "Job": job_id}
    reading = ReadingRecord.model_validate(data.description) if data else None
    known = {name: text for name, text in labels.items() if text}
    report = await stored.in_helper(DRAWING, _report, known, job.dataset_id, reading)
    return Response(report, headers=_GUARDED, media_type="text/html")


@router.get("/v1/jobs/{job_id}/plots")
async def list_plots(stored: StoredResult) -> PlotList:
    """The plots of this result, in the order of its report."""
    return await stored.in_helper(DRAWING, _plot_list)


@router.get("/v1/jobs/{job_id}/plots/{name}.{format}", **file_route(*_IMAGE_TYPES.values()))
async def get_plot(name: str, format: Literal["svg", "png"], stored: StoredResult) -> Response:
    """One plot, by its name in the list of plots."""
    image = await stored.in_helper(DRAWING, _plot, name, format)
    return Response(image, headers=_GUARDED, media_type=_IMAGE_TYPES[format])


@router.get("/v1/jobs/{job_id}/variable.{format}", **file_route(*_IMAGE_TYPES.values()))
async def get_variable_plot(
    job_id: str,
    format: Literal["svg", "png"],
    query: Annotated[VariableName, Query()],
    service: Service,
    visit: Visit,
) -> Response:
    """Any one variable against the outcome, selected or not, in the samples that the job used."""
    job, spec = await service.read(jobs.get_with_spec, visit.project, job_id)
    image = await visit.in_helper(
        DRAWING, _variable_plot, service.settings, job.dataset_id, spec, query.name, format
    )
    return Response(image, headers=_GUARDED, media_type=_IMAGE_TYPES[format])


def _report(
    stored: bytes, labels: dict[str, str], dataset_id: str | None, reading: ReadingRecord | None
) -> bytes:
    from rfselect.report.html import render

    result: Result = Result.from_bytes(stored)
    result.run.reading = result.run.reading or reading  # A result of version 0.1.0 was stored without it.
    return render(result, labels, dataset_id=dataset_id).encode()


def _plot_list(stored: bytes) -> PlotList:
    from rfselect.report.plots.figures import plots_of

    plots = plots_of(Result.from_bytes(stored)).items()
    return PlotList(
        items=[PlotEntry(name=name, title=plot.title, caption=plot.caption) for name, plot in plots]
    )


def _plot(stored: bytes, name: str, format: str) -> bytes:
    from rfselect.report.plots import figures as plots

    with _or_not_found():
        chart = plots.draw(Result.from_bytes(stored), name)
    return _image(chart, format)


def _variable_plot(settings: Settings, dataset_id: str | None, filled: str, name: str, format: str) -> bytes:
    from rfselect.methods.shown import shown_variable
    from rfselect.problem.problem import make_problem
    from rfselect.report.plots.figures import drawn
    from rfselect.report.plots.sample_plots import one_variable

    spec = parse_spec(json.loads(filled))
    if dataset_id is None or not isinstance(spec, Analysis):
        raise NotFound(f"A {spec.kind} job has no table of variables.", "unknown_plot")
    problem = make_problem(matrices.whole(settings, dataset_id), spec)
    with _or_not_found():
        figures = shown_variable(problem, name)
    return _image(drawn(Plot(name, "", partial(one_variable, figures, name, problem.spec))), format)


@contextmanager
def _or_not_found() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise NotFound(error.detail, error.code) from None


def _image(chart: "Chart", format: str) -> bytes:
    from rfselect.report.plots import images

    return images.to_png(chart) if format == "png" else images.to_svg(chart).encode()
