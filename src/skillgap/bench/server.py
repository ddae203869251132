"""A GitHub stand-in on loopback that serves git and repository facts, and counts what it is asked."""

import json
import os
import threading
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from skillgap.host import process

_CGI_HEADERS = {
    "content-type": "CONTENT_TYPE",
    "content-encoding": "HTTP_CONTENT_ENCODING",
    "git-protocol": "GIT_PROTOCOL",
}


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


class CatalogServer(ThreadingHTTPServer):
    """It serves from the start, and until its `with` block ends."""

    # With the default of 5, most of twenty catalogs would wait a second to connect.
    request_queue_size = 128

    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.delay, self.delayed = 0.0, ""
        """Only replies whose path holds `delayed` are delayed."""
        self.sizes: list[int] = []
        """For each request, its bytes and the reply's."""
        self.api_paths: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: CatalogServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if self.path.startswith("/repos/"):
            self.server.api_paths.append(self.path)
            name, now = self.path.removeprefix("/repos/"), datetime.now(UTC).isoformat()
            facts = {"full_name": name, "pushed_at": now, "private": False}
            status, fields, content = 200, {"Content-Type": "application/json"}, json.dumps(facts).encode()
        else:
            status, fields, content = answer_git(self.server.root, self.command, self.path, dict(self.headers), body)
        self.server.sizes.append(len(self.headers.as_bytes()) + len(body) + len(str(fields)) + len(content))
        time.sleep(self.server.delay if self.server.delayed in self.path else 0)
        self.send_response(status)
        for name, value in {**fields, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = answer

    def log_message(self, format: str, *args: object) -> None:
        pass
