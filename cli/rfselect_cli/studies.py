"""`rfselect simulate`, `study`, `tune` and `stability`."""

import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rfselect_cli.failures import reported_failures
from rfselect_cli.options import AsJson, Out, Spec, Threads, given, option, takes_analysis
from rfselect_cli.output import run_and_show
from rfselect_cli.reading import may_read_data, reads_data
from rfselect_cli.request import Request, SpecFile

if TYPE_CHECKING:
    from rfselect.data.reading import Reading

commands = typer.Typer()


_GRID = "Values of a forest field, such as sample_fraction=0.4,1. Repeat for more."
_Crossed = Annotated[
    bool | None,
    typer.Option("--crossed/--one-at-a-time", help="Every combination of the grid, or one change at a time."),
]
_Replicates = Annotated[int | None, option("N", "Simulated data sets, the same for every setting.")]


@commands.command()
def simulate(
    out: Annotated[Path | None, option("FILE", "By default standard output.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 1,
    k: Annotated[int, option("N", "Variables in each of the six blocks.", "--k")] = 10,
    samples: Annotated[int, typer.Option(metavar="N")] = 100,
    variables: Annotated[int, typer.Option(metavar="N")] = 5000,
) -> None:
    """Write example data as CSV. The outcome is `class`; the true variables are blocks 1 to 3."""
    import rfselect
    from rfselect.report.export import write_csv

    with reported_failures():
        table = rfselect.simulate(seed, k=k, samples=samples, variables=variables).table()
        with out.open("w", encoding="utf-8", newline="") if out else nullcontext(sys.stdout) as stream:
            write_csv(table, stream)


@commands.command()
@may_read_data
def study(
    reading: "Reading | None",
    design: Annotated[
        str | None,
        option(
            "NAME", "study_1, type_bias, z_score or correlation; or study_2, which plants effects in FILE."
        ),
    ] = None,
    k: Annotated[int | None, option("N", "For study_1, the variables in each block.", "--k")] = None,
    method: Annotated[list[str] | None, option("NAME", "By default the design's. Repeat for more.")] = None,
    importance: Annotated[list[str] | None, option("NAME", "Repeat for more.")] = None,
    trees: Annotated[int | None, option("N", "Trees per forest.")] = None,
    grid: Annotated[list[str] | None, option("FIELD=A,B", f"{_GRID} Or paper, the published grid.")] = None,
    crossed: _Crossed = None,
    replicates: _Replicates = None,
    seed: Annotated[int | None, option("N", "Drawn and reported when left out.")] = None,
    spec: Spec = None,
    out: Out = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Score methods and settings on simulated data. If interrupted, the same command resumes."""
    from rfselect.caching import cache_folder
    from rfselect.parts import run_plan
    from rfselect.running import new_control
    from rfselect.studies.resuming import resumable
    from rfselect.studies.specs import Study

    request = Request(spec or SpecFile())
    if design is None and not request.file.spec.get("design"):
        design = "study_2" if reading else "study_1"
    options = {
        "kind": "study",
        "design.name": design,
        "design.k": k,
        "methods": method,
        "importances": importance,
        "forest.trees": trees,
        "grid": "paper" if grid == ["paper"] else _grid(grid),
        "crossed": crossed,
        "replicates": replicates,
        "seed": seed,
    }
    request, base = request.adding(options), reading.dataset if reading else None
    with resumable(base, Study.model_validate(request.to_run), out or cache_folder()) as plan:
        run_and_show(lambda bar: run_plan(plan, new_control(threads, bar)), request, reading, out, as_json)


@commands.command()
@reads_data
@takes_analysis
def tune(
    reading: "Reading",
    request: Request,
    grid: Annotated[list[str] | None, option("FIELD=A,B", _GRID)] = None,
    crossed: _Crossed = None,
    replicates: _Replicates = None,
    planted: Annotated[int | None, option("N", "How many variables get an effect.")] = None,
    fdr: Annotated[float | None, option("RATE", "The false discovery rate to hold.")] = None,
    out: Out = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Find the forest settings that suit your data, by planting known effects in it."""
    from rfselect.running import run_job
    from rfselect.studies.specs import Tuning

    own = given(grid=_grid(grid), crossed=crossed, replicates=replicates, planted=planted, fdr=fdr)
    request = request.adding(own | {"kind": "tuning"})
    job = partial(run_job, Tuning, reading.dataset, request.to_run, threads)
    run_and_show(job, request, reading, out, as_json)


@commands.command()
@reads_data
@takes_analysis
def stability(
    reading: "Reading",
    request: Request,
    resamples: Annotated[int | None, option("N", "How often to repeat the selection.")] = None,
    subsample: Annotated[float | None, option("SHARE", "The share of subjects that each one sees.")] = None,
    out: Out = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Repeat a selection on subsamples: how often is each variable chosen, and how well do they predict?"""
    from rfselect.running import run_job
    from rfselect.studies.specs import Stability

    request = request.adding({"kind": "stability", "resamples": resamples, "subsample": subsample})
    job = partial(run_job, Stability, reading.dataset, request.to_run, threads)
    run_and_show(job, request, reading, out, as_json)


def _grid(entries: list[str] | None) -> dict[str, list[str | bool]] | None:
    """Numbers stay text, which the forest's schema converts."""
    from rfselect.errors import InputError

    grid: dict[str, list[str | bool]] = {}
    switches = {"true": True, "false": False}
    for entry in entries or []:
        name, equals, values = entry.partition("=")
        if not equals:
            raise InputError(
                f"--grid takes FIELD=A,B, such as mtry_prop=0.1,0.2, not {entry!r}.", "invalid_spec"
            )
        grid.setdefault(name.strip(), []).extend(
            switches.get(text.lower(), text) for text in map(str.strip, values.split(","))
        )
    return grid or None
