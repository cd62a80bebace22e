"""The process: load, listen, serve, and on a signal finish what was accepted."""

import math
import signal
import socket
import sys
from collections.abc import Mapping
from types import FrameType

import uvicorn

from editnts.model.errors import EditNTSError
from editnts.service.app import create_app
from editnts.service.batching import Backend
from editnts.service.connections import Connection
from editnts.service.logs import configure_logging, log
from editnts.service.settings import Settings

# The event loop gives up the GIL at each system call, and by default then waits 5 ms for the worker to hand it back.
SWITCH_INTERVAL_S = 0.0005


class Server(uvicorn.Server):
    def __init__(self, engine: Backend, settings: Settings, glossary: Mapping[str, str]) -> None:
        config = uvicorn.Config(
            create_app(engine, settings, glossary, draining=lambda: self.should_exit),
            http=Connection,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=math.ceil(settings.max_transfer_s),
            timeout_lame_duck=settings.drain_delay_s,
            # The longest life of a request: its upload, its work and its download.
            timeout_graceful_shutdown=math.ceil(settings.max_request_s + 2 * settings.max_transfer_s),
        )
        super().__init__(config)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """As uvicorn's, but that raises the signal again at the end, and a clean drain should exit with 0."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True


def listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        plain = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise EditNTSError(f"cannot listen on {host}:{port}: {error}") from None
    # asyncio turns Nagle's algorithm off only where the protocol is spelt out. Left on, it adds 40 ms to a reply.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, plain.detach())


def run(engine: Backend, settings: Settings, glossary: Mapping[str, str]) -> None:
    server = Server(engine, settings, glossary)
    with listen(settings.host, settings.port) as listener:
        configure_logging()
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        log("listening", url=url, model=engine.name, device=engine.device)
        server.run([listener])
    log("stopped")
