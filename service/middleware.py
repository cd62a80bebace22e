"""What surrounds every route: a request id, the error shape, one log line, the request metrics, and CORS."""

import re
import uuid
from time import monotonic

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from editnts.service.errors import Refusal
from editnts.service.logs import log, request_id
from editnts.service.metrics import Metrics

PROBES = ("/health", "/ready", "/metrics")
_REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")


class Observer:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began = monotonic()
        given = Headers(scope=scope).get("x-request-id", "")
        identity = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        request_id.set(identity)
        status = 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["X-Request-ID"] = identity
            await send(message)

        code = None
        try:
            await self._app(scope, receive, send_with_id)
        except Exception as error:
            if not isinstance(error, Refusal):
                log("request failed", error=error)
            refusal = error if isinstance(error, Refusal) else Refusal("internal", f"Request {identity} failed.")
            code = refusal.error.code
            self._metrics.rejections.labels(code).inc()
            if not status:
                response = refusal.text_response() if scope["path"].startswith("/v2/") else refusal.response()
                await response(scope, receive, send_with_id)
            # The frames hold the body, and an error that crossed a future is in a cycle that only a full GC frees.
            error.__traceback__ = None

        seconds = monotonic() - began
        route = getattr(scope.get("route"), "path", "other")  # the path as sent is the user's text
        self._metrics.requests.labels(route, status).inc()
        # Refusals are instant, and would make the latency look best when the service is doing worst.
        if status in (200, 504):
            self._metrics.latency.labels(route).observe(seconds)
        if status != 200 or route not in PROBES:
            log("request", route=route, status=status, code=code, duration_ms=round(seconds * 1000, 1))


class Cors(CORSMiddleware):
    def __init__(self, app: ASGIApp, origins: list[str]) -> None:
        # Firefox gives each installed add-on an origin of its own, so moz-extension://* stands for any of them.
        schemes = [re.escape(origin[:-1]) + ".+" for origin in origins if origin.endswith("://*")]
        super().__init__(
            app,
            allow_origins=origins,
            allow_origin_regex="|".join(schemes) or None,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-API-Key", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )

    def preflight_response(self, request_headers: Headers) -> Response:
        response = super().preflight_response(request_headers)
        if response.status_code == 200:
            return response
        return Refusal("bad_request", "This origin, method or header is not allowed.").response()
