"""The `rfselect` command. Commands import the heavy libraries only when they run."""

from copy import copy
from typing import Any

import typer
from typer.core import TyperCommand, TyperOption

from rfselect_cli import analysis, files, panels, service, studies


class _Command(TyperCommand):
    """Refuses two values for an option that takes one, where Typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        collecting = copy(self)
        collecting.params = [copy(parameter) for parameter in self.params]
        single = [each for each in collecting.params if isinstance(each, TyperOption) and not each.multiple]
        for option in single:
            option.multiple = True
        given = collecting.make_parser(ctx).parse_args(list(args))[0]
        for option in single:
            if len(set(given.get(str(option.name), []))) > 1:
                ctx.fail(f"{option.opts[0]} takes one value, but was given different ones.")
        return super().parse_args(ctx, args)


def _use_own_command(group: typer.Typer) -> None:
    for command in group.registered_commands:
        command.cls = _Command
    for inner in group.registered_groups:
        if inner.typer_instance:
            _use_own_command(inner.typer_instance)


app = typer.Typer(
    help="Which of my measured variables are really related to the outcome?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (analysis, files, panels, studies, service):
    app.add_typer(module.commands)
_use_own_command(app)
