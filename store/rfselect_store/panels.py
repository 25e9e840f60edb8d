"""The models of panel jobs."""

from rfselect.errors import InputError
from rfselect.panels.specs import Prediction
from rfselect.result import Result
from rfselect_store import results
from rfselect_store.database import connect
from rfselect_store.errors import NotFound
from rfselect_store.models import Json
from rfselect_store.planning import parse_spec
from rfselect_store.settings import Settings


def model_in(stored: bytes) -> bytes:
    """The model's file, from a stored result."""
    result = Result.from_bytes(stored)
    if result.kind != "panel":
        raise NotFound(f"A {result.kind} job has no model. Only a panel job has one.", "no_model")
    return result.figures["model"].tobytes()


def model_for(settings: Settings, project: str, fields: Json) -> bytes | None:
    """The model that a submission names. Its job keeps a copy, so that the panel job can be deleted."""
    spec = parse_spec(fields) if fields.get("kind") == "prediction" else None
    if not isinstance(spec, Prediction):
        return None
    if spec.panel_job_id is None:
        raise InputError("panel_job_id: give the id of the job that built the model.", "invalid_spec")
    return model_in(connect(settings).read(results.content, project, spec.panel_job_id))
