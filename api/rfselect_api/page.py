"""The web page and the API's manual: static files that call the public API and load nothing else."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from rfselect.report.policy import STYLE_SOURCE
from rfselect_api.problems import Refusal

router = APIRouter(include_in_schema=False)

_FILES = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
# Windows takes media types from its registry, where that of scripts is often wrong.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # The framed report inherits this policy, so its style sheet and images are allowed too.
    "Content-Security-Policy": f"default-src 'none'; script-src 'self'; style-src 'self' {STYLE_SOURCE}; "
    "img-src 'self' data:; connect-src 'self'; frame-src blob:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; require-trusted-types-for 'script'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@router.get("/")
async def page() -> FileResponse:
    return await static_file("index.html")


@router.get("/docs")
async def manual() -> FileResponse:
    return await static_file("docs.html")


@router.get("/static/{name}")
async def static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise Refusal(404, "not_found", "Not Found")
    return FileResponse(_FILES[name], headers=_HEADERS, media_type=_MEDIA_TYPES[_FILES[name].suffix])
