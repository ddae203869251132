"""A real HTTP or HTTPS server on loopback, driven by one function."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """`body` is bytes, text or anything that JSON can hold. `fault` is None, "cut", "stall" or "drop"."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    fault: str | None = None


@dataclass
class Server:
    url: str
    requests: list


@contextmanager
def serve(answer, ssl_context=None):
    """Serve `answer(request) -> Response` until the block ends."""
    requests = []
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            headers = {name.lower(): value for name, value in self.headers.items()}
            requests.append(request := Request(self.command, url.path, dict(parse_qsl(url.query)), headers, body))
            with suppress(OSError):
                self.reply(answer(request))

        def reply(self, response):
            if response.fault == "drop":
                return
            body = response.body
            if not isinstance(body, bytes):
                body = (body if isinstance(body, str) else json.dumps(body)).encode()
            self.send_response(response.status)
            for name, value in {"Content-Length": len(body) + 10**6 * bool(response.fault), **response.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "HEAD":
                return
            self.wfile.write(body[: len(body) // 2] if response.fault else body)
            give_up = time.monotonic() + 120
            while response.fault == "stall" and time.monotonic() < give_up and not closing.wait(0.2):
                self.wfile.write(b" ")

        do_HEAD = do_GET = do_POST = do_PATCH = handle_request

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if ssl_context:
        server.socket = ssl_context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield Server(f"{'https' if ssl_context else 'http'}://127.0.0.1:{server.server_port}", requests)
    finally:
        closing.set()
        server.shutdown()
        server.server_close()
