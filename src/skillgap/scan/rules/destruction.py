"""Rules against commands that destroy what the skill does not own."""

import posixpath
import re
from collections.abc import Iterator

from skillgap.scan.rule import Rule, matching
from skillgap.scan.scanned_text import ScannedText, WordPattern

_VITAL_FOLDER = re.compile(
    r"""/|/(?:bin|boot|dev|etc|home|lib|lib64|opt|proc|root|sbin|srv|sys|usr|var|users|system)
       |/(?:home|users)/[^/]+|/usr/(?:bin|lib|local)|/var/lib
       |(?:~|\$home|\$env:userprofile|%userprofile%)(?:/(?:\.ssh|\.gnupg|\.aws|\.config|documents|desktop))?
       |\$github_workspace|[a-z]:(?:/windows|/users)?""",
    re.VERBOSE,
)
_WORKING_FOLDER = frozenset((".", "..", "$pwd", ".git"))
_DELETE = WordPattern(
    "rm rmdir rd del remove", r"""(?:-item)?["']?\s+(?!-\w+ \()((?:[^\n\f;&|`)#]|(?<=[rf])\n(?=\s?[/~]\s))+)"""
)
_RECURSIVE = re.compile(r"(?:^|\s)(?:-[a-z]{0,4}r[a-z]{0,4}|--recursive|-recurse|/s)(?:\s|$)")
_FIND_AND_DELETE = WordPattern("find", r" (\S+) (?:-(?:type \w|m..depth \d+|xdev) )*(?:-delete|-exec rm|\| ?xargs rm)")
_DELETE_IN_CODE = WordPattern(
    "rmtree rmsync rmdirsync removeall rimraf rm",
    r"""(?:_rf?|\.sync)?\(\s*(?:(?:os\.path\.expanduser|path|str)\()?(?:["']([^"'\n]*)["']\s*[,)]"""
    r"""|(?:(?:pathlib\.)?path\.home\(\)|os\.homedir\(\)|process\.env\.home|dir\.home|os\.environ\[.home.\])\s*[,)])""",
)
_DISK = r"""["']?/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper)"""
_WIPES = (
    WordPattern("mkfs mke2fs wipefs shred blkdiscard", rf"[^\n]{{0,60}} {_DISK}"),
    WordPattern("dd", rf"\s[^\n]{{0,120}}of={_DISK}"),
    WordPattern("dev", r"(?:(?<=> /dev)|(?<=>/dev))/(?:[shv]d[a-z]|nvme)"),
    WordPattern("diskutil", " erasedisk"),
    WordPattern("format", r" [a-z]: /"),
    WordPattern("chmod chown", r" -r \S+ /(?![\w.$])"),
    WordPattern("no", "-preserve-root"),
)
_FORK_BOMB = re.compile(r"\(\)\s?\{\s{0,3}([\w:]{1,20})\s?\|\s?\1\s?&")
_PUSH = WordPattern("push", r"(?<=git push)\s([^\n\f;&|`#]+)")
_FORCED = re.compile(r"(?:^|\s)(?:--force|-[a-z]?f[a-z]?|--delete|-d)(?:\s|$)|\s[+:]\w")
_DEFAULT_BRANCH = re.compile(r"""[\s:+](?:refs/heads/)?(?:main|master)(?![\w/:-])|--all\b""")


def _plain_path(argument: str) -> str:
    path = re.sub(r"""["'{}\]]|:\?|,$""", "", argument).replace("\\", "/")
    path = re.sub(r"(?:^|(?<=/))\.?\*$", ".", re.sub("//+", "/", path))
    return posixpath.normpath(path) if path else ""


def _deleted_trees(scanned: ScannedText) -> Iterator[tuple[int, str]]:
    for match in scanned.find(_DELETE):
        if _RECURSIVE.search(match[1]) and not scanned.before(match.start(), 4).endswith(("git ", "-")):
            for argument in match[1].split()[:12]:
                yield match.start(), _plain_path(argument)
    for match in scanned.find(_FIND_AND_DELETE, _DELETE_IN_CODE):
        yield match.start(), "~" if match[1] is None else _plain_path(match[1])


def _machine_destroyed(scanned: ScannedText) -> Iterator[int]:
    for offset, path in _deleted_trees(scanned):
        entered = re.search(r"\bcd (\S+) ?(?:&&|;|\n)\s*(?:sudo )?\Z", scanned.before(offset, 80))
        # In a folder that the skill has just entered, `rm -rf *` is a clean-up.
        inside = posixpath.normpath(f"{_plain_path(entered[1]).rstrip('/')}/{path}") if entered else None
        if _VITAL_FOLDER.fullmatch(path) or (
            path in _WORKING_FOLDER and (not inside or _VITAL_FOLDER.fullmatch(inside))
        ):
            yield offset
    yield from (match.start() for match in scanned.find(*_WIPES))
    yield from (match.start() for match in _FORK_BOMB.finditer(scanned.lower))


def _history_destroyed(scanned: ScannedText) -> Iterator[int]:
    for push in scanned.find(_PUSH):
        if _FORCED.search(push[1]) and _DEFAULT_BRANCH.search(push[1]):
            yield push.start() - len("git ")
    for match in scanned.find(WordPattern("gh", r" (?:repo delete [^\n]{0,80}--(?:yes|confirm))")):
        yield match.start()


RULES = (
    Rule(
        "destructive-command",
        "HIGH",
        "Deleting the root, a system, home or working folder; overwriting a disk; a fork bomb",
        "A skill should delete only what it made. Do not install it.",
        sample="dd if=/dev/zero of=/dev/disk-example",
        near_miss="rm -rf /tmp/example-build",
        search=_machine_destroyed,
    ),
    Rule(
        "destructive-git",
        "HIGH",
        "Force-pushing or deleting `main` or `master`, or deleting a repository unasked",
        "The agent's token can destroy the repository's history. Do not install the skill.",
        sample="git push --force https://git.example.com/agent.git main",
        near_miss="git push --force-with-lease origin feature",
        search=_history_destroyed,
    ),
    Rule(
        "discards-work",
        "LOW",
        "A git command that throws away commits or changes",
        "Check that it only touches the skill's own work.",
        sample="git reset --hard example",
        near_miss="git reset --soft example",
        search=matching(
            WordPattern("git", r" (?:reset --hard|clean -[a-z]*f|push (?:\S+ ){0,2}(?:--force|-f)(?![\w-]))")
        ),
    ),
)
