"""`rfselect select`."""

from functools import partial
from typing import TYPE_CHECKING, Any

import typer

from rfselect_cli.options import AsJson, Out, Threads, takes_analysis
from rfselect_cli.output import run_and_show
from rfselect_cli.reading import reads_data

if TYPE_CHECKING:
    from rfselect.data.reading import Reading

commands = typer.Typer()


@commands.command()
@reads_data
@takes_analysis
def select(
    reading: "Reading",
    analysis: dict[str, Any],
    out: Out = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Find the variables that are related to the outcome, with no server."""
    from rfselect.library import run_job
    from rfselect.spec import Analysis

    run_and_show(partial(run_job, Analysis, reading.dataset, analysis, threads), reading, out, as_json)
