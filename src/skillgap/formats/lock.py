"""skills.lock: where each imported skill came from. Aeon's scripts read and write it too."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from skillgap.errors import InputError
from skillgap.formats.plaintext import TEXT_LIMIT, line_ending, parse_json
from skillgap.host.files import read_bytes
from skillgap.model import SkillFile

LOCK_FILE = "skills.lock"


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


def lock_rows(data: bytes | None) -> list[Any]:
    """The entries as they are stored, with any fields that we do not know."""
    rows = parse_json(data, LOCK_FILE, [])
    try:
        msgspec.convert(rows, list[LockEntry])
    except msgspec.ValidationError as error:
        raise InputError(f"{LOCK_FILE}: {error}. Mend it or restore it from git.") from error
    return list(rows)


def parse_lock(data: bytes | None) -> list[LockEntry]:
    return msgspec.convert(lock_rows(data), list[LockEntry])


def read_lock(root: Path) -> list[LockEntry]:
    return parse_lock(read_bytes(root / LOCK_FILE, TEXT_LIMIT, LOCK_FILE))


def with_entries(data: bytes | None, entries: Iterable[LockEntry]) -> bytes:
    """Each takes the place of the entry of its name, whose unknown fields stay, or else goes to the end."""
    rows = lock_rows(data)
    places = {row["skill_name"]: place for place, row in enumerate(rows)}
    for entry in entries:
        row = {key: value for key, value in msgspec.structs.asdict(entry).items() if value is not None}
        if (place := places.get(entry.skill_name)) is None:
            rows.append(row)
        else:
            rows[place] = row | {key: value for key, value in rows[place].items() if key not in entry.__struct_fields__}
    return _as_stored(rows, data)


def without_entries(data: bytes | None, names: Collection[str]) -> bytes:
    return _as_stored([row for row in lock_rows(data) if row["skill_name"] not in names], data)


def _as_stored(rows: list[Any], data: bytes | None) -> bytes:
    text = json.dumps(rows, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").replace(b"\n", line_ending(data or b""))


def file_digests(files: Iterable[SkillFile]) -> dict[str, str]:
    """SHA-256 by path. CRLF in text counts as LF, so a checkout that converts line endings still verifies."""
    return {
        file.path: hashlib.sha256(file.data if b"\0" in file.data else file.data.replace(b"\r\n", b"\n")).hexdigest()
        for file in sorted(files, key=lambda file: file.path)
    }


def content_digest(digests: Mapping[str, str]) -> str:
    """The SHA-256 of what `sha256sum` prints for the files, sorted by path."""
    listing = "".join(f"{digest}  {path}\n" for path, digest in sorted(digests.items()))
    return "sha256:" + hashlib.sha256(listing.encode(errors="replace")).hexdigest()
