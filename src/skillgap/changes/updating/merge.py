"""Merges the operator's edits of a skill into a new version of it, three ways."""

import difflib
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from skillgap.changes.formatting import same_but_for_formatting, without_formatting
from skillgap.errors import ServiceError
from skillgap.formats.plaintext import decode, with_lf
from skillgap.host.git import Git
from skillgap.layouts.places import folders_above
from skillgap.model.skills import SkillFile
from skillgap.skill.syntax import MAX_PARSED_LINES
from skillgap.sources.tree import MAX_SKILL_FILE_SIZE

Side = Literal["mine", "source"]

_ON_A_CLASH = {None: "--diff3", "mine": "--ours", "source": "--theirs"}
_SIDES = ("yours", "installed", "upstream")
_CLASH = re.compile(r"^<{7} yours\n.*?^>{7} upstream$", re.MULTILINE | re.DOTALL)
_MOST_CLASHES = 127
"""`git merge-file` exits with the number of clashes, up to this. Anything above is a failure."""


@dataclass(frozen=True)
class Conflict:
    path: str
    reason: str
    lines: str = ""
    """The passages that clash, between git's markers."""

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


@dataclass(frozen=True)
class Merge:
    files: tuple[SkillFile, ...]
    conflicts: tuple[Conflict, ...] = ()


def merge_files(
    old: Sequence[SkillFile], yours: Sequence[SkillFile], new: Sequence[SkillFile], prefer: Side | None = None
) -> Merge:
    """`old` is what was installed, `yours` what is there now, and `new` what would be installed today.

    `prefer` is the side that wins where both changed the same lines or the same file.
    """
    sides = [{file.path: file for file in files} for files in (old, yours, new)]
    files, conflicts = [], []
    for path in sorted({path for side in sides for path in side}):
        was, is_now, will_be = (side.get(path) for side in sides)
        result = _merge_file(path, was, is_now, will_be, prefer)
        if isinstance(result, Conflict) and prefer:
            result = is_now if prefer == "mine" else will_be
        if isinstance(result, Conflict):
            conflicts.append(result)
        elif result:
            files.append(result)
    return Merge(tuple(files), (*conflicts, *_name_clashes(files)))


def _merge_file(
    path: str, old: SkillFile | None, yours: SkillFile | None, new: SkillFile | None, prefer: Side | None
) -> SkillFile | Conflict | None:
    # A checkout that converts line endings has edited nothing.
    was, is_now, will_be = (with_lf(file.data) if file else None for file in (old, yours, new))
    if will_be in (was, is_now):
        data = yours.data if yours else None
    elif is_now == was or (was is not None and is_now is not None and same_but_for_formatting(path, was, is_now)):
        data = new.data if new else None
    elif will_be is not None and is_now is not None and same_but_for_formatting(path, will_be, is_now):
        data = is_now
    elif was is None:
        return Conflict(path, "you and the source each added a file of this name")
    elif is_now is None:
        return Conflict(path, "you deleted it, and the source changed it")
    elif will_be is None:
        return Conflict(path, "you changed it, and the source deleted it")
    elif any(b"\0" in side or _is_too_large(side) for side in (was, is_now, will_be)):
        return Conflict(path, "you and the source both changed it, and it is not text or is too large to merge")
    else:
        data, is_clean = _merge_text(is_now, was, will_be)
        if not is_clean:
            data, is_clean = _merge_text(without_formatting(path, is_now, was), was, will_be, prefer=prefer)
        if not is_clean:
            return Conflict(path, "you and the source changed the same lines", "\n".join(_CLASH.findall(decode(data))))
    # A mode that the source left alone is the operator's to choose.
    decides_mode = new if not yours or (old and new and old.executable != new.executable) else yours
    return None if data is None else SkillFile(path, data, bool(decides_mode and decides_mode.executable))


def _is_too_large(data: bytes) -> bool:
    return len(data) > MAX_SKILL_FILE_SIZE or data.count(b"\n") > MAX_PARSED_LINES


def _merge_text(*sides: bytes, prefer: Side | None = None) -> tuple[bytes, bool]:
    with tempfile.TemporaryDirectory(prefix="skillgap-") as folder:
        for name, data in zip(_SIDES, sides, strict=True):
            Path(folder, name).write_bytes(data)
        outcome = Git(Path(folder)).attempt("merge-file", "--stdout", _ON_A_CLASH[prefer], *_SIDES)
    if not 0 <= outcome.code <= _MOST_CLASHES:
        raise ServiceError(f"git merge-file failed: {outcome.complaint}")
    return outcome.stdout, not outcome.code


def _name_clashes(files: Sequence[SkillFile]) -> Iterator[Conflict]:
    """Two names that one file system cannot hold: a file and a folder, or two that differ only in letter case."""
    taken = {folder.lower() for file in files for folder in folders_above(file.path)}
    for file in files:
        if file.path.lower() in taken:
            yield Conflict(file.path, "a file or folder of yours and one of the source's have this name")
        taken.add(file.path.lower())


def diff_of(folder: str, before: Sequence[SkillFile], after: Sequence[SkillFile]) -> str:
    """A unified diff, for people to read."""
    old, new = ({file.path: file for file in files} for files in (before, after))
    lines: list[str] = []
    for path in sorted(old | new):
        pair = old.get(path), new.get(path)
        was, will_be = (with_lf(file.data) if file else b"" for file in pair)
        left, right = f"a/{folder}/{path}" if pair[0] else "/dev/null", f"b/{folder}/{path}" if pair[1] else "/dev/null"
        if pair[1] and pair[1].executable and not (pair[0] and pair[0].executable):
            lines.append(f"{right} becomes executable")
        if _is_too_large(was) or _is_too_large(will_be):
            lines += [f"Files {left} and {right} differ, and are too large to show"] if was != will_be else []
        elif b"\0" not in was + will_be:
            lines += difflib.unified_diff(
                decode(was).splitlines(), decode(will_be).splitlines(), left, right, lineterm=""
            )
        elif was != will_be:
            lines.append(f"Binary files {left} and {right} differ")
    return "\n".join(lines)
