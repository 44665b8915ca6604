"""The HTTP side: waitress, with the time of receipt taken before a request waits for a thread."""

import json
import socket
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, cast

from django.core.handlers.wsgi import WSGIHandler
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import WSGITask
from waitress.utilities import RequestEntityTooLarge

from judge.model.units import MIB, show_size
from judge.web.hosting.address import is_loopback
from judge.web.hosting.spool import Spool
from judge.web.hosting.stopping import serve_until_stopped
from judge.web.http.routing import RECEIVED_KEY, SERVER_KEY, Request
from judge.web.server import Server

MAX_REQUEST_BYTES = 32 * MIB
_THREADS = 8


class _TooLarge(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:  # type: ignore[override]
        message = f"That is larger than {show_size(MAX_REQUEST_BYTES)}, and was not taken. Send only your source code."
        return "413 Content Too Large", [("Content-Type", "application/json")], json.dumps({"error": message}).encode()


class _Parser(HTTPRequestParser):
    arrived: datetime

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = Spool(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        self.arrived = datetime.now(UTC)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = _TooLarge("")
        return consumed


class _Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        return {**super().get_environment(), RECEIVED_KEY: cast(_Parser, self.request).arrived}


class _Channel(HTTPChannel):
    parser_class = _Parser
    task_class = _Task


class _Application(WSGIHandler):
    request_class = Request

    def __init__(self, server: Server) -> None:
        super().__init__()
        self._server = server

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:  # type: ignore[override]
        return super().__call__({**environ, SERVER_KEY: self._server}, start_response)


def listen(server: Server, bound: socket.socket, *, is_proxied: bool) -> None:
    """Serves until an interrupt, and then lets the requests under way end."""
    proxy: dict[str, Any] = {}
    if is_proxied and is_loopback(host := bound.getsockname()[0]):
        proxy = {"trusted_proxy": "::1" if ":" in host else "127.0.0.1", "trusted_proxy_headers": {"x-forwarded-for"}}
    listener: Any = create_server(
        _Application(server),
        sockets=[bound],
        threads=_THREADS,
        ident="",
        url_scheme="https" if server.address.is_https else "http",
        url_prefix=server.address.prefix,
        max_request_body_size=MAX_REQUEST_BYTES,
        # With its own defaults, waitress stalls at 98 browsers that keep their connections.
        connection_limit=2000,
        asyncore_use_poll=True,
        channel_timeout=30,
        outbuf_overflow=2**62,  # an answer needs no temporary file, so staff can export while the disk is full
        **proxy,
    )
    listener.channel_class = _Channel
    serve_until_stopped(listener, server.judging.queue.close)
