"""The report as one HTML file that needs nothing else, and its short form for notebooks."""

from base64 import b64encode

import jinja2

from rfselect import registry
from rfselect.report import kinds, policy
from rfselect.report.text import reading, references, repeating
from rfselect.result import Result
from rfselect.wording import duration, joined, quoted, shortened

_NOTEBOOK_ROWS = 10

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["shortened"] = shortened


def render(
    result: Result,
    labels: dict[str, str] | None = None,
    *,
    dataset_id: str | None = None,
    in_python: bool = False,
) -> str:
    """`labels` say which job and data this is. The keywords say where it ran, and so how to repeat it."""
    from rfselect.report.plots import images
    from rfselect.report.plots.figures import drawn

    report, figures = kinds.report_of(result), []
    for name, plot in report.plots().items():
        drawing = images.to_svg(drawn(plot), prefix=f"{name}-")
        link = f"data:image/svg+xml;base64,{b64encode(drawing.encode()).decode()}"
        figures.append({"name": name, "plot": plot, "svg": drawing, "link": link})
    paragraph, recommended = kinds.methods_paragraph(result), report.recommended()
    return _TEMPLATES.get_template("report.html").render(
        policy=policy,
        title=registry.job_kind(result.kind).title,
        run=result.run,
        labels=labels or {},
        overview=report.overview(),
        warnings=result.all_warnings,
        figures=figures,
        recommended=recommended and repeating.printed(recommended, result.run, dataset_id),
        paragraph=paragraph,
        references=references.cited_in(paragraph),
        record=_record(result),
        spec=repeating.printed(result.run.spec, result.run, dataset_id),
        in_python=in_python,
    )


def notebook(result: Result) -> str:
    overview = kinds.overview(result)
    return _TEMPLATES.get_template("notebook.html").render(
        overview=overview,
        whole=next(iter(kinds.report_of(result).csv_tables()), "summary"),
        warnings=result.all_warnings,
        tables=[table.brief(_NOTEBOOK_ROWS) for table in overview.tables[:1]],
    )


def _record(result: Result) -> dict[str, str]:
    run = result.run
    record = reading.record(run.reading) | ({"Data (SHA-256)": run.sha256} if run.sha256 else {})
    for what, usage in (("Samples", run.samples), ("Variables", run.variables)):
        for group in usage.left_out if usage else []:
            names = [*map(quoted, group.names[:20]), *group.names[20:]]
            record[f"{what} left out: {group.reason}"] = joined(names, 20)
    if "seed" in run.spec:
        record["Seed"] = str(run.spec["seed"])
    return record | {
        "Software": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
        "Run": f"{run.started_at:%Y-%m-%d %H:%M:%S} UTC, {duration(run.seconds)}, threads: {run.threads}",
    }
