"""What a browser loads: the review page and the API docs. They need no key, and may load nothing from other hosts."""

import hashlib
from functools import lru_cache
from pathlib import Path

import fastapi_offline
from fastapi import FastAPI, Request, Response

from editnts.service.errors import no_route

PAGE = Path(__file__).with_name("page")
SWAGGER_UI = Path(fastapi_offline.__file__).with_name("static")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
DOCS_POLICY = POLICY.replace("img-src 'self'", "img-src 'self' data:")  # its style sheet holds its icons
# `mimetypes` asks the system, and Windows may answer that a script is plain text, which nosniff would then block.
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}

# FastAPI's own page starts Swagger UI from an inline script. Every address here is relative, for a path prefix.
_DOCS = b"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>editnts API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script src="docs/start.js" type="module"></script>
</html>
"""
_START = b"""const spec = await (await fetch("openapi.json")).json();
spec.servers = [{ url: new URL(".", location).href }];
SwaggerUIBundle({ spec, dom_id: "#docs", validatorUrl: null });
"""


def add_static(app: FastAPI) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page(request: Request) -> Response:
        return page_file(request, "index.html")

    @app.api_route("/page/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    def page_file(request: Request, name: str) -> Response:
        return _respond(request, name, _content(PAGE, name), POLICY)

    @app.api_route("/docs", methods=["GET", "HEAD"], include_in_schema=False)
    def docs(request: Request) -> Response:
        return _respond(request, "index.html", _DOCS, DOCS_POLICY)

    @app.api_route("/docs/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    def docs_file(request: Request, name: str) -> Response:
        return _respond(request, name, _START if name == "start.js" else _content(SWAGGER_UI, name), DOCS_POLICY)


def _content(folder: Path, name: str) -> bytes:
    """The name is looked for among the folder's files, so it never becomes part of a path."""
    for path in folder.glob("*.*"):
        if path.name == name and path.suffix in TYPES:
            return _read(path, path.stat().st_mtime_ns)
    raise no_route()


@lru_cache(maxsize=64)
def _read(path: Path, modified_ns: int) -> bytes:
    return path.read_bytes()


@lru_cache(maxsize=64)
def _tag(content: bytes) -> str:
    """From the content, since a file's time differs between replicas."""
    return f'"{hashlib.sha256(content).hexdigest()[:32]}"'


def _respond(request: Request, name: str, content: bytes, policy: str) -> Response:
    headers = {
        "ETag": _tag(content),
        "Cache-Control": "no-cache",
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
    }
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=TYPES[Path(name).suffix])
