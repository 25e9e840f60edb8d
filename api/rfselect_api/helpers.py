"""Helper processes, for work that would stall the event loop or might exhaust memory."""

import asyncio
import importlib
import math
import os
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_process

from rfselect.machine import available_threads
from rfselect_store.loading import loading_for_good
from rfselect_store.logs import frames

Arguments = TypeVarTuple("Arguments")
Answer = TypeVar("Answer")

_SECONDS_TO_FINISH = 2
"""For work that nobody awaits any more, since killing its helper makes the next caller start one."""
_NO_LIMIT = CapacityLimiter(math.inf)
_FIRST_MODULES = ("rfselect_api.app", "rfselect.data.reading", "rfselect.methods.planning")

_starting = asyncio.Lock()
"""Held while the first helpers start, since one more would be ready no sooner."""


class Lane:
    """Helpers for one kind of work. Projects take turns, and none holds all, or over half the cores."""

    def __init__(self, helpers: int) -> None:
        share = max(1, min(helpers - 1, available_threads() // 2))
        self._helpers = asyncio.Semaphore(helpers)
        self._shares: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(share))

    async def run(self, project: str, function: Callable[[*Arguments], Answer], *args: *Arguments) -> Answer:
        async with _starting:
            pass
        async with self._shares[project], self._helpers:
            return await _in_helper(function, *args)


BRIEF = Lane(3)
"""Checking jobs, and the tables of results. The other lanes keep slower work from delaying these."""
LISTING = Lane(2)
SEARCHING = Lane(2)
DRAWING = Lane(2)
READING = Lane(3)


async def start_helpers() -> None:
    """Two, so that one is ready while a project keeps the other busy."""
    async with _starting:
        await asyncio.gather(_in_helper(_load_modules), _in_helper(_load_modules))


def _load_modules() -> None:
    with loading_for_good():
        for module in _FIRST_MODULES:
            importlib.import_module(module)


async def _in_helper(function: Callable[[*Arguments], Answer], *args: *Arguments) -> Answer:
    """Call a module-level function in a helper process. What it raises is raised here."""
    work = asyncio.create_task(
        to_process.run_sync(_call, function, args, cancellable=True, limiter=_NO_LIMIT)
    )
    try:
        await asyncio.wait([work])
    except asyncio.CancelledError:
        await asyncio.gather(asyncio.wait_for(work, _SECONDS_TO_FINISH), return_exceptions=True)
        raise
    answer: Answer = work.result()
    return answer


def _call(function: Callable[..., Answer], args: tuple[object, ...]) -> Answer:
    _end_with_parent()
    try:
        return function(*args)
    except Exception as error:
        vars(error)["remote_frames"] = frames(error)
        raise


@cache
def _end_with_parent() -> None:
    # A signal to the whole group is the parent's to act on. Here it would look like a crash on a bad file.
    for name in (signal.SIGTERM, signal.SIGINT):
        signal.signal(name, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
