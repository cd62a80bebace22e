"""From the bytes of a body to a checked request. FastAPI's own parsing is not used: its errors quote the input."""

import asyncio
import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect, Request

from editnts.model.options import Options, Text, field_name
from editnts.service.admission import SHORT_BYTES, queue_full
from editnts.service.errors import Refusal
from editnts.service.settings import Limits

BUFFERED_BODIES = 32
MAX_KEYS = 64
_NAME = re.compile(r"[A-Za-z0-9_-]{1,40}")


class SimplifyRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Discontinue the medication."}]})

    text: Text = Field(description="A sentence or a whole document.")


class BatchRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["Discontinue the medication."]}]})

    texts: list[Text] = Field(description="Sentences or whole documents, which share the options.")


RequestT = TypeVar("RequestT", bound=Options)
DecodedT = TypeVar("DecodedT")


def options_of(request: Options) -> Options:
    """Without the text, which anything that keeps the options would otherwise keep alive."""
    return Options.model_construct(**{name: getattr(request, name) for name in Options.model_fields})


class BodyReader:
    """Bounds each upload in size and time, and all unfinished uploads together in memory."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._buffered_bytes = 0

    async def read(self, request: Request) -> bytes:
        limits = self._limits
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(limits.max_transfer_s):
                async for chunk in request.stream():
                    body += chunk
                    self._buffered_bytes += len(chunk)
                    self._check_size(len(body))
                    if len(body) > SHORT_BYTES and self._buffered_bytes > BUFFERED_BODIES * limits.max_body_bytes:
                        raise queue_full(1)
        except TimeoutError:
            message = f"The body did not arrive within {limits.max_transfer_s:g} s."
            raise Refusal("upload_timeout", message, headers={"Connection": "close"}) from None
        except ClientDisconnect:
            raise Refusal("client_left", "The client left.") from None
        finally:
            self._buffered_bytes -= len(body)
        return bytes(body)

    async def decode(self, size: int, work: Callable[[], DecodedT]) -> DecodedT:
        """Takes slow work on a long body off the event loop. The body counts as an upload until it is done."""
        if size <= SHORT_BYTES:
            return work()
        self._buffered_bytes += size
        try:
            return await asyncio.to_thread(work)
        finally:
            self._buffered_bytes -= size

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_body_bytes:
            raise Refusal("body_too_large", f"The body is over {self._limits.max_body_bytes} bytes.")


def parse(body: bytes, model: type[RequestT], limits: Limits) -> RequestT:
    fields = _decode(body)
    _check_counts(fields, limits)
    # To JSON and its schemas, 4.0 is an integer.
    fields |= {name: int(value) for name, value in fields.items() if isinstance(value, float) and value.is_integer()}
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        errors = error.errors(include_url=False, include_context=False, include_input=False)
    # A misspelt field also makes the right one missing, and the misspelling is the more useful of the two to hear of.
    first = next((error for error in errors if error["type"] == "extra_forbidden"), errors[0])
    # An unknown key is named only if it looks like a name, since a confused client may send its text as one.
    location = tuple(part for part in first["loc"] if _NAME.fullmatch(str(part)))
    message = "unknown field" if first["type"] == "extra_forbidden" else first["msg"].removeprefix("Value error, ")
    raise Refusal("invalid_field", message, field_name(location))


def _decode(body: bytes) -> dict[str, Any]:
    try:
        # NaN and Infinity get through here, so that the field which holds one can be named.
        fields = json.loads(body.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        problem = f"is not UTF-8 at byte {error.start}"
    except json.JSONDecodeError as error:
        problem = f"is not JSON at line {error.lineno}, column {error.colno}"
    except RecursionError:
        problem = "is nested too deeply"
    except ValueError:
        problem = "holds a number with too many digits"
    else:
        if isinstance(fields, dict):
            return fields
        problem = "is not a JSON object"
    raise Refusal("bad_json", f'The body {problem}. Send something like {{"text": "..."}}.')


def _check_counts(fields: dict[str, Any], limits: Limits) -> None:
    """Comes before validation, which would hold the event loop while it built an error for each of 500,000 items."""
    if len(fields) > MAX_KEYS:
        raise Refusal("invalid_field", "The body has unknown fields.")
    most = {"texts": limits.max_texts, "protect": limits.max_terms, "glossary": limits.max_terms, "weights": MAX_KEYS}
    for name, limit in most.items():
        value = fields.get(name)
        if isinstance(value, list | dict) and len(value) > limit:
            raise Refusal("invalid_field", f"has over {limit} entries", name)
