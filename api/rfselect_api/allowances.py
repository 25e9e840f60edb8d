"""What one project may ask of this process, so that it cannot crowd the others out."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rfselect_api.connections import most_connections
from rfselect_api.problems import Refusal

_UNREAD_UPLOADS = 64


class Allowance:
    def __init__(self, requests_per_minute: int) -> None:
        self._per_minute = requests_per_minute
        self._full_at = 0.0
        self._open_requests = 0
        self.unread_uploads = asyncio.Semaphore(_UNREAD_UPLOADS)
        """Held from an upload's arrival until it has been read, which may be long after its answer."""
        self.large_body = asyncio.Lock()
        """Held while a large body is in memory."""

    @contextmanager
    def request(self) -> Iterator[None]:
        self._spend()
        if self._open_requests >= (most := most_connections() // 2):
            detail = f"The project has {most:,} requests under way, which is its limit."
            raise Refusal(429, "concurrency_limit", detail, {"Retry-After": "2", "Connection": "close"})
        self._open_requests += 1
        try:
            yield
        finally:
            self._open_requests -= 1

    def _spend(self) -> None:
        """A project may spend a minute's requests at once, and earns them back evenly."""
        moment = time.monotonic()
        debt = max(self._full_at - moment, 0) + 60 / self._per_minute
        if debt > 60:
            detail = f"The project is past its limit of {self._per_minute:,} requests a minute."
            raise Refusal(429, "rate_limit", detail, {"Retry-After": str(math.ceil(debt - 60))})
        self._full_at = moment + debt
