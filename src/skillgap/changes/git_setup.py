"""Sees to it that the operator's git will commit a skill as it was written."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from skillgap.host.git import Git

_PATHS_SHOWN = 5


def keep_executable(root: Path, paths: Sequence[str]) -> None:
    """With `core.fileMode=false`, git takes a mode from its index and not from the disk. No content is staged."""
    git = Git(root)
    if paths and git.ask("config", "--type=bool", "core.fileMode") == "false":
        listing = ("--pathspec-from-file=-", "--pathspec-file-nul")
        git.attempt("add", "--force", "--intent-to-add", "--chmod=+x", *listing, stdin=_joined(paths))


def ignore_warnings(root: Path, paths: Sequence[str]) -> list[str]:
    """One for each ignore rule that would keep some of `paths` out of the commit, and so out of every clone."""
    # This command takes paths as they are, and refuses to be told so.
    outcome = Git(root).attempt(
        "check-ignore", "--verbose", "-z", "--stdin", stdin=_joined(paths), env={"GIT_LITERAL_PATHSPECS": "0"}
    )
    fields = os.fsdecode(outcome.stdout).split("\0")[:-1]
    by_rule: dict[str, list[str]] = {}
    for file, line, pattern, path in zip(fields[::4], fields[1::4], fields[2::4], fields[3::4], strict=False):
        if not pattern.startswith("!"):
            by_rule.setdefault(f"`{pattern}` at {file}:{line}", []).append(path)
    return [_warning(rule, ignored) for rule, ignored in by_rule.items()]


def _warning(rule: str, paths: list[str]) -> str:
    more = f" and {len(paths) - _PATHS_SHOWN} more" if len(paths) > _PATHS_SHOWN else ""
    return (
        f"git ignores {', '.join(paths[:_PATHS_SHOWN])}{more}, by the rule {rule}. "
        f"So that clones are complete, run: git add -f {shlex.join([os.path.commonpath(paths)] if more else paths)}"
    )


def _joined(paths: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
