"""The routes."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any, NoReturn

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest

from editnts.model.result import Result
from editnts.service.batching import Backend, worker_failed
from editnts.service.errors import Refusal, no_route
from editnts.service.languagetool_reply import LANGUAGES, RULES, CheckReply, ListedLanguage, write_check
from editnts.service.languagetool_request import read_form, read_text
from editnts.service.middleware import Cors, Observer
from editnts.service.openapi import complete_openapi, errors, text_errors
from editnts.service.pipeline import Pipeline
from editnts.service.replies import BatchReply, Info, Probe, reply
from editnts.service.requests import BatchRequest, BodyReader, SimplifyRequest, options_of, parse
from editnts.service.settings import Limits, Settings
from editnts.service.static import add_static


def create_app(
    engine: Backend, settings: Settings, glossary: Mapping[str, str], draining: Callable[[], bool]
) -> FastAPI:
    pipeline = Pipeline(engine, settings, glossary)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        pipeline.batcher.start()
        warming = asyncio.create_task(pipeline.warm_up())
        yield
        warming.cancel()
        pipeline.batcher.stop()

    app = FastAPI(
        title="editnts",
        summary="Turns hard English into plain English and shows every edit.",
        version=version("editnts"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={404: _not_found, 405: _wrong_method},
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it would export exceptions' messages
    )
    reader = BodyReader(settings)
    _add_simplify(app, pipeline, reader, settings)
    _add_languagetool(app, pipeline, reader, settings)
    _add_status(app, pipeline, engine, settings, draining)
    add_static(app)
    complete_openapi(app, settings)
    app.add_middleware(Observer, pipeline.metrics)
    if settings.cors_origins:
        app.add_middleware(Cors, settings.cors_origins)  # outermost, so that a browser can read errors too
    return app


def _add_simplify(app: FastAPI, pipeline: Pipeline, reader: BodyReader, settings: Settings) -> None:
    failures = errors(400, 401, 408, 413, 422, 429, 500, 503, 504)

    @app.post("/simplify", response_model=Result, responses=failures)
    async def simplify(request: Request) -> Response:
        """Simplifies a sentence or a document, and returns the edits that lead from it to the plain text."""
        _check_key(request, settings)
        body = parse(await reader.read(request), SimplifyRequest, settings)
        with pipeline.place([body.text], body, "text"):
            results = await _while_connected(request, pipeline.simplify([body.text], options_of(body), ["text"]))
            return await reply(results, batch=False)

    @app.post("/simplify/batch", response_model=BatchReply, responses=failures)
    async def simplify_batch(request: Request) -> Response:
        """Simplifies several texts. Each gets the result that it would get alone."""
        _check_key(request, settings)
        body = parse(await reader.read(request), BatchRequest, settings)
        fields = [f"texts.{i}" for i in range(len(body.texts))]
        with pipeline.place(body.texts, body, "texts"):
            results = await _while_connected(request, pipeline.simplify(body.texts, options_of(body), fields))
            return await reply(results, batch=True)


def _add_languagetool(app: FastAPI, pipeline: Pipeline, reader: BodyReader, settings: Settings) -> None:
    failures = text_errors(400, 401, 408, 413, 422, 429, 500, 503, 504)

    @app.post("/v2/check", response_model=CheckReply, responses=failures)
    async def check(request: Request) -> Response:
        """The changes as matches, for clients of LanguageTool's HTTP API."""
        body = await reader.read(request)
        form = await reader.decode(len(body), partial(read_form, request.scope["query_string"], body))
        _check_key(request, settings, form.api_key)
        text = await reader.decode(len(body), partial(read_text, form))
        code, options = form.language_code(), form.options()
        actions = [action for action, rule in RULES.items() if form.enables(rule.id, rule.category.id)]
        if not actions:
            return Response(write_check(text, None, code, actions), media_type="application/json")
        field = "data" if form.data else "text"
        with pipeline.place([text.prose], options, field):
            (result,) = await _while_connected(request, pipeline.simplify([text.prose], options, [field]))
            matches = await asyncio.to_thread(write_check, text, result, code, actions)
            return Response(matches, media_type="application/json")

    @app.get("/v2/languages")
    async def languages() -> list[ListedLanguage]:
        """The variants of English, for clients of LanguageTool's HTTP API."""
        return LANGUAGES


def _add_status(
    app: FastAPI, pipeline: Pipeline, engine: Backend, settings: Settings, draining: Callable[[], bool]
) -> None:
    @app.get("/info", responses=errors(401))
    async def info(request: Request) -> Info:
        """The model, the device and the limits."""
        _check_key(request, settings)
        limits = Limits(**settings.model_dump(include=set(Limits.model_fields)))
        return Info(
            version=app.version, model=engine.name, device=engine.device, beam_size=engine.beam_size, limits=limits
        )

    @app.get("/health", responses=errors(503))
    async def health() -> Probe:
        """Fails only when a restart would help. A full queue is healthy."""
        if not pipeline.healthy:
            raise worker_failed()
        return Probe(status="ok")

    @app.get("/ready", responses=errors(503))
    async def ready() -> Probe:
        """Passes from the end of warm-up until the service is told to stop."""
        if not pipeline.healthy:
            raise worker_failed()
        if draining() or not pipeline.warm:
            raise Refusal("not_ready", "The service is draining." if draining() else "The service is warming up.")
        return Probe(status="ok")

    @app.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return PlainTextResponse(generate_latest(pipeline.metrics.registry), media_type="text/plain; version=0.0.4")


def _check_key(request: Request, settings: Settings, field: str | None = None) -> None:
    """`field` is the apiKey of a LanguageTool form, where the route takes one."""
    if not settings.api_keys:
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    headers = [request.headers.get("x-api-key", ""), token.strip() if scheme.lower() == "bearer" else ""]
    offered = [*(header.encode("latin-1") for header in headers), (field or "").encode()]
    keys = [key.get_secret_value().encode() for key in settings.api_keys]
    if not any(secrets.compare_digest(offer, key) for offer in offered for key in keys):
        ways = "'Authorization: Bearer KEY' or 'X-API-Key: KEY'" if field is None else "apiKey, with any username"
        message = f"Send an API key as {ways}."
        raise Refusal("unauthorized", message, headers={"WWW-Authenticate": "Bearer"})


async def _while_connected(request: Request, work: Coroutine[Any, Any, list[Result]]) -> list[Result]:
    """The server lets a handler run on after its caller has left, so this watches the connection."""

    async def left() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, leaving = asyncio.create_task(work), asyncio.create_task(left())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Refusal("client_left", "The client left.")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _not_found(request: Request, error: Exception) -> NoReturn:
    raise no_route()


async def _wrong_method(request: Request, error: Any) -> NoReturn:
    raise Refusal("method_not_allowed", f"This route takes {error.headers['Allow']}.", headers=error.headers)
