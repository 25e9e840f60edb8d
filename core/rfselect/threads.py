"""Work on several threads whose answers arrive in a fixed order, so that sums never depend on timing."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_CELLS_AT_ONCE = 1 << 17


def awaited(future: Future[Answer], check: Callable[[], object]) -> Answer:
    """The future's answer. Meanwhile `check` is called ten times a second, and may raise."""
    while not wait([future], 0.1).done:
        check()
    return future.result()


def ordered_map(
    function: Callable[[Item], Answer], items: Sequence[Item], threads: int
) -> Generator[Answer, None, None]:
    """Like `map`, but running a few items ahead. `Executor.map` would hold every answer at once."""
    if threads == 1 or len(items) <= 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(min(threads, len(items)))
    running: deque[Future[Answer]] = deque()
    try:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 3 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def without_blas_threads() -> AbstractContextManager[object]:
    """For work that is shared among our own threads, so that it takes no more cores than it was given."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def column_chunks(columns: int, samples: int) -> list[slice]:
    """Ranges of columns that fit a core's cache, or of rows if the two counts are swapped."""
    width = max(8, _CELLS_AT_ONCE // samples)
    return [slice(start, min(start + width, columns)) for start in range(0, columns, width)]
