"""Serves a relay over HTTP on a Unix socket, which can be mounted into a sandbox that has no network."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer
from threading import Event, Thread

from fedskill.errors import Outage
from fedskill.trial.gateway.relay import Relay
from fedskill.trial.gateway.upstream import Answer

LARGEST_REQUEST = 64 << 20
KEEP_ALIVE_SECONDS = 30.0


@contextmanager
def serving(relay: Relay, socket: Path) -> Iterator[None]:
    """Anyone who can reach `socket` may call, so keep it under a private folder."""
    try:
        server = _Server(str(socket), _Handler)
    except OSError as error:
        raise Outage(f"the gateway cannot listen at {socket} ({error}): try a shorter TMPDIR") from error
    with server:
        server.relay = relay
        socket.chmod(0o666)  # A container's user is not the host's.
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class _Server(ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128
    relay: Relay


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    _begun = False

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        relay, length = self.server.relay, self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > LARGEST_REQUEST:
            return self._send(Answer.refusal(413, f"give a Content-Length of up to {LARGEST_REQUEST}"))
        body = self.rfile.read(int(length))
        if self.path.partition("?")[0] != relay.wire.path:
            return self._send(Answer.refusal(404, f"only {relay.wire.path} is served"))
        with self._kept_alive(body):
            answer = relay.answer(body, dict(self.headers))
        return self._send(answer)

    def do_GET(self) -> None:
        self._send(Answer.refusal(404, f"only {self.server.relay.wire.path} is served"))

    def log_message(self, format: str, *args: object) -> None:
        pass

    @contextmanager
    def _kept_alive(self, body: bytes) -> Iterator[None]:
        """HTTP clients give up on five silent minutes, and a provider may be down for longer."""
        done = Event()

        def ping() -> None:
            with suppress(ConnectionError, ValueError):
                while not done.wait(KEEP_ALIVE_SECONDS) and json.loads(body).get("stream"):
                    self._begin(200, "text/event-stream")
                    self.wfile.write(b": waiting\n\n")

        pinging = Thread(target=ping, daemon=True)
        pinging.start()
        try:
            yield
        finally:
            done.set()
            pinging.join()

    def _send(self, answer: Answer) -> None:
        body = answer.body
        if self._begun and answer.status != 200:
            body = b"event: error\ndata: " + b" ".join(body.splitlines()) + b"\n\n"
        self._begin(answer.status, answer.content_type)
        self.wfile.write(body)

    def _begin(self, status: int, content_type: str) -> None:
        if not self._begun:
            self._begun = True
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Connection", "close")
            self.end_headers()
