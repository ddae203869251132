"""Sees to it that the operator's git commits a skill as it was written, and none of what the skill keeps private."""

import fnmatch
import os
import posixpath
import re
import shlex
import tempfile
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from skillgap.formats.plaintext import appended, decode
from skillgap.host.git import Git
from skillgap.layouts.places import folders_above
from skillgap.model.skills import SKILL_FILE, Files, SkillFile
from skillgap.sources.bundle import Bundle

_PATHS_SHOWN = 5


def guards(bundle: Bundle, present: Files = (), before: Files = ()) -> Files:
    """The source's .gitignore files, which keep a user's key or session out of git. Only those that `present` lacks.

    They can hide no file of the skill, and can show nothing that the project ignores. One that is there only grows.
    `before` is what an update replaces: a file that comes needs its exception, and one that goes must lose it.
    """
    existing, found = {file.path: file for file in present}, []
    had = {file.path for file in before} or existing.keys()
    came, went = existing.keys() - had, had - existing.keys()
    for file in bundle.ignore_files:
        patterns = [line for line in map(str.rstrip, decode(file.data).split("\n")) if line and line[0] not in "#!"]
        old = existing.get(file.path, SkillFile(file.path, b""))
        known = set(map(str.rstrip, decode(old.data).split("\n")))
        prefix = file.path.removesuffix(".gitignore")
        own = [f.path.removeprefix(prefix) for f in (*bundle.files, *bundle.ignore_files) if f.path.startswith(prefix)]
        lines = [pattern for pattern in patterns if pattern not in known]
        if lines or any(_exceptions(patterns, [path for path in own if prefix + path in came])):
            lines += _exceptions(patterns, own)
        gone = (f"/{_escaped(path.removeprefix(prefix))}" for path in sorted(went) if path.startswith(prefix))
        lines += (line for line in gone if f"!{line}" in known)
        if lines:
            text = "".join(f"{line}\n" for line in lines)
            found.append(SkillFile(file.path, appended(old.data, text), old.executable))
    return tuple(found)


def _exceptions(patterns: list[str], files: list[str]) -> Iterator[str]:
    """Git never looks into an ignored folder, so one that holds files of the skill is opened, and closed within."""
    bare = [pattern.rstrip("/").replace("**/", "*") for pattern in patterns]
    globs = [each for glob in bare for each in ([glob.lstrip("/")] if "/" in glob else [glob, f"*/{glob}"])]
    is_hit, closed = re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)").match, set()
    folders = {folder for file in files for folder in folders_above(file)}
    for path in sorted({*files, *folders}):
        if is_hit(path) or posixpath.dirname(path) in closed:
            escaped = _escaped(path)
            yield from [f"!/{escaped}/", f"/{escaped}/*"] if path in folders else [f"!/{escaped}"]
            closed.add(path)


def _escaped(path: str) -> str:
    return re.sub(r"[*?\[\] ]", r"\\\g<0>", path)


def ignore_rules(root: Path, paths: Sequence[str]) -> dict[str, list[str]]:
    """Those of `paths` that git ignores, by the rule."""
    # This command takes paths as they are, and refuses to be told so.
    outcome = Git(root).attempt(
        "check-ignore", "--verbose", "-z", "--stdin", stdin=_joined(paths), env={"GIT_LITERAL_PATHSPECS": "0"}
    )
    fields = os.fsdecode(outcome.stdout).split("\0")[:-1]
    by_rule: dict[str, list[str]] = {}
    for file, line, pattern, path in zip(fields[::4], fields[1::4], fields[2::4], fields[3::4], strict=False):
        if not pattern.startswith("!"):
            by_rule.setdefault(f"`{pattern}` at {file}:{line}", []).append(path)
    return by_rule


def ignore_warnings(root: Path, paths: Sequence[str]) -> Iterator[str]:
    """One for each ignore rule that would keep some of `paths` out of the commit, and so out of every clone."""
    for rule, ignored in ignore_rules(root, paths).items():
        more = f" and {len(ignored) - _PATHS_SHOWN} more" if len(ignored) > _PATHS_SHOWN else ""
        command = f"git add -f {shlex.join([os.path.commonpath(ignored)] if more else ignored)}"
        is_whole = any(path.endswith(f"/{SKILL_FILE}") for path in ignored)
        yield (
            f"git ignores {', '.join(ignored[:_PATHS_SHOWN])}{more}, by the rule {rule}. So that clones are complete, "
            f"{'run `skillgap restore` in each, or else here ' if is_whole else ''}run: {command}"
        )


def attributes(git: Git, commit: str, name: str, paths: Collection[str]) -> dict[str, str]:
    """By path: the value that the .gitattributes files of a commit give this attribute."""
    with tempfile.TemporaryDirectory(prefix="skillgap-") as scratch:
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git.run("read-tree", commit, env=index)
        fields = git.output("check-attr", "--cached", "-z", "--stdin", name, stdin=_joined(paths), env=index)
    return dict(zip(paths, os.fsdecode(fields).split("\0")[2::3], strict=True))


def _joined(paths: Collection[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
