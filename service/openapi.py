"""The OpenAPI document. The routes read their own bodies and keys, so FastAPI has to be told of them."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from editnts.service.errors import STATUSES, ErrorReply
from editnts.service.languagetool_request import CheckForm
from editnts.service.requests import BatchRequest, SimplifyRequest
from editnts.service.settings import Settings

BODIES: dict[str, type[BaseModel]] = {"/simplify": SimplifyRequest, "/simplify/batch": BatchRequest}
KEYED = (*BODIES, "/info", "/v2/check")


def errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    responses: dict[int | str, dict[str, Any]] = {}
    for status in statuses:
        codes = [code for code, number in STATUSES.items() if number == status]
        responses[status] = {"model": ErrorReply, "description": " or ".join(codes)}
    if 429 in responses:
        responses[429]["headers"] = {"Retry-After": {"description": "Seconds.", "schema": {"type": "integer"}}}
    return responses


def text_errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    responses = errors(*statuses)
    for response in responses.values():
        del response["model"]
        response["content"] = {"text/plain": {"schema": {"type": "string"}}}
    return responses


def complete_openapi(app: FastAPI, settings: Settings) -> None:
    document = app.openapi()  # FastAPI keeps this object and serves it from now on
    references, definitions = models_json_schema(
        [(model, "validation") for model in BODIES.values()], ref_template="#/components/schemas/{model}"
    )
    schemas = document["components"]["schemas"]
    schemas.update(definitions["$defs"])
    for path, model in BODIES.items():
        content = {"application/json": {"schema": references[model, "validation"]}}
        document["paths"][path]["post"]["requestBody"] = {"required": True, "content": content}
        properties = schemas[model.__name__]["properties"]
        properties["protect"]["maxItems"] = properties["glossary"]["maxProperties"] = settings.max_terms
        # pydantic describes keys with a pattern as patternProperties, which alone would allow every other key.
        properties["glossary"]["additionalProperties"] = False
    schemas[BatchRequest.__name__]["properties"]["texts"]["maxItems"] = settings.max_texts
    content = {"application/x-www-form-urlencoded": {"schema": CheckForm.model_json_schema()}}
    document["paths"]["/v2/check"]["post"]["requestBody"] = {"required": True, "content": content}
    if settings.api_keys:
        document["components"]["securitySchemes"] = {
            "bearer": {"type": "http", "scheme": "bearer"},
            "header": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
        }
        for path in KEYED:
            for operation in document["paths"][path].values():
                operation["security"] = [{"bearer": []}, {"header": []}]
