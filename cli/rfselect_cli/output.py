"""What a command shows while a job runs, and what it writes and prints afterwards."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from rfselect.errors import Notice
    from rfselect.result import Result


@contextmanager
def progress_bar(
    out: Path | None, warnings: Sequence["Notice"] = ()
) -> Iterator[Callable[[float], None] | None]:
    """On standard error. `out` is made first, so that a bad path costs no computation."""
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
    for warning in warnings:
        typer.echo(f"Warning: {warning.detail}", err=True)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rfselect").setLevel(logging.INFO)
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Growing forests", total=1)
        yield lambda fraction: bar.update(task, completed=fraction)


def show_result(result: "Result", out: Path | None, as_json: bool) -> None:
    from rfselect.data.export import write_csv

    document = result.document.model_dump_json(indent=2)
    if out is not None:
        (out / "result.json").write_text(document + "\n", encoding="utf-8")
        with (out / "variables.csv").open("w", encoding="utf-8", newline="") as stream:
            write_csv(result.table, stream)
    typer.echo(document if as_json else "\n".join(result.document.selected))
