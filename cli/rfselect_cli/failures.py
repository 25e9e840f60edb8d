"""How a command ends on bad input: one message on standard error, and exit status 2."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer


@contextmanager
def reported_failures() -> Iterator[None]:
    from pydantic import ValidationError

    from rfselect.errors import InputError, invalid_spec

    try:
        yield
    except (InputError, ValidationError, OSError) as error:
        cause = invalid_spec(error) if isinstance(error, ValidationError) else error
        typer.echo(f"Error: {cause}", err=True)
        raise typer.Exit(2) from None
