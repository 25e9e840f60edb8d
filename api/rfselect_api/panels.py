"""The files of panel and prediction jobs."""

from fastapi import Response

from rfselect.panels.model import FILE_NAME
from rfselect.panels.tables import predictions_of
from rfselect.result import Result
from rfselect_api.context import keyed_router
from rfselect_api.downloads import csv_attachment, csv_bytes, file_route
from rfselect_api.helpers import BRIEF
from rfselect_api.problems import documented
from rfselect_api.results import StoredResult
from rfselect_store import panels
from rfselect_store.errors import NotFound

router = keyed_router("panels")
router.responses |= documented(409)

_MODEL_TYPE = "application/octet-stream"


@router.get("/v1/jobs/{job_id}/predictions.csv", **file_route("text/csv"))
async def download_predictions(stored: StoredResult) -> Response:
    """A row per sample: a panel job's held-out predictions, or those of a prediction job."""
    return csv_attachment("predictions.csv", await stored.in_helper(BRIEF, _predictions))


@router.get("/v1/jobs/{job_id}/model", **file_route(_MODEL_TYPE))
async def download_model(stored: StoredResult) -> Response:
    """A panel job's model, as the file that `rfselect predict` and `rfselect.load_model` read."""
    headers = {"Content-Disposition": f'attachment; filename="{FILE_NAME}"'}
    return Response(await stored.in_helper(BRIEF, panels.model_in), headers=headers, media_type=_MODEL_TYPE)


def _predictions(stored: bytes) -> bytes:
    result = Result.from_bytes(stored)
    if "predictions" not in result.figures:
        raise NotFound(f"A {result.kind} job makes no predictions. A panel job does.", "no_predictions")
    return csv_bytes(predictions_of(result))
