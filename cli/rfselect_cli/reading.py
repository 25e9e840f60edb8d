"""The data file and its reading options, for every command that reads one."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rfselect.wording import printable
from rfselect_cli.failures import reported_failures
from rfselect_cli.options import given, option_parameter
from rfselect_cli.output import FILES_WRITTEN
from rfselect_cli.request import SpecFile

_PANEL = "Reading the file"
_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "samples": (Path, "SHEET", "A sample sheet, joined by id, or a CLS file."),
    "orientation": (str, "LAYOUT", "samples_in_rows or samples_in_columns."),
    "id_column": (str, "COLUMN", "The column of sample ids (of variable names, with samples in columns)."),
    "annotations": (list[str], "COLUMN", "A column that is not a measurement. Repeat for more."),
    "missing": (list[str], "TEXT", "A text that means missing, such as n.d. or '<*'. Repeat for more."),
    "text_columns": (list[str], "COLUMN", "A column of categories that look like numbers. Repeat for more."),
    "worksheet": (str, "NAME", "The workbook's sheet to read."),
    "long": (list[str], "SAMPLE,VARIABLE,VALUE", "The columns of a table with one measurement a row."),
    "repeats": (str, "RULE", "For replicates in a long table: mean, median, sum, first or last."),
    "normalize": (str, "HOW", "none, or cpm for counts per million."),
    "quantity": (str, "FAMILY", "Which of a sample's several values to read, such as iBAQ."),
    "layer": (str, "NAME", "Which of a file's matrices to read, such as h5ad's raw."),
    "samples_id_column": (str, "COLUMN", "The sample sheet's column of ids."),
    "samples_worksheet": (str, "NAME", "The worksheet that holds the sample sheet."),
    "samples_header_line": (int, "N", "The line that holds the sample sheet's column names."),
    "delimiter": (str, "NAME", "comma, tab, semicolon, pipe or space."),
    "decimal": (str, "MARK", "point or comma."),
    "header_line": (int, "N", "The line that holds the column names."),
}
_File = Annotated[Path, typer.Argument(metavar="FILE", help="The data: a table, or a tool's own export.")]


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command FILE and the reading options, and call it with the `Reading` as its first argument.

    Put it below `@commands.command()`. The first parameter's annotation is never evaluated, so it may be
    the text "Reading". Bad input in the command itself is reported too.
    """

    @functools.wraps(command)
    def run(file: Path, samples: Path | None, **arguments: Any) -> None:
        with reported_failures():
            from rfselect.data.options import ReadOptions
            from rfselect.data.reading import read_files

            _check_not_overwritten([file, samples], arguments.get("out"))
            options = given(**{name: arguments.pop(name) for name in ReadOptions.model_fields})
            if spec := arguments.get("spec"):
                options = _as_before(spec, options, has_sheet=samples is not None)
            command(read_files(file, samples, ReadOptions.of(options)), **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = list(inspect.signature(command).parameters.values())[1:]
    parameters = [parameter.replace(kind=keyword) for parameter in own]
    # FILE follows the command's own arguments, such as MODEL.
    arguments = sum(parameter.default is parameter.empty for parameter in own)
    parameters.insert(arguments, inspect.Parameter("file", keyword, annotation=_File))
    parameters += [option_parameter(name, *described, _PANEL) for name, described in _OPTIONS.items()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def may_read_data(command: Callable[..., None]) -> Callable[..., None]:
    """Like `reads_data`, but without FILE the command gets None."""
    with_file, own = reads_data(command), inspect.signature(command).parameters

    @functools.wraps(with_file)
    def run(file: Path | None, **arguments: Any) -> None:
        if file is not None:
            return with_file(file=file, **arguments)
        if unused := [name for name in given(**arguments) if name not in own]:
            raise typer.BadParameter(f"--{unused[0].replace('_', '-')} needs a FILE to read.")
        with reported_failures():
            return command(None, **{name: value for name, value in arguments.items() if name in own})

    file, *others = inspect.signature(with_file).parameters.values()
    run.__signature__ = inspect.Signature([file.replace(default=None), *others])  # type: ignore[attr-defined]
    return run


def _as_before(spec: SpecFile, options: dict[str, Any], has_sheet: bool) -> dict[str, Any]:
    """The reading options of a run that is repeated, under those given now."""
    from rfselect.data.record import as_flags

    reading = spec.earlier and spec.earlier.reading
    if not reading:
        return options
    if reading.samples_sha256 and not has_sheet:
        typer.echo("The earlier run had a sample sheet. To use it again, give it with --samples.", err=True)
    if kept := {name: value for name, value in reading.options_to_repeat.items() if name not in options}:
        typer.echo(f"Reading as the earlier run did: {printable(as_flags(kept))}", err=True)
    return kept | options


def _check_not_overwritten(inputs: list[Path | None], out: Path | None) -> None:
    from rfselect.errors import InputError

    existing = [out / name for name in FILES_WRITTEN if (out / name).exists()] if out else []
    for path in filter(None, inputs):
        if any(map(path.samefile, existing)):
            raise InputError(f"Results in {out} could replace {path}. Choose another --out.")
