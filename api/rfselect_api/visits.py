"""Work on behalf of one request: done in its project's turn, and dropped when its client leaves."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from rfselect_api.context import Caller
from rfselect_api.helpers import Answer, Arguments, Lane


@dataclass(frozen=True)
class _Visit:
    """Use it only once the request's body has been read."""

    project: str
    receive: Receive

    async def in_helper(
        self, lane: Lane, function: Callable[[*Arguments], Answer], *args: *Arguments
    ) -> Answer:
        return await self.unless_gone(lane.run(self.project, function, *args))

    async def unless_gone(self, work: Coroutine[Any, Any, Answer]) -> Answer:
        working, leaving = asyncio.create_task(work), asyncio.create_task(self._departure())
        try:
            done, _ = await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            leaving.cancel()
        if working not in done:
            raise ClientDisconnect
        return working.result()

    async def _departure(self) -> None:
        while (await self.receive())["type"] != "http.disconnect":
            pass


async def _visit(request: Request, caller: Caller) -> _Visit:
    return _Visit(caller.project, request.receive)


Visit = Annotated[_Visit, Depends(_visit)]
