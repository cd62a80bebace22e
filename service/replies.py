"""The shapes of the replies, and a way to write big ones that leaves the event loop running."""

import asyncio
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field
from pydantic_core import to_json
from starlette.responses import Response

from editnts.model.result import Result
from editnts.service.settings import Limits

PIECE_ITEMS = 200


class BatchReply(BaseModel):
    results: list[Result] = Field(description="One for each text, in order.")


class Probe(BaseModel):
    status: Literal["ok"]


class Info(BaseModel):
    version: str
    model: str = Field(description="The bundle's name and version.")
    device: str
    beam_size: int = Field(description="The bundle's default.")
    limits: Limits


async def reply(results: list[Result], *, batch: bool) -> Response:
    def write() -> bytes:
        body = b",".join(b"".join(_pieces(result)) for result in results)
        return b'{"results":[%b]}' % body if batch else body

    small = sum(1 + len(result.edits) + len(result.sentences) for result in results) <= PIECE_ITEMS
    return Response(write() if small else await asyncio.to_thread(write), media_type="application/json")


def _pieces(result: Result) -> Iterator[bytes]:
    """`model_dump_json` in short calls. A thread alone is not enough, since one native call can keep the GIL."""
    opening = b"{"
    for name, value in result:
        if isinstance(value, list) and len(value) > PIECE_ITEMS:
            runs = (to_json(value[i : i + PIECE_ITEMS])[1:-1] for i in range(0, len(value), PIECE_ITEMS))
            member = b"%b:[%b]" % (to_json(name), b",".join(runs))
        else:
            member = result.model_dump_json(include={name}).encode()[1:-1]
        if member:
            yield opening + member
            opening = b","
    yield b"}"
