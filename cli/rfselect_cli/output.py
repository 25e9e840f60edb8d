"""What a command shows while a job runs, and what it writes and prints afterwards."""

import gc
import json
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from rfselect.caching import CompilingNotice
from rfselect.wording import printable
from rfselect_cli.request import Request

if TYPE_CHECKING:
    from rfselect.data.reading import Reading
    from rfselect.errors import Notice
    from rfselect.result import Result
    from rfselect.running import Progress

FILES_WRITTEN = (
    "result.json",
    "recommended.json",
    "variables.csv",
    "scores.csv",
    "optima.csv",
    "predictions.csv",
    "model.rfselect",
    "report.html",
)
_ROWS_SHOWN = 20


def echo(text: str) -> None:
    """A letter that the terminal's encoding lacks is spelled out."""
    typer.echo(text.encode(sys.stdout.encoding, "backslashreplace"))


def run_and_show(
    job: Callable[["Progress | None"], "Result"],
    request: Request,
    reading: "Reading | None",
    out: Path | None,
    as_json: bool,
) -> None:
    """`out` is made first, so that a bad path costs no computation."""
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)
    _warn(reading.description.warnings if reading else [])
    with _progress_bar() as progress:
        result = job(progress)
    result.run.request = request.as_given
    result.warnings.extend(request.notices(reading.dataset if reading else None))
    show_result(result, out, as_json)


@contextmanager
def _progress_bar() -> Iterator["Progress | None"]:
    """On standard error, as is what the library logs."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rfselect").setLevel(logging.INFO)
    logging.getLogger("rfselect").addFilter(CompilingNotice())
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Growing forests", total=1)
        yield lambda fraction: bar.update(task, completed=fraction)


def show_result(result: "Result", out: Path | None, as_json: bool) -> None:
    """Printing and writing are both tried."""
    document = result.document.model_dump_json(indent=2)
    try:
        if as_json:
            typer.echo("\n".join(map(printable, document.split("\n"))).encode())
        else:
            _print_summary(result)
        _warn(result.warnings)
    finally:
        if out is not None:
            gc.freeze()  # Or drawing would make the collector go through numba's objects again and again.
            _write_files(result, document, out)
    if out is not None and not as_json:
        echo(f"\nThe report is {out / 'report.html'}, beside the result and its tables.")


def _warn(warnings: Sequence["Notice"]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {printable(warning.detail)}", err=True)


def _print_summary(result: "Result") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from rfselect.report.kinds import overview

    summary = overview(result)
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 120)
    facts = Table.grid(padding=(0, 2))
    seed = {"Seed": str(result.run.spec["seed"])} if "seed" in result.run.spec else {}
    for name, text in (summary.facts | seed).items():
        facts.add_row(name, text)
    table = summary.tables[0].brief(_ROWS_SHOWN)
    rows = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        rows.add_column(column.heading, justify="right" if column.numeric else "left", overflow="fold")
    for at, cells in enumerate(table.rows()):
        rows.add_row(*cells, style="dim" if at in table.muted else None)
    with console.capture() as captured:
        console.print(summary.headline, style="bold")
        for part in (summary.meaning, "", facts, "", rows):
            console.print(part)
        if table.total > rows.row_count:
            console.print(f"and {table.total - rows.row_count:,} more, which --out DIR writes.")
    echo("\n".join(line.rstrip() for line in captured.get().rstrip().split("\n")))


def _write_files(result: "Result", document: str, out: Path) -> None:
    from rfselect.report.export import write_csv
    from rfselect.report.html import render
    from rfselect.report.kinds import report_of

    (out / "result.json").write_text(document + "\n", encoding="utf-8")
    report = report_of(result)
    if recommended := report.recommended():
        (out / "recommended.json").write_text(json.dumps(recommended, indent=2) + "\n")
    for name, table in report.csv_tables().items():
        with (out / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
            write_csv(table, stream)
    for name, content in report.files().items():
        (out / name).write_bytes(content)
    (out / "report.html").write_bytes(render(result).encode())
