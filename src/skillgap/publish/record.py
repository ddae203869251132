"""The install commit. Its trailers let a later run finish what a killed one began."""

import base64
import re
import zlib
from collections.abc import Callable
from dataclasses import replace

import msgspec

from skillgap.formats.lock import LOCK_FILE
from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.host.files import MEGABYTE
from skillgap.host.git import COMMITTER_EMAIL, Git
from skillgap.layouts.aeon import Aeon
from skillgap.model import Candidate, Gap
from skillgap.text import defang

_TRAILER = re.compile(r"^Skillgap-Record: (\S+)$", re.MULTILINE)
_COMMITS_TO_READ = 50


class Record(msgspec.Struct, frozen=True):
    gap: Gap
    top: tuple[Candidate, ...]
    catalogs: dict[str, int | str]
    after_pr: int = 0
    """The newest pull request that this branch name had before. If it is still the newest, ours is missing."""

    @property
    def name(self) -> str:
        return self.top[0].skill.name


def commit_install(worktree: Git, record: Record, is_generated: Callable[[str], bool]) -> str:
    """Commit the skill and its two records, ignored or not, and the generated files that the settings allow."""
    changed = worktree.run("ls-files", "-z", "--modified", "--others", "--exclude-standard").split("\0")
    paths = [
        f"{Aeon.skills_folder}/{record.name}",
        LOCK_FILE,
        SCHEDULE_FILE,
        *filter(is_generated, filter(None, changed)),
    ]
    worktree.run("add", "--force", "--", *paths)
    worktree.run("commit", "--quiet", "--cleanup=verbatim", "--file=-", stdin=_message(record).encode())
    return worktree.run("rev-parse", "HEAD")


def _message(record: Record) -> str:
    winner = record.top[0]
    top = tuple(replace(c, skill=replace(c.skill, description="")) for c in record.top)
    # Packed, so that no keyword, mention or `[skip ci]` in the gap's text can act.
    packed = base64.b64encode(zlib.compress(msgspec.json.encode(msgspec.structs.replace(record, top=top)))).decode()
    query = defang(record.gap.query).replace("[", "(").replace("]", ")")
    return (
        f"Add the skill {record.name}\n\n"
        f"Skillgap-Gap: {query} ({record.gap.source})\n"
        f"Skillgap-Source: {defang(winner.skill.origin.name)} {winner.skill.origin.commit or 'folder'}\n"
        f"Skillgap-Scores: gap fit {winner.fit.score}, compatibility {winner.compatibility}, "
        f"recency {winner.recency}, sum {winner.sum}\n"
        f"Skillgap-Record: {packed}\n"
    )


def read_record(git: Git, base: str, tip: str, name: str) -> tuple[Record | None, bool]:
    """The record on the branch of the skill `name`, and whether that commit is all there is on it."""
    log = git.run("log", f"--max-count={_COMMITS_TO_READ}", "--format=%ce%n%B%x00", tip, f"^{base}")
    for position, commit in enumerate(log.split("\0")):
        record = (trailer := _TRAILER.search(commit)) and _unpack(trailer[1])
        if record and record.top and record.name == name:
            # An amend or a rebase keeps the message, but changes the committer.
            return record, position == 0 and commit.startswith(f"{COMMITTER_EMAIL}\n")
    return None, False


def _unpack(packed: str) -> Record | None:
    try:
        return msgspec.json.decode(zlib.decompressobj().decompress(base64.b64decode(packed), MEGABYTE), type=Record)
    except (ValueError, zlib.error, msgspec.DecodeError):
        return None
