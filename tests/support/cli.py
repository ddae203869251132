"""Runs skillgap as a user would: in a process of its own, which is forked from one that has done the imports."""

import atexit
import json
import multiprocessing.forkserver
import os
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-I", str(ROOT / "src/skillgap/__main__.py")]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        assert len(self.lines) == 1, self
        return self.lines[0]


def skillgap(*args, cwd=None, env=None, stdin=""):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin)
        process = _forking().Process(
            target=_run, args=([*map(str, args)], Path(cwd or ".").absolute(), os.environ | (env or {}), streams)
        )
        process.start()
        process.join(180)
        if process.exitcode is None:
            process.kill()
            raise TimeoutError(args)
        result = Result(process.exitcode, streams[1].read_text(), streams[2].read_text())
    assert "Traceback" not in result.err, result.err
    assert "error: unexpected" not in result.err, result.err
    return result


@cache
def _forking():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["support.cli", "support.preloaded"])
    # Before Python 3.12.8 the server does not get our import path.
    with mock.patch.dict(os.environ, PYTHONPATH=f"{ROOT / 'src'}:{ROOT / 'tests'}"):
        multiprocessing.forkserver.ensure_running()
    return context


def _run(args, cwd, env, streams):
    from skillgap.cli.main import main

    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    sys.argv, sys.stdin = ["skillgap", *args], os.fdopen(os.dup(0))
    os.environ.clear()
    os.environ.update({name: str(value) for name, value in env.items()})
    os.chdir(cwd)
    try:
        main()
    finally:
        # A forked process would leave without them.
        atexit._run_exitfuncs()


def write_files(root, files):
    """Write `{relative path: text or bytes}` below `root`, and return `root`."""
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root
