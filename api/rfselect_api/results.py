"""What a finished job found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Response

from rfselect.registry import job_kinds
from rfselect.report.kinds import report_of
from rfselect.result import Result
from rfselect.schemas import one_of
from rfselect_api.context import Caller, Service, keyed_router
from rfselect_api.downloads import csv_attachment, csv_bytes, file_route, json_answer
from rfselect_api.helpers import BRIEF, Answer, Arguments, Lane
from rfselect_api.problems import documented
from rfselect_api.visits import Visit
from rfselect_store import results
from rfselect_store.database import connect
from rfselect_store.errors import NotFound
from rfselect_store.settings import Settings

router = keyed_router("results")
router.responses |= documented(409)

_ANY_DOCUMENT = one_of((kind.document for kind in job_kinds().values()), "kind")


@dataclass(frozen=True)
class _Stored:
    """The result of the caller's job `job_id`. Any other job is a 404 or a 409."""

    job_id: str
    service: Service
    visit: Visit

    async def in_helper(
        self, lane: Lane, function: Callable[[bytes, *Arguments], Answer], *args: *Arguments
    ) -> Answer:
        """Call `function` on what `Result.from_bytes` reads. Only the helper loads that."""
        address = self.service.settings, self.visit.project, self.job_id
        return await self.visit.in_helper(lane, _on_content, *address, function, args)


def _on_content(
    settings: Settings, project: str, job_id: str, function: Callable[..., Answer], args: tuple[object, ...]
) -> Answer:
    return function(connect(settings).read(results.content, project, job_id), *args)


StoredResult = Annotated[_Stored, Depends()]


@router.get("/v1/jobs/{job_id}/result", response_model=_ANY_DOCUMENT)
async def get_result(job_id: str, service: Service, caller: Caller) -> Response:
    """The selected variables, and what is needed to repeat the run."""
    document = await service.read(results.document, caller.project, job_id)
    return json_answer(document)


@router.get("/v1/jobs/{job_id}/scores.csv", **file_route("text/csv"))
async def download_scores(stored: StoredResult) -> Response:
    """The scores of a tuning or a study, a row per setting."""
    return csv_attachment("scores.csv", await stored.in_helper(BRIEF, _scores))


def _scores(stored: bytes) -> bytes:
    result = Result.from_bytes(stored)
    tables = report_of(result).csv_tables()
    if "scores" not in tables:
        raise NotFound(f"A {result.kind} job has no scores. Its table is variables.csv.", "no_scores")
    return csv_bytes(tables["scores"])
