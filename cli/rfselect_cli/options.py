"""The options of an analysis, for every command that runs one."""

import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rfselect.wording import METHOD_NAMES, joined

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write the result, the table and the report here.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]
Threads = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="By default all cores. Changes no result.")
]

_PANEL = "The analysis"
# Each option's place in the analysis, its type, its metavar and its help.
_OPTIONS: dict[str, tuple[str, Any, str | None, str]] = {
    "outcome": ("outcome", str, "COLUMN", "The outcome. For survival, the time."),
    "event": ("outcome.event", str, "COLUMN", "For survival, the column of events."),
    "event_value": ("outcome.event_value", str, "VALUE", "The value that marks an event, unless 1 or true."),
    "task": ("task", str, "TASK", "classification or regression, where the outcome leaves a doubt."),
    "method": ("method.name", str, "NAME", f"{joined(list(METHOD_NAMES), last='or')}. By default the first."),
    "alpha": (
        "method.alpha",
        float,
        "LEVEL",
        "The method's level: for calibrated, the false discovery rate.",
    ),
    "importance": ("importance.name", str, "NAME", "By default the method's own."),
    "forest": ("forest.kind", str, "KIND", "cart or cforest."),
    "trees": ("forest.trees", int, "N", "Trees per forest."),
    "classes": (
        "classes",
        list[str],
        "LEVEL",
        "Analyse only these classes, the reference first. Repeat for more.",
    ),
    "exclude": ("exclude", list[str], "COLUMN", "A predictor to leave out. Repeat for more."),
    "include": ("include", list[str], "COLUMN", "An annotation to add as a predictor. Repeat for more."),
    "categorical": ("categorical", list[str], "COLUMN", "Numbers that are categories. Repeat for more."),
    "exclude_samples": ("exclude_samples", list[str], "ID", "A sample to leave out. Repeat for more."),
    "strata": ("strata", str, "COLUMN", "The column of batches."),
    "groups": ("groups", str, "COLUMN", "The column of subjects with several samples."),
    "seed": ("seed", int, "N", "Drawn and reported when left out."),
    "spec": ("", Path, "FILE", "A JSON file with any fields of the analysis. Other options override it."),
}


def given(**fields: Any) -> dict[str, Any]:
    """The options that were not left out."""
    return {name: value for name, value in fields.items() if value is not None}


def option_parameter(name: str, kind: Any, metavar: str | None, text: str, panel: str) -> inspect.Parameter:
    """An option that may be left out, to add to a command's signature."""
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel=panel)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def takes_analysis(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `analysis` parameter by options, and pass it the fields that they make."""

    @functools.wraps(command)
    def run(*leading: Any, **arguments: Any) -> None:
        options = {path: arguments.pop(name) for name, (path, *_) in _OPTIONS.items()}
        command(*leading, analysis=_fields(options.pop(""), options), **arguments)

    first, *own = (each for each in inspect.signature(command).parameters.values() if each.name != "analysis")
    added = [
        option_parameter(name, kind, metavar, text, _PANEL)
        for name, (_, kind, metavar, text) in _OPTIONS.items()
    ]
    own = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in own]
    run.__signature__ = inspect.Signature([first, *added, *own])  # type: ignore[attr-defined]
    return run


def read_spec(path: Path) -> dict[str, Any]:
    """A spec, or a whole result, whose `run.spec` is then taken."""
    from rfselect.errors import InputError

    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}", "invalid_spec") from None
    if isinstance(fields, dict) and isinstance(fields.get("run"), dict):
        fields = fields["run"].get("spec")
    if not isinstance(fields, dict):
        raise InputError(f"{path} must hold one JSON object.", "invalid_spec")
    return fields


def _fields(spec: Path | None, options: dict[str, Any]) -> dict[str, Any]:
    fields = read_spec(spec) if spec else {}
    for path, value in given(**options).items():
        name, _, inner = path.partition(".")
        if not inner:
            fields[name] = value
            continue
        outer = fields.get(name) or ({"name": "calibrated"} if name == "method" else {})
        if not isinstance(outer, dict):
            outer = {"time" if name == "outcome" else "name": outer}
        # One method's options mean nothing to another.
        renamed = inner == "name" and outer.get("name") != value
        fields[name] = {inner: value} if renamed else outer | {inner: value}
    return fields
