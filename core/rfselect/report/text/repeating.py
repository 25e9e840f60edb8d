"""A spec as a report prints it, with how to submit it."""

import json
from dataclasses import dataclass
from typing import Any

from rfselect import registry
from rfselect.data.record import as_flags
from rfselect.result import Run
from rfselect.wording import printable

_MOST_CHARACTERS = 100_000


@dataclass(frozen=True)
class PrintedSpec:
    text: str
    name: str | None
    """Of the command, and the Python function, that runs it."""
    command: str | None
    lacks_dataset_id: bool


def printed(spec: dict[str, Any], run: Run, dataset_id: str | None) -> PrintedSpec | None:
    """A field a line. None where lists of names make it too long for a report."""
    fields = ({"dataset_id": dataset_id} if dataset_id else {}) | spec
    lines = [f'  "{name}": {json.dumps(value, ensure_ascii=False)}' for name, value in fields.items()]
    text = "{\n" + ",\n".join(map(printable, lines)) + "\n}"
    name = registry.job_kind(spec.get("kind", "selection")).command
    command = name and _command(name, run)
    if len(text) + len(command or "") > _MOST_CHARACTERS:
        return None
    return PrintedSpec(text, name, command, lacks_dataset_id=bool(run.sha256) and not dataset_id)


def _command(name: str, run: Run) -> str:
    words = ["rfselect", name, "FILE" if run.sha256 else ""]
    if run.reading:
        words.append("--samples SHEET" if run.reading.samples_sha256 else "")
        words.append(printable(as_flags(run.reading.options_to_repeat)))
    return " ".join([*filter(None, words), "--spec spec.json"])
