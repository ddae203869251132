"""aeon.yml. Aeon's scheduler reads it with regular expressions, so it is edited by position and never dumped."""

import codecs
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, read_text, refuse_conflict_markers
from skillgap.formats.safe_yaml import YamlSyntaxError, load_yaml

SCHEDULE_FILE = "aeon.yml"
_NOON = "0 12 * * *"
_ON_REQUEST = "workflow_dispatch"
_USERS_SECTION = re.compile(r"^(chains|reactive):(.*(?:\n(?![^\s#]).*)*)", re.MULTILINE)
_KEY = re.compile(r"""(\s+)["']?([\w-]+)["']?\s*:""")
_SKILLS_SECTION = re.compile(r"^skills:.*(?:\n(?![^\s#]).*)*", re.MULTILINE)
_AT_NOON = 'schedule: "0 12 * * *"'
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
    return f'{name}: {{ enabled: false, schedule: "{_schedule(is_job)}" }}'


def _schedule(is_job: bool) -> str:
    return _NOON if is_job else _ON_REQUEST


def with_disabled_entries(data: bytes | None, is_job: Mapping[str, bool]) -> bytes:
    """The file with one more line a skill and no other byte changed, or an InputError that shows a line to add."""
    data = _or_empty_schedule(data)
    taken = {str(key).lower() for key in _skills(_load(decode(data)))}
    if name := next((name for name in is_job if name.lower() in taken), None):
        raise InputError(f"{SCHEDULE_FILE} already has an entry for {name}. Remove it first.")
    entries = [disabled_entry(*skill) for skill in is_job.items()]
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    edited = bom + _insert(data.removeprefix(bom), entries)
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
    added = {name: {"enabled": False, "schedule": _schedule(job)} for name, job in is_job.items()}
    return new == {**old, "skills": {**_skills(old), **added}}


def without_entries(data: bytes, names: Collection[str]) -> bytes:
    """The file less the lines of these skills' entries, and with no other byte changed."""
    text = decode(data)
    old = _load(text)
    if not (going := _skills(old).keys() & names):
        return data
    _, skills = _skills_node(text)
    lines = data.splitlines(keepends=True)
    for key, value in reversed(getattr(skills, "value", ())):
        if key.value in going:
            del lines[_line_of(text, key.start_mark) : _line_after(text, value)]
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
    refuse_conflict_markers(text, SCHEDULE_FILE)
    loaded = load_yaml(_readable_part(text), SCHEDULE_FILE) or {}
    if not isinstance(loaded, dict) or not isinstance(loaded.get("skills") or {}, dict):
        raise InputError(f"{SCHEDULE_FILE}: expected `skills:` with one `name: {{ ... }}` entry for each skill")
    return loaded


@lru_cache(maxsize=4)
def _readable_part(text: str) -> str:
    """All of it, or else the `skills` section at its own lines.

    Aeon's own example of a chain step is not valid YAML, and agents that copied it run all the same.
    """
    try:
        load_yaml(text, SCHEDULE_FILE)
    except YamlSyntaxError:
        if section := _SKILLS_SECTION.search(text):
            return "\n" * text.count("\n", 0, section.start()) + section[0]
    return text


def _skills(loaded: dict[Any, Any]) -> dict[Any, Any]:
    return loaded.get("skills") or {}


def _ending_of(data: bytes) -> bytes:
    ending = re.search(rb"\r\n?|\n", data)
    return ending[0] if ending else b"\n"


def _insert(data: bytes, entries: list[str]) -> bytes:
    place = _place_for_entry(decode(data))
    if place is None:
        return data
    index, indent = place
    lines, ending = data.splitlines(keepends=True), _ending_of(data)
    added = ending.join((" " * indent + entry).encode() for entry in entries)
    head, tail = b"".join(lines[:index]), b"".join(lines[index:])
    return head + added + ending + tail if head.endswith((b"\n", b"\r")) else head + ending + added


def _place_for_entry(text: str) -> tuple[int, int] | None:
    """The line index and the indent: above a final heartbeat and its comments, or else after the last entry."""
    key, skills = _skills_node(text)
    if key is None or getattr(skills, "flow_style", False):
        return None
    if not isinstance(skills, yaml.MappingNode):
        return _line_of(text, key.start_mark) + 1, key.start_mark.column + 2
    last_key, last = skills.value[-1]
    if last_key.value != "heartbeat":
        return _line_after(text, last), last_key.start_mark.column
    lines, index = text.split("\n"), _line_of(text, last_key.start_mark)
    while lines[index - 1].lstrip().startswith("#"):
        index -= 1
    while not lines[index - 1].strip():
        index -= 1
    return index, last_key.start_mark.column


def _skills_node(text: str) -> tuple[yaml.Node | None, yaml.Node | None]:
    """The key `skills` and its value. Their marks fit `_readable_part(text)`."""
    # PyYAML's own parser refuses a tab between values, which YAML allows. A space keeps every position.
    try:
        document = yaml.compose(_readable_part(text).replace("\t", " "), yaml.SafeLoader)
    except yaml.YAMLError:
        return None, None
    return next(((key, value) for key, value in getattr(document, "value", ()) if key.value == "skills"), (None, None))


def _line_of(text: str, mark: yaml.Mark, offset: int = 0) -> int:
    """From 0. PyYAML's own line numbers also count Unicode line separators."""
    return _readable_part(text).count("\n", 0, mark.index + offset)


def _line_after(text: str, node: yaml.Node) -> int:
    # A block's own end lies past the comments that follow it.
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return _line_of(text, node.end_mark, -1) + 1


def enabling_line(schedule: str, name: str) -> tuple[int | None, str]:
    """The number of the line to change, or None if the skill has no entry, and how that line must read.

    The line is empty if its schedule, such as `workflow_dispatch`, would start nothing even then.
    """
    lines = schedule.split("\n")
    key = re.compile(rf"""\s+["']?{re.escape(name)}["']?\s*:""", re.IGNORECASE)
    start = next((index for index, line in enumerate(lines) if key.match(line)), None)
    if start is None:
        return None, f"{name}: {{ enabled: true, {_AT_NOON} }}"
    entry = [_COMMENT.sub("", line).strip() for line in lines[start : _end_of_entry(lines, start)]]
    is_scheduled = any("schedule" in line for line in entry)
    if (is_scheduled or len(entry) > 1) and not any(map(_BY_TIME.search, entry)):
        return start + 1, ""
    switch = next((index for index, line in enumerate(entry) if _ENABLED.search(line)), None)
    if switch is not None and is_scheduled:
        return start + switch + 1, _ENABLED.sub(r"\1true", entry[switch], count=1)
    others = _ENABLED.sub("", entry[0].partition("{")[2]).strip(" ,}").replace(", ,", ",")
    settings = filter(None, ["enabled: true", "" if "schedule" in others else _AT_NOON, others])
    return start + 1, f"{name}: {{ {', '.join(settings)} }}"


def _end_of_entry(lines: list[str], start: int) -> int:
    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    end = start + 1
    for index in range(start + 1, len(lines)):
        if lines[index].strip() and not lines[index].lstrip().startswith("#"):
            if indent(lines[index]) <= indent(lines[start]):
                break
            end = index + 1
    return end
