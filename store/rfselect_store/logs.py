"""One JSON object per line on standard error."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "color_message", "data"}


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's text may quote a user's data, so only its type and place are logged.
            entry["exception"] = type(error).__name__
            entry["traceback"] = getattr(error, "remote_frames", None) or frames(error)
        return json.dumps({name: value for name, value in entry.items() if value is not None}, default=str)


def frames(error: BaseException) -> list[str]:
    return [f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)]


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # Libraries stay at warnings: below that, they log addresses with their secrets.
    for package in ("rfselect_store", "rfselect_api", "rfselect_worker"):
        logging.getLogger(package).setLevel(level.upper())
