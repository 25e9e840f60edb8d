"""Answers that are files, or JSON that is already text."""

from typing import Any

from fastapi import Response

from rfselect.arrays import Arrays
from rfselect.report.export import csv_chunks


def file_route(*media_types: str) -> dict[str, Any]:
    """The options of a route that answers with a file."""
    content = {media_type: {"schema": {"type": "string"}} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


def json_answer(content: str | bytes, status: int = 200) -> Response:
    return Response(content, status, media_type="application/json")


def csv_bytes(table: Arrays) -> bytes:
    return b"".join(chunk.encode() for chunk in csv_chunks(table))


def csv_attachment(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="text/csv")
