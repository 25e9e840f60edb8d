"""The `rfselect` command. Commands import the heavy libraries only when they run."""

import typer

from rfselect_cli import analysis, files, service, studies

app = typer.Typer(
    help="Which of my measured variables are really related to the outcome?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (analysis, files, studies, service):
    app.add_typer(module.commands)
