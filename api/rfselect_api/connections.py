"""Connections that cannot pile up. uvicorn times out only those that are silent after an answer."""

import asyncio
import resource
import time
from functools import cache

from uvicorn.protocols.http.h11_impl import H11Protocol

_MOST_CONNECTIONS = 10_000


@cache
def most_connections() -> int:
    """A quarter of the file handles, once their limit is raised. An upload takes up to three of its own."""
    _, allowed = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, allowed))
    return min(allowed // 4, _MOST_CONNECTIONS)


class Connection(H11Protocol):
    """Ends when its client completes no request's head or reads no answer, or when others need room."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._idle_since, self._unsent = time.monotonic(), 0
        self._timer = self.loop.call_later(self.timeout_keep_alive, self._check)
        if len(self.connections) > most_connections():
            idle = (other for other in self.connections if isinstance(other, Connection) and other._is_idle)
            min(idle, key=lambda other: other._idle_since, default=self).transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def on_response_complete(self) -> None:
        self._idle_since = time.monotonic()
        super().on_response_complete()

    @property
    def _is_idle(self) -> bool:
        between_requests = self.cycle is None or self.cycle.response_complete
        return (
            between_requests
            and not self.transport.is_closing()
            and not self.transport.get_write_buffer_size()
        )

    def _check(self) -> None:
        unsent, patience = self.transport.get_write_buffer_size(), float(self.timeout_keep_alive)
        if self._is_idle:
            patience -= time.monotonic() - self._idle_since
        if patience <= 0 or 0 < unsent == self._unsent:
            self.transport.abort()
        else:
            self._unsent, self._timer = unsent, self.loop.call_later(patience, self._check)
