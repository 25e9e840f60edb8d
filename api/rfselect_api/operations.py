"""Health, readiness, the queue and metrics."""

import asyncio
from typing import Literal

from anyio import to_thread
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel

from rfselect import __version__
from rfselect_api import metrics
from rfselect_api.context import Context, Service, keyed_router
from rfselect_api.downloads import file_route
from rfselect_api.gate import DATABASE_PATIENCE_SECONDS
from rfselect_store import overview
from rfselect_store.errors import Unavailable

open_router = APIRouter(tags=["operations"])
router = keyed_router("operations", administrators_only=True)


class Health(BaseModel, use_attribute_docstrings=True):
    status: Literal["ok"]
    version: str
    """Of rfselect."""


class Readiness(BaseModel, use_attribute_docstrings=True):
    status: Literal["ready", "no_workers", "unavailable"]
    """With `no_workers`, every call works but jobs stay queued."""
    database: bool
    """Whether it answers."""
    broker: bool
    """Whether it answers."""
    workers: int | None
    """Those that have checked in lately. Null while the database is away."""


@open_router.get("/healthz")
async def health() -> Health:
    """The process is alive."""
    return Health(status="ok", version=__version__)


@open_router.get("/readyz", responses={503: {"model": Readiness}})
async def readiness(response: Response, service: Service) -> Readiness:
    """Whether the database and the broker answer now, and how many workers have checked in lately."""
    workers, broker = await asyncio.gather(
        _workers(service), to_thread.run_sync(service.doorbell.is_connected)
    )
    if workers is None or not broker:
        response.status_code = 503
        return Readiness(status="unavailable", database=workers is not None, broker=broker, workers=workers)
    return Readiness(status="ready" if workers else "no_workers", database=True, broker=True, workers=workers)


async def _workers(service: Context) -> int | None:
    try:
        return len(await asyncio.wait_for(service.read(overview.live_workers), DATABASE_PATIENCE_SECONDS))
    except (Unavailable, TimeoutError):
        return None


@router.get("/v1/queue")
async def get_queue(service: Service) -> overview.Queue:
    """How many jobs each user has waiting and running."""
    return await service.read(overview.queue)


@router.get("/metrics", **file_route("text/plain"))
async def get_metrics(service: Service) -> Response:
    """For Prometheus."""
    return Response(await service.read(metrics.exposition), media_type=CONTENT_TYPE_LATEST)
