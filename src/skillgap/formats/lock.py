"""skills.lock: where each imported skill came from. Aeon's scripts read and write it too."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from skillgap.errors import InputError
from skillgap.formats.plaintext import TEXT_LIMIT, decode, dump_json, parse_json, with_lf
from skillgap.host.files import read_bytes
from skillgap.model.skills import SkillFile

LOCK_FILE = "skills.lock"
SPARE_LOCK_FILE = ".github/skillgap.lock"
"""In the same format, for a project in which another tool has taken the usual name."""
_OTHER_FORMAT = re.compile(r"""(?:\s*+#.*+)*+\s*+(?:\{\s*"(?!skill_name")|\[\[?[A-Za-z_]|[\w"'.-]+ *[=:])""")
_LIST_OF_OBJECTS = re.compile(r'\s*+\[\s*+\{\s*+"[^"]*+"\s*+:.*\}\s*\]\s*\Z', re.DOTALL)
_OUR_FIELD = re.compile(r'"(?:skill_name|source_repo|imported_at)"\s*:')


class LockEntry(msgspec.Struct, frozen=True):
    """Aeon's six fields, then ours. Only the name is sure to be there."""

    skill_name: str
    source_repo: str | None = None
    source_path: str | None = None
    branch: str | None = None
    commit_sha: str | None = None
    imported_at: str | None = None
    digest: str | None = None
    files: dict[str, str] | None = None
    category: str | None = None
    """This and the next two are our edits to SKILL.md."""
    requires: tuple[str, ...] | None = None
    under_metadata: bool | None = None
    folder: str | None = None
    """Where the skill lies, from the lock's own folder. Without it, the skill is looked for by its name."""
    default_branch: bool | None = None
    """Whether `branch` was the source's default, and not one that a person named."""
    left_out: tuple[str, ...] | None = None
    """Files of the source that this copy never had. They are no edit, and updates do not bring them."""


def timestamp(today: date) -> str:
    return datetime.combine(today, datetime.now(UTC).time()).strftime("%Y-%m-%dT%H:%M:%SZ")


def lock_file(read: Callable[[str], bytes | None]) -> str:
    """The one that takes a new entry."""
    return SPARE_LOCK_FILE if is_another_tools(read(LOCK_FILE)) or read(SPARE_LOCK_FILE) is not None else LOCK_FILE


def is_another_tools(data: bytes | None) -> bool:
    """Other installers keep a JSON object, TOML or YAML under the same name, or a list with none of our fields."""
    text = decode(data or b"")
    return bool(_OTHER_FORMAT.match(text) or (_LIST_OF_OBJECTS.match(text) and not _OUR_FIELD.search(text)))


def lock_rows(data: bytes | None, label: str = LOCK_FILE) -> list[Any]:
    """The entries as they are stored, with any fields that we do not know."""
    rows = [] if is_another_tools(data) else parse_json(data, label, [])
    if not isinstance(rows, list):
        raise InputError(f"{label}: not a JSON array of entries. Mend it or restore it from git.")
    return rows


def entry_or_fault(row: Any, number: int, label: str = LOCK_FILE) -> tuple[LockEntry, str | None]:
    """Of a row that is not sound, only the name is kept."""
    try:
        return msgspec.convert(row, LockEntry), None
    except msgspec.ValidationError as error:
        fault = f"{label}, entry {number}: {error}. Mend it or restore it from git."
        return LockEntry(_key(row)[0] or f"entry-{number}"), fault


def parse_lock(data: bytes | None) -> list[LockEntry]:
    """All of it, or an InputError."""
    results = [entry_or_fault(row, number) for number, row in enumerate(lock_rows(data), 1)]
    if fault := next((fault for _, fault in results if fault), None):
        raise InputError(fault)
    return [entry for entry, _ in results]


def read_lock(root: Path) -> list[LockEntry]:
    """The entries of the root's lock. One that is not sound still holds its name."""

    def read(path: str) -> bytes | None:
        return read_bytes(root / path, TEXT_LIMIT, path)

    path = lock_file(read)
    return [entry_or_fault(row, number)[0] for number, row in enumerate(lock_rows(read(path), path), 1)]


def with_entries(data: bytes | None, entries: Iterable[LockEntry]) -> bytes:
    """Each takes the place of the rows of its name and folder, whose unknown fields stay, or else goes to the end."""
    new = {(e.skill_name, e.folder): {k: v for k, v in asdict(e).items() if v is not None} for e in entries}
    rows, placed = [], set()
    for row in lock_rows(data):
        if (key := _key(row)) not in new:
            rows.append(row)
        elif key not in placed:
            placed.add(key)
            rows.append(new[key] | {k: v for k, v in row.items() if k not in LockEntry.__struct_fields__})
    return _as_stored([*rows, *(row for key, row in new.items() if key not in placed)], data)


def without_entries(data: bytes | None, entries: Iterable[LockEntry]) -> bytes:
    keys = {(entry.skill_name, entry.folder) for entry in entries}
    return _as_stored([row for row in lock_rows(data) if _key(row) not in keys], data)


def _key(row: Any) -> tuple[str, str | None]:
    name, folder = (row.get(key) if isinstance(row, dict) else None for key in ("skill_name", "folder"))
    return name if isinstance(name, str) else "", folder if isinstance(folder, str) else None


def _as_stored(rows: list[Any], data: bytes | None) -> bytes:
    if is_another_tools(data):
        raise InputError(f"{LOCK_FILE} is another tool's, and is never written")
    return dump_json(rows, like=data)


def file_digests(files: Iterable[SkillFile]) -> dict[str, str]:
    """SHA-256 by path. CRLF in text counts as LF, so a checkout that converts line endings still verifies."""
    in_order = sorted(files, key=lambda file: file.path)
    return {file.path: hashlib.sha256(with_lf(file.data)).hexdigest() for file in in_order}


def content_digest(digests: Mapping[str, str]) -> str:
    """The SHA-256 of what `sha256sum` prints for the files, sorted by path."""
    listing = "".join(f"{digest}  {path}\n" for path, digest in sorted(digests.items()))
    return "sha256:" + hashlib.sha256(listing.encode(errors="replace")).hexdigest()
