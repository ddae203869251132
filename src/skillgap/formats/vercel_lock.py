"""skills-lock.json, the project lock of Vercel's `skills` command. It records a hash of each skill, and no commit."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import msgspec

from skillgap.errors import InputError
from skillgap.formats.plaintext import dump_json, parse_json, with_lf

VERCEL_LOCK_FILE = "skills-lock.json"
VERSION = 1

_UNHASHED_FOLDERS = frozenset({".git", "node_modules"})
_UNCOPIED_FOLDERS = frozenset({"__pycache__", "__pypackages__"})
# The order of Unicode's root collation, which JavaScript's `localeCompare` follows. Digits and letters come after.
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


class VercelEntry(msgspec.Struct, frozen=True, rename="camel"):
    source: str
    source_type: str
    computed_hash: str = ""
    source_url: str | None = None
    ref: str | None = None
    skill_path: str | None = None


class _Lock(msgspec.Struct):
    version: int = VERSION
    skills: dict[str, Any] = {}


def parse_vercel_lock(data: bytes | None) -> dict[str, VercelEntry | str]:
    """By the name in the skill's frontmatter. Of a row that is not sound, what is wrong with it."""
    loaded = parse_json(data, VERCEL_LOCK_FILE, {})
    version = loaded.get("version") if isinstance(loaded, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"{VERCEL_LOCK_FILE}: format version {version} is newer than this skillgap. Upgrade it.")
    try:
        return {key: _entry(key, row) for key, row in msgspec.convert(loaded, _Lock).skills.items()}
    except msgspec.ValidationError as error:
        raise InputError(f"{VERCEL_LOCK_FILE}: {error}. Mend it or restore it from git.") from error


def _entry(key: str, row: Any) -> VercelEntry | str:
    try:
        return msgspec.convert(row, VercelEntry)
    except msgspec.ValidationError as error:
        return f"{VERCEL_LOCK_FILE}, {key}: {error}. Mend it or restore it from git."


def with_vercel_entry(data: bytes | None, key: str, entry: VercelEntry | None) -> bytes:
    """The entry of `key` changed, or dropped for None. Its unknown fields stay, as does the order of everything."""
    lock: dict[str, Any] = parse_json(data, VERCEL_LOCK_FILE, {})
    if entry is None:
        del lock["skills"][key]
    else:
        lock["skills"][key] |= {name: value for name, value in msgspec.to_builtins(entry).items() if value is not None}
    return dump_json(lock, like=data)


def folder_name(key: str) -> str:
    """The folder that the command gives a skill of that name."""
    return re.sub(r"[^a-z0-9._]+", "-", key.lower()).strip(".-") or "unnamed-skill"


def is_hashed(path: str) -> bool:
    return _UNHASHED_FOLDERS.isdisjoint(path.split("/")[:-1])


def is_copied(path: str) -> bool:
    """The hash is that of the source's folder, so it also covers files that an install leaves behind."""
    *folders, name = path.split("/")
    return name != "metadata.json" and _UNCOPIED_FOLDERS.isdisjoint(folders)


def was_once_not_copied(path: str) -> bool:
    """Releases up to 1.4 left out names that start with `_`, and then those that start with a dot."""
    return any(part.startswith(("_", ".")) for part in path.split("/"))


def is_hash_of(recorded: str, files: Mapping[str, bytes]) -> bool:
    """The command hashes a checkout, which on Windows has CRLF, as may the one that these files come from.

    For a few owners it downloads from skills.sh and records that site's hash, which ends each part with a zero byte.
    """
    on_unix = {path: with_lf(data) for path, data in files.items()}
    on_windows = {path: with_crlf(data) for path, data in files.items()}
    return any(recorded == folder_hash(each, end) for each in (files, on_unix, on_windows) for end in (b"", b"\0"))


def with_crlf(data: bytes) -> bytes:
    return data if b"\0" in data else data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def folder_hash(files: Mapping[str, bytes], end: bytes = b"") -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(is_hashed, files), key=_as_javascript_sorts):
        digest.update(path.encode(errors="replace") + end + files[path] + end)
    return digest.hexdigest()


def _as_javascript_sorts(path: str) -> tuple[list[int], list[int], list[bool]]:
    """By letters first, then by accents, then with lower case first. Exact for ASCII and for accented Latin."""
    characters = unicodedata.normalize("NFD", path)
    letters = [character for character in characters if not unicodedata.combining(character)]
    ranks = [_PUNCTUATION.index(c) if c in _PUNCTUATION else len(_PUNCTUATION) + ord(c.lower()[0]) for c in letters]
    return ranks, [ord(c) if unicodedata.combining(c) else 0 for c in characters], [c.isupper() for c in letters]
