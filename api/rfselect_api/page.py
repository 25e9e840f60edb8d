"""The web page and Swagger UI: static files that call the public API and load nothing else."""

from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from rfselect.report.policy import STYLE_SOURCE
from rfselect_api.problems import Refusal

router = APIRouter(include_in_schema=False)

_FOLDER = Path(__file__).with_name("static")
_FILES = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*.*")}
_FILES |= {
    name: Path(str(files("fastapi_swagger.resources") / name))
    for name in ("swagger-ui-bundle.js", "swagger-ui.css")
}
# Windows takes media types from its registry, where that of scripts is often wrong.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; "
)
# The framed report inherits this policy, so its style sheet and images are allowed too.
_PAGE_POLICY = (
    f"{_POLICY}style-src 'self' {STYLE_SOURCE}; img-src 'self' data: blob:; frame-src blob:; "
    "require-trusted-types-for 'script'"
)
_MANUAL_POLICY = f"{_POLICY}style-src 'self'; img-src 'self' data: blob:"


@router.get("/")
async def page() -> FileResponse:
    return await static_file("index.html")


@router.get("/docs")
async def manual() -> FileResponse:
    return await static_file("docs.html")


@router.get("/static/{name:path}")
async def static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise Refusal(404, "not_found", "Not Found")
    headers = {
        "Content-Security-Policy": _MANUAL_POLICY if name == "docs.html" else _PAGE_POLICY,
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",
    }
    return FileResponse(_FILES[name], headers=headers, media_type=_MEDIA_TYPES[_FILES[name].suffix])
