"""The options of an analysis, for every command that runs one."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from rfselect.registry import METHODS
from rfselect.wording import joined
from rfselect_cli.failures import reported_failures
from rfselect_cli.request import Request, SpecFile


def _spec_file(path: str) -> SpecFile:
    with reported_failures():
        return SpecFile.read(Path(path))


Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write the result, the table and the report here.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")]
Threads = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="By default all cores. Changes no result.")
]
Spec = Annotated[
    SpecFile | None,
    typer.Option(
        parser=_spec_file,
        metavar="FILE",
        help="A JSON file with any fields of the job, or an earlier result to repeat. Options override it.",
    ),
]

_PANEL = "The analysis"
# Each option's place in the analysis, its type, its metavar and its help.
_OPTIONS: dict[str, tuple[str, Any, str | None, str]] = {
    "outcome": ("outcome", str, "COLUMN", "The outcome. For survival, the time."),
    "event": ("outcome.event", str, "COLUMN", "For survival, the column of events."),
    "event_value": ("outcome.event_value", str, "VALUE", "The value that marks an event, unless 1 or true."),
    "task": ("task", str, "TASK", "classification or regression, where the outcome leaves a doubt."),
    "method": ("method.name", str, "NAME", f"{joined(list(METHODS), last='or')}. By default the first."),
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
    "where": ("where", list[str], "COLUMN=VALUE", "Analyse only such samples. Repeat for more."),
    "strata": ("strata", list[str], "COLUMN", "The column of batches, or false for none. Repeat for more."),
    "groups": ("groups", str, "COLUMN", "The column of subjects with several samples, or false for none."),
    "covariate": ("covariates", list[str], "COLUMN", "A column to adjust for. Repeat for more."),
    "hidden_factors": ("hidden_factors", str, "N", "Unmeasured factors to adjust for: a number, or auto."),
    "scaling": ("scaling", str, "HOW", "auto, none, depth for counts, or ratios for other amounts."),
    "min_prevalence": (
        "min_prevalence",
        float,
        "SHARE",
        "Leave out variables that are present in a smaller share of the samples.",
    ),
    "seed": ("seed", int, "N", "Drawn and reported when left out."),
}


def option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def given(**fields: Any) -> dict[str, Any]:
    """The options that were not left out."""
    return {name: value for name, value in fields.items() if value is not None}


def option_parameter(name: str, kind: Any, metavar: str | None, text: str, panel: str) -> inspect.Parameter:
    """An option that may be left out, to add to a command's signature."""
    flag = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, rich_help_panel=panel)
    annotation = Annotated[kind | None, flag]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _design_fields(where: list[str] | None, strata: list[str] | None, groups: str | None) -> dict[str, Any]:
    wanted: dict[str, list[str]] = {}
    for condition in where or []:
        column, equals, value = condition.partition("=")
        if not equals:
            raise typer.BadParameter(f"write COLUMN=VALUE, not {condition!r}.", param_hint="--where")
        wanted.setdefault(column, []).append(value)
    fields = {"strata": strata[0] if strata and len(strata) == 1 else strata, "groups": groups}
    return {name: False if own == "false" else own for name, own in fields.items()} | {
        "where": wanted or None
    }


def takes_analysis(command: Callable[..., None], without: tuple[str, ...] = ()) -> Callable[..., None]:
    """Replace a command's `request` parameter by options, and pass it the `Request` that they make."""
    offered = {name: entry for name, entry in _OPTIONS.items() if name not in without}

    @functools.wraps(command)
    def run(*leading: Any, spec: SpecFile | None, **arguments: Any) -> None:
        options = {path: arguments.pop(name) for name, (path, *_) in offered.items()}
        options |= _design_fields(options["where"], options["strata"], options["groups"])
        command(*leading, request=Request(spec or SpecFile()).adding(options), **arguments)

    first, *own = (each for each in inspect.signature(command).parameters.values() if each.name != "request")
    added = [
        option_parameter(name, kind, metavar, text, _PANEL)
        for name, (_, kind, metavar, text) in offered.items()
    ]
    added.append(inspect.Parameter("spec", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Spec))
    own = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in own]
    run.__signature__ = inspect.Signature([first, *added, *own])  # type: ignore[attr-defined]
    return run
