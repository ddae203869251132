"""Running other programs under the deadline."""

import atexit
import logging
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from skillgap.errors import DeadlineError, InputError, ServiceError
from skillgap.host.deadline import start, time_left
from skillgap.text import one_line, redact

_HARMLESS_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR")
_SECONDS_TO_CLEAN_UP = 1
_running: set["subprocess.Popen[bytes]"] = set()


class TooMuchOutputError(ServiceError):
    """A program printed more than its caller allows."""


@dataclass(frozen=True)
class Outcome:
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace").strip()

    @property
    def complaint(self) -> str:
        """The end of what it said on failing, fit for an error message."""
        said = redact((self.stderr or self.stdout).decode(errors="replace"))
        return one_line(said[-400:]) or f"exit code {self.code}"


def environment_without_secrets(*also: str) -> dict[str, str]:
    """An allow-list, since no pattern knows every secret's name."""
    return {name: os.environ[name] for name in (*_HARMLESS_VARIABLES, *also) if name in os.environ}


def split(line: str) -> list[str]:
    """A command from the settings as its words. Quotes work as in a shell, and nothing else does."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"the command `{line}` in the settings cannot be read: {error}") from error
    if not words:
        raise InputError("a command in the settings is empty")
    return words


def run(
    command: Sequence[str],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = 120,
    name: str | None = None,
    limit: int | None = None,
) -> Outcome:
    """Run without a shell. The program and all its children are ended when time is up, or past `limit` bytes."""
    name = name or command[0]
    allowed = time_left(timeout)
    if not allowed:
        raise DeadlineError(f"time ran out before {name} could start")
    logging.getLogger(__name__).debug("running %s", shlex.join(command))
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        raise ServiceError(f"could not start {command[0]}: {error.strerror}") from error
    _running.add(child)
    with child:
        try:
            # `communicate` would keep all of the output, so it is taken away.
            head = None
            if limit and child.stdout:
                head, child.stdout = start(partial(_read_up_to, limit, child.stdout, child.pid)), None
            stdout, stderr = child.communicate(stdin, allowed)
            stdout = head.result() if head else stdout
        except BaseException as error:
            _end_gently(child)
            if isinstance(error, subprocess.TimeoutExpired):
                raise DeadlineError(f"{name} did not finish within {allowed:.0f} s") from None
            raise
        finally:
            _running.discard(child)
    if limit and len(stdout) > limit:
        raise TooMuchOutputError(f"{name} printed more than the limit of {limit:,} bytes")
    return Outcome(child.returncode, stdout, stderr)


def _read_up_to(limit: int, output: IO[bytes], leader: int) -> bytes:
    with output:
        data = output.read(limit + 1)
        if len(data) > limit:
            _end_group(leader)
    return data


def _end_gently(child: "subprocess.Popen[bytes]") -> None:
    """Git removes its lock files on SIGTERM. It may be a child of the program, so the whole group gets a moment."""
    give_up = time.monotonic() + _SECONDS_TO_CLEAN_UP
    try:
        _end_group(child.pid, signal.SIGTERM)
        while time.monotonic() < give_up and (child.poll() is None or _end_group(child.pid, 0)):
            time.sleep(0.02)
    finally:
        _end_group(child.pid)


def _end_group(leader: int, how: int = signal.SIGKILL) -> bool:
    """Whether there was anything left to signal."""
    try:
        os.killpg(leader, how)
    except (ProcessLookupError, PermissionError):
        return False
    return True


@atexit.register
def _end_abandoned_programs() -> None:
    """Ctrl-C does not reach other process groups, and a background thread may still be waiting on one."""
    for child in list(_running):
        _end_gently(child)
