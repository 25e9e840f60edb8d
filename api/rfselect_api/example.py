"""/v1/example.csv"""

from functools import cache

from fastapi import Response

from rfselect_api.context import keyed_router
from rfselect_api.downloads import csv_attachment, csv_bytes, file_route
from rfselect_api.helpers import BRIEF
from rfselect_api.visits import Visit

router = keyed_router("datasets")


@router.get("/v1/example.csv", **file_route("text/csv"))
async def download_example(visit: Visit) -> Response:
    """Simulated data to try. The outcome is `class`, and the true variables are blocks 1 to 3."""
    return csv_attachment("example.csv", await visit.in_helper(BRIEF, _example))


@cache
def _example() -> bytes:
    from rfselect.library import simulate

    return csv_bytes(simulate(variables=1000).table())
