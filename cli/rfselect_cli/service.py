"""The commands that run the service."""

import os
import platform
import signal
import socket
import sys
import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Annotated

import typer

from rfselect_cli import keys
from rfselect_cli.failures import reported_failures
from rfselect_cli.startup import prepared_settings
from rfselect_store.loading import loading_for_good

if TYPE_CHECKING:
    from rfselect_store.settings import Settings

commands = typer.Typer()
commands.add_typer(keys.commands, name="keys")

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")]


@commands.command()
def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the API and a worker together, with no set-up."""
    _require_linux()
    if sys.stderr.isatty():
        os.environ.setdefault("RFSELECT_LOG_LEVEL", "warning")
    with reported_failures():
        listener = _listen(host, port)
        settings = prepared_settings(migrate=True)
        generated_key = None if settings.admin_key else _generated_key(settings)
        _set_administrator(settings, generated_key)

    def greet() -> None:
        address = _announce(listener)
        if generated_key is None:
            typer.echo("Sign in with the key in RFSELECT_ADMIN_KEY.")
        elif sys.stdout.isatty():
            typer.echo(f"Sign in at {address}/#key={generated_key}")
            typer.echo(f"For scripts: Authorization: Bearer {generated_key}")
        else:
            typer.echo(f"Sign in with the key in {settings.data_dir / 'admin.key'}")

    _exit_on_signals()
    # The same id after a crash lets this worker take its own parts back without waiting for their leases.
    with _running_worker(settings, str(settings.data_dir)):
        _run_api(settings, listener, greet)


@commands.command()
def api(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Run the API alone."""
    _require_linux()
    with reported_failures():
        settings = prepared_settings()
        _set_administrator(settings, None)
        listener = _listen(host, port)
    _exit_on_signals()
    _run_api(settings, listener, lambda: _announce(listener))


@commands.command()
def worker(
    slots: Annotated[int | None, typer.Option(min=1, help="Parts computed at once (RFSELECT_SLOTS).")] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="Threads per slot (RFSELECT_THREADS).")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Run nothing: exit with 0 if a worker on this host is alive.")
    ] = False,
) -> None:
    """Run a worker alone. On SIGTERM it hands its work back and stops."""
    _require_linux()
    for name, value in (("RFSELECT_SLOTS", slots), ("RFSELECT_THREADS", threads)):
        if value:
            os.environ[name] = str(value)
    with reported_failures():
        settings = prepared_settings()
    if check:
        raise typer.Exit(0 if _host_has_worker(settings) else 1)
    _exit_on_signals()
    with _running_worker(settings, uuid.uuid4().hex[:8]):
        while True:
            signal.pause()


@commands.command()
def migrate() -> None:
    """Create the database's tables, or bring them up to date."""
    with reported_failures():
        prepared_settings(migrate=True)
    typer.echo("The database is up to date.")


def _run_api(settings: "Settings", listener: socket.socket, on_started: Callable[[], object]) -> None:
    with loading_for_good():
        from rfselect_api.server import run_api

    run_api(settings, listener, on_started)


def _running_worker(settings: "Settings", name: str) -> AbstractContextManager[None]:
    with loading_for_good():
        from rfselect_worker.supervisor import running_worker

    return running_worker(settings, f"{socket.gethostname()}:{name}")


def _require_linux() -> None:
    if platform.system() != "Linux":
        typer.echo(
            "Error: The service runs only on Linux, so use Docker, WSL or `rfselect select` here.", err=True
        )
        raise typer.Exit(2)


def _host_has_worker(settings: "Settings") -> bool:
    from rfselect_store.database import connect
    from rfselect_store.overview import live_workers

    workers = connect(settings).read(live_workers)
    return any(worker.id.startswith(f"{socket.gethostname()}:") for worker in workers)


def _exit_on_signals() -> None:
    for name in (signal.SIGTERM, signal.SIGINT):
        signal.signal(name, lambda *_: sys.exit(0))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise OSError(f"cannot listen: {error.strerror}. Choose another --port or --host.") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    typer.echo(f"rfselect is listening on {address}")
    return address


def _generated_key(settings: "Settings") -> str:
    from rfselect_store.keys import new_secret

    path = settings.folder() / "admin.key"
    if not path.exists() or not path.read_text().strip():
        path.write_text(new_secret() + "\n")
    return path.read_text().strip()


def _set_administrator(settings: "Settings", generated_key: str | None) -> None:
    from rfselect_store.database import connect
    from rfselect_store.keys import set_first_administrator

    if secret := settings.admin_key.get_secret_value() if settings.admin_key else generated_key:
        connect(settings).write(set_first_administrator, secret)
