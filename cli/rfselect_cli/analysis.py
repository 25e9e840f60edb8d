"""`rfselect select`."""

from functools import partial
from typing import TYPE_CHECKING

import typer

from rfselect_cli.options import AsJson, Out, Threads, takes_analysis
from rfselect_cli.output import run_and_show
from rfselect_cli.reading import reads_data
from rfselect_cli.request import Request

if TYPE_CHECKING:
    from rfselect.data.reading import Reading

commands = typer.Typer()


@commands.command()
@reads_data
@takes_analysis
def select(
    reading: "Reading",
    request: Request,
    out: Out = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Find the variables that are related to the outcome, with no server."""
    from rfselect.running import run_job
    from rfselect.spec import Analysis

    job = partial(run_job, Analysis, reading.dataset, request.to_run, threads)
    run_and_show(job, request, reading, out, as_json)
