"""A GitHub stand-in on loopback that serves git and repository facts, and counts what it is asked."""

import json
import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from skillgap.host import process

_CGI_HEADERS = {
    "content-type": "CONTENT_TYPE",
    "content-encoding": "HTTP_CONTENT_ENCODING",
    "git-protocol": "GIT_PROTOCOL",
}


@dataclass
class Traffic:
    url: str = ""
    delay: float = 0
    delayed: str = ""
    """Only replies whose path holds this are delayed."""
    sizes: list[int] = field(default_factory=list)
    """For each request, its bytes and the reply's."""
    api_paths: list[str] = field(default_factory=list)


def answer_git(
    root: Path, method: str, target: str, headers: Mapping[str, str], body: bytes
) -> tuple[int, dict[str, str], bytes]:
    """Git's own HTTP backend over the repositories below `root`, with filters allowed as on GitHub."""
    path, _, query = target.partition("?")
    env = {
        "PATH": os.environ["PATH"],
        "GIT_PROJECT_ROOT": str(root),
        "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "loopback",
        "REQUEST_METHOD": method,
        "PATH_INFO": path,
        "QUERY_STRING": query,
        "CONTENT_LENGTH": str(len(body)),
        **{_CGI_HEADERS[name.lower()]: value for name, value in headers.items() if name.lower() in _CGI_HEADERS},
    }
    reply = process.run(["git", "-c", "uploadpack.allowFilter=true", "http-backend"], env=env, stdin=body).stdout
    head, _, content = reply.partition(b"\r\n\r\n")
    fields = dict(line.split(": ", 1) for line in head.decode().split("\r\n") if line)
    return int(fields.pop("Status", "200")[:3]), fields, content


@contextmanager
def serve_catalogs(root: Path) -> Iterator[Traffic]:
    traffic = Traffic()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def answer(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
            if self.path.startswith("/repos/"):
                traffic.api_paths.append(self.path)
                name, now = self.path.removeprefix("/repos/"), datetime.now(UTC).isoformat()
                facts = {"full_name": name, "pushed_at": now, "private": False}
                status, fields, content = 200, {"Content-Type": "application/json"}, json.dumps(facts).encode()
            else:
                status, fields, content = answer_git(root, self.command, self.path, dict(self.headers), body)
            traffic.sizes.append(len(self.headers.as_bytes()) + len(body) + len(str(fields)) + len(content))
            time.sleep(traffic.delay if traffic.delayed in self.path else 0)
            self.send_response(status)
            for name, value in {**fields, "Content-Length": str(len(content))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = answer

        def log_message(self, format: str, *args: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        # With the default of 5, most of twenty catalogs would wait a second to connect.
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        traffic.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield traffic
        finally:
            server.shutdown()
