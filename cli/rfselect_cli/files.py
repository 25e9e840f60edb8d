"""`rfselect inspect`: how a file is read."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from rfselect.wording import printable
from rfselect_cli.output import echo
from rfselect_cli.reading import reads_data

if TYPE_CHECKING:
    from rfselect.data.description import Description, Names
    from rfselect.data.reading import Reading

commands = typer.Typer()


@commands.command()
@reads_data
def inspect(
    reading: "Reading",
    columns: Annotated[bool, typer.Option("--columns", help="List every column instead.")] = False,
    search: Annotated[str | None, typer.Option(help="List the columns whose name holds this text.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Answer in JSON.")] = False,
) -> None:
    """Show how a file is read: its layout, likely outcomes, and what was dropped."""
    from rfselect.data.description import describe_columns

    if columns or search is not None:
        wanted = (search or "").casefold()
        found = [column for column in describe_columns(reading.dataset) if wanted in column.name.casefold()]
        answer: object = [column._asdict() for column in found]
        lines = [
            f"{column.name}  ({column.type} {column.role}, {column.missing:,} missing)"
            f"  {', '.join(column.levels or [])}".rstrip()
            for column in found
        ]
    else:
        answer = {"sha256": reading.dataset.sha256, **reading.description.model_dump()}
        lines = [f"{topic + ':':<16}{text}" for topic, text in _topics(reading.description)]
    echo(json.dumps(answer, indent=2) if as_json else "\n".join(map(printable, lines)))


def _some(names: list[str], count: int) -> str:
    return ", ".join(names[:5]) + (", ..." if count > 5 else "")


def _counted(names: "Names") -> str:
    return f"{names.count:,} ({_some(names.names, names.count)})" if names.count else "none"


def _topics(found: "Description") -> Iterator[tuple[str, str]]:
    dialect = [f"{name.replace('_', ' ')} {value}" for name, value in found.dialect.items()]
    yield "Format", ", ".join([found.format, found.orientation.replace("_", " "), *dialect])
    yield "Samples", f"{found.n_samples:,} ({_some(found.first_samples, found.n_samples) or 'no ids'})"
    yield "Variables", f"{found.n_variables:,} ({_some(found.first_variables, found.n_variables)})"
    yield "Types", f"{found.n_numeric:,} numeric, {found.n_text:,} text"
    where = f", in {found.variables_with_missing:,} variables and {found.samples_with_missing:,} samples"
    yield "Missing values", f"{found.missing_values:,}{where}" if found.missing_values else "none"
    if found.annotations:
        yield "Annotations", ", ".join(found.annotations)
    if sheet := found.sample_sheet:
        unmatched = f"only in the data: {_counted(sheet.only_in_data)}"
        unmatched += f"; only in the sheet: {_counted(sheet.only_in_sheet)}"
        yield (
            "Sample sheet",
            f"{sheet.matched:,} samples matched{' by a rule' * bool(sheet.rule)}; {unmatched}",
        )
    for outcome in found.likely_outcomes:
        levels = ", ".join(f"{level} ({count:,})" for level, count in (outcome.levels or {}).items())
        missing = f"; {outcome.missing:,} missing" if outcome.missing else ""
        yield "Likely outcome", f"{outcome.name}: {levels or 'numeric'}{missing}"
    for dropped in found.dropped:
        yield "Dropped", f"{dropped.what}, {dropped.reason}: {_counted(dropped)}"
    for warning in found.warnings:
        yield "Warning", warning.detail
