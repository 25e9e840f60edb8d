"""The API under uvicorn."""

import socket
from collections.abc import Callable

import uvicorn

from rfselect_api.app import create_app
from rfselect_api.connections import Connection, most_connections
from rfselect_store.settings import Settings


def run_api(settings: Settings, listener: socket.socket, on_started: Callable[[], object]) -> None:
    """Serve until SIGTERM or SIGINT."""
    app = create_app(settings)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            on_started()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Long polls are answered now, instead of being waited for and then cut off.
            app.state.context.watcher.close()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        http=Connection,
        # Connections are accepted this many at a time, before any idle one is closed to make room.
        backlog=most_connections() // 2,
        timeout_keep_alive=settings.client_timeout_seconds,
        timeout_graceful_shutdown=5,
    )
    Server(config).run([listener])
