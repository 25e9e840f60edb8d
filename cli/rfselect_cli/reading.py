"""The data file and its reading options, for every command that reads one."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rfselect_cli.failures import reported_failures
from rfselect_cli.options import option_parameter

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
    "repeats": (str, "RULE", "For a long table's repeated pairs: mean, median, sum, first or last."),
    "normalize": (str, "HOW", "none, or cpm for counts per million."),
    "quantity": (str, "FAMILY", "MaxQuant's family of columns, such as iBAQ."),
    "samples_id_column": (str, "COLUMN", "The sample sheet's column of ids."),
    "samples_worksheet": (str, "NAME", "The sheet to read, where the sample sheet is a workbook."),
    "delimiter": (str, "NAME", "comma, tab, semicolon, pipe or space."),
    "decimal": (str, "MARK", "point or comma."),
    "header_line": (int, "N", "The line that holds the column names."),
}
_File = Annotated[Path, typer.Argument(metavar="FILE", help="The data: a table, or a format of the field.")]


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command FILE and the reading options, and call it with the `Reading` as its first argument.

    Put it below `@commands.command()`. The first parameter's annotation is never evaluated, so it may be
    the text "Reading". Bad input in the command itself is reported too.
    """

    @functools.wraps(command)
    def run(file: Path, samples: Path | None, **arguments: Any) -> None:
        with reported_failures():
            from rfselect.data.options import ReadOptions
            from rfselect.data.reading import read_dataset

            given = {name: arguments.pop(name) for name in ReadOptions.model_fields}
            options = ReadOptions(**{name: value for name, value in given.items() if value is not None})
            command(read_dataset(file, samples, options), **arguments)

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = list(inspect.signature(command).parameters.values())[1:]
    parameters = [inspect.Parameter("file", keyword, annotation=_File)]
    parameters += [parameter.replace(kind=keyword) for parameter in own]
    parameters += [option_parameter(name, *described, _PANEL) for name, described in _OPTIONS.items()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
