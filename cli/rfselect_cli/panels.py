"""`rfselect panel` and `predict`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rfselect_cli.options import AsJson, Out, Threads, option, takes_analysis
from rfselect_cli.output import run_and_show
from rfselect_cli.reading import reads_data
from rfselect_cli.request import Request, SpecFile

if TYPE_CHECKING:
    from rfselect.data.reading import Reading

commands = typer.Typer()


@commands.command()
@reads_data
@partial(takes_analysis, without=("method", "alpha", "importance", "forest", "hidden_factors"))
def panel(
    reading: "Reading",
    request: Request,
    size: Annotated[str | None, option("N", "At most this many variables, or auto. By default 10.")] = None,
    model: Annotated[str | None, option("KIND", "auto, forest or linear.")] = None,
    folds: Annotated[int | None, option("N", "Folds of the cross-validation. By default 10.")] = None,
    cv_repeats: Annotated[int | None, option("N", "Cross-validation runs. By default up to 3.")] = None,
    out: Out = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Choose a few variables that predict the outcome, and measure how well. --out keeps the model."""
    from rfselect.panels.specs import Panel
    from rfselect.running import run_job

    most = int(size) if size and size.isdecimal() else size
    request = request.adding(
        {"kind": "panel", "size": most, "model": model, "folds": folds, "cv_repeats": cv_repeats}
    )
    job = partial(run_job, Panel, reading.dataset, request.to_run, threads)
    run_and_show(job, request, reading, out, as_json)


@commands.command()
@reads_data
def predict(
    reading: "Reading",
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The model.rfselect of a panel.")],
    outcome: Annotated[
        str | None, option("COLUMN", "The outcome to validate against. By default the panel's own.")
    ] = None,
    event: Annotated[str | None, option("COLUMN", "For survival, the column of events.")] = None,
    event_value: Annotated[str | None, option("VALUE", "The value that marks an event.")] = None,
    groups: Annotated[str | None, option("COLUMN", "The column of subjects, in a validation.")] = None,
    strata: Annotated[
        list[str] | None, option("COLUMN", "Batches to compare within. Repeat for more.")
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
    threads: Threads = None,
) -> None:
    """Predict new samples with a panel's model. If FILE holds their outcome, this also validates it."""
    from rfselect.panels.model import load_model
    from rfselect.panels.specs import Prediction
    from rfselect.running import run_job

    if (
        out
        and (out / "result.json").is_file()
        and b'"kind": "panel"' in (out / "result.json").read_bytes()[:30]
    ):
        raise typer.BadParameter(
            f"{out} holds a panel's result, which this would replace.", param_hint="--out"
        )
    options = {"outcome": outcome, "outcome.event": event, "outcome.event_value": event_value}
    request = Request(SpecFile()).adding(
        {"kind": "prediction", **options, "groups": groups, "strata": strata}
    )
    job = partial(
        run_job, Prediction, reading.dataset, request.to_run, threads, model=load_model(model).to_bytes()
    )
    run_and_show(job, request, reading, out, as_json)
