"""Helper processes, for work that would stall the event loop or might exhaust memory."""

import os
import signal
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_process

from rfselect_store.logs import frames

Arguments = TypeVarTuple("Arguments")
Answer = TypeVar("Answer")

_BRIEF_WORK = CapacityLimiter(3)
READERS = CapacityLimiter(3)
"""Reading a file can take minutes, so it never occupies the helpers that other requests need."""


async def in_helper(
    function: Callable[[*Arguments], Answer], *args: *Arguments, limiter: CapacityLimiter = _BRIEF_WORK
) -> Answer:
    """Call a module-level function in a helper process. What it raises is raised here."""
    answer: Answer = await to_process.run_sync(_call, function, args, cancellable=True, limiter=limiter)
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
            time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
