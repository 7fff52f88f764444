"""The loopback HTTP server: connections that stay open, no logging, and a stop that does not wait."""

import contextlib
import selectors
import socket
import socketserver
import struct
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from io import BytesIO
from typing import Any

from werkzeug.exceptions import NotFound
from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from rowlift_core.practice.wire import Reply, Request

HOST = "127.0.0.1"


@dataclass(frozen=True, slots=True)
class Drop:
    """No reply: a reset, or silence for so many seconds and then an ordinary close."""

    silence: float | None = None


class Listener(ThreadedWSGIServer):
    def __init__(self, port: int, respond: Callable[[Request], Reply | Drop]) -> None:
        self.respond = respond
        self._connections: set[socket.socket] = set()
        self._stopping = False
        # Bound here, because werkzeug ends the process when a port is taken.
        with socket.create_server((HOST, port), backlog=128) as bound:
            super().__init__(HOST, port, NotFound(), _Handler, fd=bound.fileno())
        self._thread = threading.Thread(target=self._accept, name="practice-services", daemon=True)
        self._thread.start()

    def _accept(self) -> None:
        while not self._stopping:
            with contextlib.suppress(ConnectionError):
                connection, address = self.socket.accept()
                self._connections.add(connection)
                self.process_request(connection, address)

    def shutdown_request(self, request: Any) -> None:
        # Closing without a shutdown first lets an injected reset reach the client as one.
        self._connections.discard(request)
        socketserver.TCPServer.close_request(self, request)

    def stop(self) -> None:
        self._stopping = True
        with contextlib.suppress(OSError):
            socket.create_connection((HOST, self.port)).close()
        self._thread.join()
        self.server_close()
        for connection in self._connections.copy():
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(WSGIRequestHandler):
    """Reads each body whole, which makes it safe to keep the connection open as the real services do."""

    server: Listener
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: Any) -> None:
        """Nothing is logged."""

    def run_wsgi(self) -> None:
        request = self._read()
        if request is None:
            self.close_connection = True
            return
        with request:
            outcome = self.server.respond(request)
        if isinstance(outcome, Drop):
            self._drop(outcome)
        else:
            self._send(outcome)

    def _read(self) -> Request | None:
        """The request, or None if the client went away part of the way through it."""
        environ = self.make_environ()
        length = -1 if environ.get("wsgi.input_terminated") else int(environ.get("CONTENT_LENGTH") or 0)
        body = environ["wsgi.input"].read(length)
        if len(body) < length:
            return None
        environ.pop("HTTP_TRANSFER_ENCODING", None)
        environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        # Put in its own environ, a request and its body would linger until a garbage collection.
        request = Request(environ, populate_request=False)
        request.get_data()
        return request

    def _send(self, reply: Reply) -> None:
        lines = [
            f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}",
            f"Content-Type: {reply.content_type}",
            f"Content-Length: {len(reply.body)}",
            *(f"{name}: {value}" for name, value in reply.headers),
            "\r\n",
        ]
        self.wfile.write("\r\n".join(lines).encode() + (b"" if self.command == "HEAD" else reply.body))

    def _drop(self, drop: Drop) -> None:
        self.close_connection = True
        if drop.silence is None:
            no_linger = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
            return
        with selectors.DefaultSelector() as selector:
            selector.register(self.connection, selectors.EVENT_READ)
            selector.select(drop.silence)
