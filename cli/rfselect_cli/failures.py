"""How a command ends on bad input: one message on standard error, and exit status 2."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from rfselect.wording import printable


@contextmanager
def reported_failures() -> Iterator[None]:
    from pydantic import ValidationError

    from rfselect.errors import InputError, invalid_spec

    try:
        yield
    except BrokenPipeError:
        raise  # The reader has enough, as `head` does. Typer ends quietly.
    except (InputError, ValidationError, OSError) as error:
        cause = invalid_spec(error) if isinstance(error, ValidationError) else error
        typer.echo(f"Error: {printable(str(cause))}", err=True)
        raise typer.Exit(2) from None
