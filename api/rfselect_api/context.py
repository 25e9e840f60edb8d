"""What every route needs: the service's shared parts, and the caller."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPBearer

from rfselect_api.allowances import Allowance
from rfselect_api.problems import Refusal, documented, invalid_request
from rfselect_api.waiting import Watcher
from rfselect_store import endings
from rfselect_store.broker import Doorbell
from rfselect_store.database import Answer, Arguments, connect
from rfselect_store.models import Key
from rfselect_store.settings import Settings


def _in_thread(action: Callable[Arguments, Answer]) -> Callable[Arguments, Coroutine[Any, Any, Answer]]:
    async def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        return await to_thread.run_sync(partial(action, *args, **kwargs), abandon_on_cancel=True)

    return run


class Context:
    """`await read(query, *args)`, `write` and `delete` each run a store function in a transaction."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = connect(settings)
        self.read, self.write = _in_thread(self.database.read), _in_thread(self.database.write)
        self.delete = _in_thread(self.database.delete)
        self.allowances: dict[str, Allowance] = defaultdict(
            lambda: Allowance(settings.max_requests_per_minute)
        )
        self.doorbell = Doorbell(settings)
        self.watcher = Watcher(lambda ids: self.read(endings.still_pending, ids))
        self.background: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Answer]) -> asyncio.Task[Answer]:
        """Run something that may outlast its request."""
        task = asyncio.create_task(work)
        self.background.add(task)
        task.add_done_callback(self.background.discard)
        return task


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _caller(request: Request, _: Annotated[object, Depends(HTTPBearer(scheme_name="key"))]) -> Key:
    """The key that the gate has checked, before any of the body was read."""
    key: Key = request.state.key
    return key


Service = Annotated[Context, Depends(_context)]
Caller = Annotated[Key, Depends(_caller)]


async def require_administrator(caller: Caller) -> None:
    if not caller.admin:
        raise Refusal(403, "administrators_only", "This call needs an administrator's key.")


async def _refuse_repeated_parameters(request: Request) -> None:
    """FastAPI would use the last and drop the rest. Only uploads take lists."""
    for name in request.query_params if request.method != "POST" else ():
        if len(request.query_params.getlist(name)) > 1:
            raise invalid_request(f"query.{name}: give it only once.")


def keyed_router(tag: str, administrators_only: bool = False) -> APIRouter:
    """A router for paths under /v1, with the problems that any of them may answer."""
    return APIRouter(
        tags=[tag],
        dependencies=[
            Depends(require_administrator if administrators_only else _caller),
            Depends(_refuse_repeated_parameters),
        ],
        responses=documented(401, 403 if administrators_only else 404, 413, 422, 429, 503, 507),
    )
