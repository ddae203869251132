"""aeon.yml. Aeon's scheduler reads it with regular expressions, so it is edited by position and never dumped."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, read_text, refuse_conflict_markers
from skillgap.formats.safe_yaml import YamlSyntaxError, load_yaml

SCHEDULE_FILE = "aeon.yml"
_NOON = "0 12 * * *"
_ON_REQUEST = "workflow_dispatch"
_USERS_SECTION = re.compile(r"^(chains|reactive):(.*(?:\n(?![^\s#]).*)*)", re.MULTILINE)
_KEY = re.compile(r"""(\s+)["']?([\w-]+)["']?\s*:""")
_ENTRY = re.compile(r"""(\s++)["']?([^#:"']++)["']?\s*:""")
_SKILLS_SECTION = re.compile(r"""^["']?skills["']? *:.*(?:\n(?![^\s#}]).*)*""", re.MULTILINE)
_STARTS_TEXT = re.compile(r":\s+[|>][+\d-]*\s*(?:#.*)?\Z")
_AT_NOON = f'schedule: "{_NOON}"'
_ENABLED = re.compile(r"""(\benabled["']?\s*:\s*)["']?\w+["']?""")
_BY_TIME = re.compile(r'\bschedule: *"(?:[^\s"]+ +){4}[^\s"]+"')
_COMMENT = re.compile(r"""\s+#[^"}]*\Z|(?<=\})\s*#.*""")


def read_schedule(root: Path) -> dict[str, bool] | None:
    """Whether each scheduled skill is enabled; None if there is no aeon.yml."""
    text = read_text(root / SCHEDULE_FILE, SCHEDULE_FILE)
    if text is None:
        return None
    one_line_entries = {line.partition(":")[0].strip() for line in text.split("\n") if "{" in line and "}" in line}
    return {str(name): _is_enabled(entry, name in one_line_entries) for name, entry in _skills(_load(text)).items()}


def _is_enabled(entry: Any, on_one_line: bool) -> bool:
    """As Aeon has it: an entry on one line is off unless it says otherwise, and a longer one is on."""
    enabled = entry.get("enabled", not on_one_line) if isinstance(entry, dict) else entry
    return str(enabled).lower() == "true"


def disabled_entry(name: str, is_job: bool) -> str:
    """A reference text has nothing to do by itself, so it gets no time of day."""
    return f'{name}: {{ enabled: false, schedule: "{_NOON if is_job else _ON_REQUEST}" }}'


def with_disabled_entries(data: bytes | None, is_job: Mapping[str, bool]) -> bytes:
    """The file with one more line a skill and no other byte changed, or an InputError that shows a line to add."""
    data = _or_empty_schedule(data)
    taken = {str(key).lower() for key in _skills(_load(decode(data)))}
    if name := next((name for name in is_job if name.lower() in taken), None):
        raise InputError(f"{SCHEDULE_FILE} already has an entry for {name}. Remove it first.")
    entries = [disabled_entry(*skill) for skill in is_job.items()]
    edited = _insert(data, entries)
    if not adds_only_disabled_entries(data, edited, is_job):
        raise InputError(
            f"{SCHEDULE_FILE}: cannot add a line without changing others. Save it as UTF-8 and give `skills:` a line "
            f"of its own, with one entry a line below it. The line to add is: {entries[0]}"
        )
    return edited


def adds_only_disabled_entries(before: bytes | None, after: bytes, is_job: Mapping[str, bool]) -> bool:
    """Both as bytes, which Aeon's scheduler reads, and as YAML, which its other tools read."""
    before = _or_empty_schedule(before)
    entries = {disabled_entry(*skill).encode() for skill in is_job.items()}
    lines = after.splitlines(keepends=True)
    kept = [line for line in lines if line.lstrip(b" ").rstrip(b"\r\n") not in entries]
    # A file that ends without a line break needs one before a new last line.
    unchanged = b"".join(kept) in (before, *(() if before.endswith(b"\n") else (before + _ending_of(before),)))
    if not unchanged or len(lines) - len(kept) != len(entries):
        return False
    try:
        old, new = _load(decode(before)), _load(decode(after))
    except InputError:
        return False
    added = {name: {"enabled": False, "schedule": _NOON if job else _ON_REQUEST} for name, job in is_job.items()}
    return new == {**old, "skills": {**_skills(old), **added}}


def without_entries(data: bytes, names: Collection[str]) -> bytes:
    """The file less the lines of these skills' entries, and with no other byte changed."""
    text = decode(data)
    old = _load(text)
    if not (going := _skills(old).keys() & names):
        return data
    lines = data.splitlines(keepends=True)
    for name, place in reversed(_entries(text)):
        if name in going:
            del lines[place.start : place.stop]
    edited, staying = b"".join(lines), {name: entry for name, entry in _skills(old).items() if name not in going}
    with suppress(InputError):
        new = _load(decode(edited))
        if {**new, "skills": _skills(new)} == {**old, "skills": staying}:
            return edited
    which = ", ".join(sorted(going))
    raise InputError(f"{SCHEDULE_FILE}: cannot remove the entry of {which} without changing others. Remove it by hand.")


def users_of_skills(text: str) -> dict[str, list[str]]:
    """By each word under `chains:` and `reactive:`, in lower case: the chains and triggers that name it.

    Like Aeon's scheduler, this reads lines and no YAML.
    """
    users: dict[str, list[str]] = {}
    for section, body in _USERS_SECTION.findall(text):
        kind, user, indent = "chain" if section == "chains" else "trigger", "", None
        for line in (line.partition("#")[0] for line in body.split("\n")):
            if (key := _KEY.match(line)) and key[1] == (indent := indent or key[1]):
                user = f" {key[2]}"
            for word in re.findall(r"[\w-]+", line.lower()):
                if (phrase := f"the {kind}{user} in {SCHEDULE_FILE}") not in users.setdefault(word, []):
                    users[word].append(phrase)
    return users


def _or_empty_schedule(data: bytes | None) -> bytes:
    return data if data and decode(data).strip() else b"skills:\n"


def _load(text: str) -> dict[Any, Any]:
    """All of it, or else the `skills` section at its own lines."""
    refuse_conflict_markers(text, SCHEDULE_FILE)
    try:
        loaded = load_yaml(text, SCHEDULE_FILE) or {}
    except YamlSyntaxError:
        # Aeon's own example of a chain step is not valid YAML, and agents that copied it run all the same.
        if not (section := _SKILLS_SECTION.search(text)):
            raise
        loaded = load_yaml("\n" * text.count("\n", 0, section.start()) + section[0], SCHEDULE_FILE)
    if not isinstance(loaded, dict) or not isinstance(loaded.get("skills") or {}, dict):
        raise InputError(f"{SCHEDULE_FILE}: expected `skills:` with one `name: {{ ... }}` entry for each skill")
    return loaded


def _skills(loaded: dict[Any, Any]) -> dict[Any, Any]:
    return loaded.get("skills") or {}


def _ending_of(data: bytes) -> bytes:
    ending = re.search(rb"\r\n?|\n", data)
    return ending[0] if ending else b"\n"


def _entries(text: str) -> list[tuple[str, range]]:
    """Each skill's lines, counted from 0, without the comments that follow. Every edit by them is checked as YAML."""
    section = _SKILLS_SECTION.search(text)
    if not section:
        return []
    entries: list[tuple[str, range]] = []
    indent, is_in_text = "", False
    for index, line in enumerate(section[0].split("\n"), text.count("\n", 0, section.start())):
        # Only inside a block of text is a line that starts with `#` no comment.
        is_in_text = is_in_text and (line.startswith(f"{indent} ") or not line.strip())
        if not line.strip() or (line.lstrip().startswith("#") and not is_in_text):
            continue
        is_in_text = is_in_text or bool(_STARTS_TEXT.search(line))
        if (key := _ENTRY.match(line)) and key[1] == (indent := indent or key[1]):
            entries.append((key[2].rstrip(), range(index, index + 1)))
        elif entries:
            name, place = entries.pop()
            entries.append((name, range(place.start, index + 1)))
    return entries


def _insert(data: bytes, new: list[str]) -> bytes:
    index, indent = _place_for_entry(decode(data))
    lines, ending = data.splitlines(keepends=True), _ending_of(data)
    added = ending.join((indent + entry).encode() for entry in new)
    head, tail = b"".join(lines[:index]), b"".join(lines[index:])
    return head + added + ending + tail if head.endswith((b"\n", b"\r")) else head + ending + added


def _place_for_entry(text: str) -> tuple[int, str]:
    """The line index and the indent: above a final heartbeat and its comments, or else after the last entry."""
    lines, entries = text.split("\n"), _entries(text)
    if not entries:
        return next((number for number, line in enumerate(lines, 1) if _SKILLS_SECTION.match(line)), 0), "  "
    name, last = entries[-1]
    index, indent = last.start, lines[last.start].removesuffix(lines[last.start].lstrip())
    if name != "heartbeat":
        return last.stop, indent
    while lines[index - 1].lstrip().startswith("#"):
        index -= 1
    while not lines[index - 1].strip():
        index -= 1
    return index, indent


def enabling_line(schedule: str, name: str) -> tuple[int | None, str]:
    """The number of the line to change, or None if the skill has no entry, and how that line must read.

    The line is empty if its schedule, such as `workflow_dispatch`, would start nothing even then.
    """
    place = next((place for key, place in _entries(schedule) if key.lower() == name.lower()), None)
    if place is None:
        return None, f"{name}: {{ enabled: true, {_AT_NOON} }}"
    start = place.start
    entry = [_COMMENT.sub("", line).strip() for line in schedule.split("\n")[start : place.stop]]
    is_scheduled = any("schedule" in line for line in entry)
    if (is_scheduled or len(entry) > 1) and not any(map(_BY_TIME.search, entry)):
        return start + 1, ""
    switch = next((index for index, line in enumerate(entry) if _ENABLED.search(line)), None)
    if switch is not None and is_scheduled:
        return start + switch + 1, _ENABLED.sub(r"\1true", entry[switch], count=1)
    others = _ENABLED.sub("", entry[0].partition("{")[2]).strip(" ,}").replace(", ,", ",")
    settings = filter(None, ["enabled: true", "" if "schedule" in others else _AT_NOON, others])
    return start + 1, f"{name}: {{ {', '.join(settings)} }}"
