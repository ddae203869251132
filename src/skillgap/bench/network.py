"""What a search costs on the wire, against a GitHub stand-in on loopback that counts what it is asked."""

import json
import os
import random
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from skillgap.bench.generate import catalog_files
from skillgap.bench.rig import Figure, Rig
from skillgap.formats.settings import Settings
from skillgap.host import process
from skillgap.host.files import MEGABYTE, write_atomically
from skillgap.host.git import Git

_CGI_HEADERS = {
    "content-type": "CONTENT_TYPE",
    "content-encoding": "HTTP_CONTENT_ENCODING",
    "git-protocol": "GIT_PROTOCOL",
}
OTHER_FILES = 20 * MEGABYTE
DELAY = 0.2
SLOW_DELAY = 2.0
MANY = 20
_FILES_PER_CATALOG = 100
_SKILLS_IF_GENERATED = 60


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


def network(rig: Rig) -> Iterator[Figure]:
    names, served = Settings().catalogs, rig.new_folder()
    for name in names:
        _publish(rig, name, served, OTHER_FILES // len(names))
    with CatalogServer(served) as server:
        search = partial(_search, rig, server)
        search(names, cache := rig.empty_cache())
        cold = sum(server.sizes)
        yield Figure("traffic, cold", f"{cold / 1e6:.2f} MB", "at most 2 MB", cold <= 2e6)
        search(names, cache)
        warm, calls = sum(server.sizes), len(server.api_paths) / len(names)
        measured = f"{warm / 1e3:.1f} KB, {calls:g} API call(s) a catalog"
        yield Figure("traffic, unchanged", measured, "at most 50 KB and 2 calls", warm <= 50e3 and calls <= 2)
        server.delay = DELAY
        together, *alone = rig.medians(partial(search, names), *(partial(search, (name,)) for name in names))
        measured = f"{together:.2f} s, {together / max(alone):.2f} times the slowest alone ({max(alone):.2f} s)"
        yield Figure("cold search, 200 ms a reply", measured, "at most 1.5 times", together <= 1.5 * max(alone))


def many_catalogs(rig: Rig) -> Iterator[Figure]:
    served, cache = rig.new_folder(), rig.empty_cache()
    slow, *others = names = [f"owner-{number}/skills" for number in range(MANY)]
    for number, name in enumerate(names):
        _serve(rig.new_folder(catalog_files(max(1, rig.skills // MANY), f"m{number}")), name, served)
    with CatalogServer(served) as server:
        search = partial(_search, rig, server, cache=cache)
        search(names)
        search(names)
        calls = len(server.api_paths) / MANY
        requests, size = len(server.sizes) / MANY - calls, sum(server.sizes) / MANY
        measured = f"each: {requests:g} git requests, {calls:g} API call(s), {size / 1e3:.1f} KB"
        met = requests <= 3 and calls <= 1
        yield Figure(f"{MANY} catalogs, unchanged", measured, "one fetch (3 requests), 1 call", met)
        server.delay, server.delayed = SLOW_DELAY, f"/{slow}"
        together, alone, rest = rig.medians(*(partial(search, some) for some in (names, [slow], others)))
        measured = f"{together:.1f} s; the slow one alone {alone:.1f} s, the others {rest:.1f} s"
        yield Figure(f"{MANY} catalogs, one with 2 s a reply", measured, "at most their sum", together <= alone + rest)


def _search(rig: Rig, server: CatalogServer, catalogs: Sequence[str], cache: dict[str, str] | None = None) -> None:
    server.sizes.clear()
    server.api_paths.clear()
    hosts = {"GITHUB_SERVER_URL": server.url, "GITHUB_API_URL": server.url}
    rig.find(catalogs, hosts | (cache or rig.empty_cache()))()


def _publish(rig: Rig, name: str, served: Path, padding: int) -> None:
    """The other files lie inside the skills' own folders, and do not compress."""
    if rig.given_catalogs and name in rig.catalogs:
        folder = rig.copy_of(name)
    else:
        folder = rig.new_folder(catalog_files(_SKILLS_IF_GENERATED, name.partition("/")[0].lower()))
    chance = random.Random(name)
    skills = sorted(file.parent for file in folder.rglob("SKILL.md")) or [folder]
    for number in range(_FILES_PER_CATALOG):
        asset = skills[number % len(skills)] / "assets" / f"{number}.bin"
        write_atomically(asset, chance.randbytes(padding // _FILES_PER_CATALOG))
    _serve(folder, name, served)


def _serve(folder: Path, name: str, served: Path) -> None:
    Git(folder).commit_everything("Add the catalog", datetime.now(UTC))
    Git(served).run("clone", "--quiet", "--bare", "--no-local", str(folder), f"{name}.git")
