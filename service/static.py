"""The files that a browser loads: the review page. They need no API key, and may load nothing from other hosts."""

import hashlib
from pathlib import Path

from fastapi import FastAPI, Request, Response

from editnts.service.errors import no_route

PAGE = Path(__file__).with_name("page")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# `mimetypes` asks the system, and Windows may answer that a script is plain text, which nosniff would then block.
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


def add_static(app: FastAPI) -> None:
    route = app.api_route

    @route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page(request: Request) -> Response:
        return _file(request, PAGE, "index.html")

    @route("/page/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    def page_file(request: Request, name: str) -> Response:
        return _file(request, PAGE, name)


def _file(request: Request, folder: Path, name: str, policy: str = POLICY) -> Response:
    """The name is looked for among the folder's files, so it never becomes part of a path."""
    path = next((path for path in folder.glob("*.*") if path.name == name and path.suffix in TYPES), None)
    if path is None:
        raise no_route()
    content = path.read_bytes()
    tag = f'"{hashlib.sha256(content).hexdigest()[:32]}"'  # a file's time differs between replicas
    headers = {
        "ETag": tag,
        "Cache-Control": "no-cache",
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
    }
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=TYPES[path.suffix])
