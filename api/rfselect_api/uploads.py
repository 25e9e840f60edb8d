"""Receiving an upload into a folder of its own, which goes away whatever happens."""

import hashlib
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import get_origin

from anyio import open_file, to_thread
from fastapi import Request
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile

from rfselect.data.options import ReadOptions
from rfselect_api.bodies import Labels, ShortText, limited, parse_json, validated
from rfselect_api.problems import Refusal, invalid_request
from rfselect_store import scratch
from rfselect_store.models import Json
from rfselect_store.settings import Settings

_PREFIX = "rfselect-upload-"
_ROOM_FOR_FIELDS = 1 << 16
_LIST_OPTIONS = {
    name for name, field in ReadOptions.model_fields.items() if get_origin(field.annotation) is list
}


class DatasetLabels(Labels):
    name: ShortText | None = None
    """By default the file's name."""


class Naming(BaseModel, extra="forbid", use_attribute_docstrings=True):
    name: ShortText = Field(min_length=1)
    """The dataset's new name."""


@dataclass(frozen=True)
class Upload:
    files: dict[str, Path]
    file_name: str | None
    labels: DatasetLabels
    options: ReadOptions

    def identity(self) -> Json:
        """What a replay must repeat. Neither the multipart boundary nor the file's name is part of it."""
        digests = {}
        for field, path in self.files.items():
            with path.open("rb") as stream:
                digests[field] = hashlib.file_digest(stream, "sha256").hexdigest()
        return digests | self.labels.model_dump() | self.options.model_dump(exclude_defaults=True)


def upload_folder(settings: Settings) -> AbstractContextManager[Path]:
    return scratch.scratch_folder(settings.folder("uploads"), _PREFIX)


def remove_abandoned(settings: Settings) -> None:
    scratch.remove_abandoned(settings.folder("uploads"), _PREFIX)


async def receive(request: Request, settings: Settings, folder: Path, file_fields: list[str]) -> Upload:
    """The first of `file_fields` is required. A JSON body stands for the field `file`."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    texts, files, file_name = request.query_params.multi_items(), {}, None
    if media_type == "application/json" and "file" in file_fields:
        files["file"] = folder / "file.json"
        async with await open_file(files["file"], "wb") as stream:
            async for piece in limited(request, settings, "max_json_bytes").stream():
                await stream.write(piece)
    elif media_type == "multipart/form-data":
        request = limited(request, settings, "max_bytes", _ROOM_FOR_FIELDS)
        async with request.form(max_files=4, max_part_size=_ROOM_FOR_FIELDS) as form:
            for field, value in form.multi_items():
                if isinstance(value, str):
                    texts.append((field, value))
                elif field not in file_fields or field in files:
                    raise invalid_request(
                        f"{field}: send one file each in {' and '.join(file_fields)}, and no other."
                    )
                elif value.size or value.filename:  # a browser sends a file input even if it is left empty
                    files[field] = await to_thread.run_sync(_keep, value, folder / field)
                    if field == "file":
                        file_name = "".join(filter(str.isprintable, value.filename or ""))[-255:]
    else:
        detail = f"Send the file as multipart/form-data, as with `curl -F {file_fields[0]}=@table.csv`."
        raise Refusal(415, "unsupported_media_type", detail)

    fields = _gather(texts)
    for field in file_fields:
        if field in fields or (field == file_fields[0] and field not in files):
            raise invalid_request(
                f"{field}: send a file here. With curl, put @ before its path: -F {field}=@PATH."
            )
    labels = {name: fields.pop(name) for name in DatasetLabels.model_fields if name in fields}
    if "metadata" in labels:
        labels["metadata"] = parse_json(labels["metadata"], "The field metadata")
    return Upload(files, file_name, validated(DatasetLabels, labels), validated(ReadOptions, fields))


def _keep(upload: UploadFile, stem: Path) -> Path:
    suffixes = Path(upload.filename or "").suffixes[-2:]
    path = stem.with_suffix("".join(part for part in suffixes if len(part) < 12 and part[1:].isalnum()))
    with path.open("wb") as stream:
        shutil.copyfileobj(upload.file, stream, 1 << 20)
    return path


def _gather(texts: Iterable[tuple[str, str]]) -> Json:
    """A list is a repeated field. An empty field is one that was left out, as forms send them."""
    fields: Json = {}
    for name, text in texts:
        if not text:
            continue
        if name in _LIST_OPTIONS:
            fields.setdefault(name, []).append(text)
        elif fields.setdefault(name, text) != text:
            raise invalid_request(f"{name}: it is given twice, with different values.")
    return fields
