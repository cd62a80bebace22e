"""Deadlines for what a client does outside a request's handler, which uvicorn would wait on for ever."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from editnts.service.errors import Refusal


class Connection(H11Protocol):
    """Drops a client that takes longer than the keep-alive time to send its next headers, or to read a reply."""

    _awaiting_request: asyncio.TimerHandle
    _awaiting_read: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()

    def on_response_complete(self) -> None:
        self._awaiting_request.cancel()
        self._await_request()
        super().on_response_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._awaiting_read = self.loop.call_later(self.timeout_keep_alive, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._awaiting_read:
            self._awaiting_read.cancel()

    def connection_lost(self, exc: Exception | None) -> None:
        self._awaiting_request.cancel()
        if self._awaiting_read:
            self._awaiting_read.cancel()
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        if self.cycle is None or self.cycle.response_complete or not self.cycle.response_started:
            body = Refusal("bad_request", "The request is not valid HTTP.").response().body
            head = "HTTP/1.1 400 Bad Request\r\nContent-Type: application/json\r\nConnection: close\r\n"
            self.transport.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        self.transport.close()

    def _await_request(self) -> None:
        # uvicorn's own timer starts only after a reply, and any one byte stops it.
        last = self.cycle

        def expire() -> None:
            if self.cycle is last:
                self.transport.abort()

        self._awaiting_request = self.loop.call_later(self.timeout_keep_alive, expire)
