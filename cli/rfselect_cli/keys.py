"""`rfselect keys`: manage API keys straight in the database. Each key is printed as one line of JSON."""

from typing import Annotated

import typer

from rfselect_cli.failures import reported_failures
from rfselect_cli.startup import prepared_settings

commands = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@commands.command()
def create(
    user: Annotated[str, typer.Option(help="Who holds the key. Users take turns in the queue.")],
    project: Annotated[str | None, typer.Option(help="By default the user's own.")] = None,
    admin: Annotated[bool, typer.Option("--admin", help="May manage keys and see the queue.")] = False,
) -> None:
    """Make a key. It and its webhook secret are shown only now."""
    from rfselect_store import keys
    from rfselect_store.database import connect

    with reported_failures():
        request = keys.KeyRequest(user=user, project=project, admin=admin)
        typer.echo(connect(prepared_settings()).write(keys.create, request).model_dump_json())


@commands.command("list")
def list_keys() -> None:
    """List the keys, newest first, without their secrets."""
    from rfselect_store import keys
    from rfselect_store.database import connect
    from rfselect_store.paging import Window

    with reported_failures():
        found, _ = connect(prepared_settings()).read(keys.listing, Window(limit=1_000_000))
    for key in found:
        typer.echo(keys.KeySummary.model_validate(key).model_dump_json())


@commands.command()
def revoke(key_id: Annotated[str, typer.Argument(help="The id, which starts with key_.")]) -> None:
    """Refuse a key from now on. Its project keeps its datasets and jobs."""
    from rfselect_store import keys
    from rfselect_store.database import connect

    with reported_failures():
        connect(prepared_settings()).write(keys.revoke, key_id)
