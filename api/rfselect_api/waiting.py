"""Long polling: one query at a time serves every waiting client, and none holds a thread or a connection."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable

from rfselect_store.errors import Unavailable

_SHORTEST_PAUSE, _PAUSE_PER_ID, _LONGEST_PAUSE = 0.01, 0.0002, 0.25
_SECONDS_WITHOUT_HINT = 2
_MOST_IDS_PER_QUERY = 5000


class Watcher:
    def __init__(self, still_pending: Callable[[list[str]], Awaitable[set[str]]]) -> None:
        self._still_pending = still_pending
        self._waiters: dict[asyncio.Event, str] = {}
        self._polling: asyncio.Task[None] | None = None
        self._closed = False
        self._hint = asyncio.Event()

    async def wait(self, thing_id: str, seconds: float) -> None:
        """Return when the thing is no longer pending, or the time is up, or the service stops."""
        if self._closed:
            return
        event = asyncio.Event()
        self._waiters[event] = thing_id
        self._hint.set()
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(event.wait(), seconds)
        finally:
            del self._waiters[event]

    def follow(self, listen: Callable[[Callable[[], object]], None]) -> None:
        """Poll when `listen` calls back, and seldom otherwise. That leaves the cores to the workers."""
        loop = asyncio.get_running_loop()

        def hint() -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed, and the process is ending
                loop.call_soon_threadsafe(self._hint.set)

        threading.Thread(target=listen, args=(hint,), daemon=True).start()

    def close(self) -> None:
        self._closed = True
        for event in self._waiters:
            event.set()

    async def _poll(self) -> None:
        while self._waiters:
            self._hint.clear()
            waiters = dict(self._waiters)
            ids, pending = list(set(waiters.values())), set[str]()
            # In an outage every waiter is released, to meet the 503 in its own query.
            with contextlib.suppress(Unavailable):
                for start in range(0, len(ids), _MOST_IDS_PER_QUERY):
                    pending |= await self._still_pending(ids[start : start + _MOST_IDS_PER_QUERY])
            for event, thing_id in waiters.items():
                if thing_id not in pending:
                    event.set()
            # Polling takes a small share of a core, however many wait and however many hints come.
            await asyncio.sleep(min(_SHORTEST_PAUSE + _PAUSE_PER_ID * len(ids), _LONGEST_PAUSE))
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._hint.wait(), _SECONDS_WITHOUT_HINT)
