"""The application: routers behind the gate."""

import asyncio
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from rfselect import __version__
from rfselect_api import (
    contents,
    datasets,
    example,
    jobs,
    keys,
    openapi,
    operations,
    page,
    panels,
    reports,
    results,
    uploads,
    variables,
)
from rfselect_api.context import Context
from rfselect_api.gate import Gate
from rfselect_api.helpers import start_helpers
from rfselect_api.problems import problem_response
from rfselect_store import endings
from rfselect_store.settings import Settings

_DESCRIPTION = """
Which of my measured variables are really related to the outcome?

Upload a table to `/v1/datasets`, submit a job to `/v1/jobs`, wait for it with `?wait=`, and fetch its result.
Send `Authorization: Bearer KEY` with every call under `/v1`. Errors are RFC 9457 problem documents.
"""


class Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            openapi.complete(super().openapi())
        return super().openapi()


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    context: Context = app.state.context
    uploads.remove_abandoned(context.settings)
    # Uploads pass through temporary files, and the system's folder for those may be small or in memory.
    tempfile.tempdir = os.environ["TMPDIR"] = str(context.settings.folder("uploads"))
    context.start(start_helpers())
    context.watcher.follow(partial(endings.listen, context.database))
    yield
    for task in context.background:
        task.cancel()
    await asyncio.gather(*context.background, return_exceptions=True)


async def _answer_problem(_: Request, error: Exception) -> Response:
    return problem_response(error)


def create_app(settings: Settings) -> FastAPI:
    app = Application(
        title="rfselect",
        version=__version__,
        description=_DESCRIPTION,
        servers=[{"url": settings.root_path}] if settings.root_path else None,
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys([HTTPException, RequestValidationError], _answer_problem),
    )
    app.state.context = Context(settings)
    app.add_middleware(Gate, context=app.state.context)
    about_jobs = jobs, results, variables, panels, reports
    for module in (datasets, contents, example, *about_jobs, keys, operations, page):
        app.include_router(module.router)
    app.include_router(operations.open_router)
    return app
