"""Runs skillgap on a real pseudo-terminal, or with its output kept as bytes."""

import os
import pty
import select
import subprocess
from contextlib import suppress

from support.cli import COMMAND


def at_terminal(*args, answers=(), env=None):
    """The exit code and all that was shown. Each answer is typed once its prompt has appeared."""
    ours, theirs = pty.openpty()
    shown, typed = b"", 0
    environment = {**os.environ, "COLUMNS": "120", **(env or {})}
    with subprocess.Popen(
        [*COMMAND, *map(str, args)], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as child:
        os.close(theirs)
        # Linux reports the end of a terminal's output as an error.
        with suppress(OSError):
            while select.select([ours], [], [], 60)[0] and (chunk := os.read(ours, 65536)):
                shown += chunk
                if shown.count(b"[view]:") > typed:
                    os.write(ours, answers[typed].encode() + b"\n" if typed < len(answers) else b"\x04")
                    typed += 1
        try:
            return child.wait(10), shown.decode()
        finally:
            child.kill()
            os.close(ours)


def piped(*args):
    return subprocess.run([*COMMAND, *map(str, args)], capture_output=True, input=b"", check=True, timeout=60).stdout
