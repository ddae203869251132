"""aeon.yml. Aeon's scheduler reads it with regular expressions, so it is edited by position and never dumped."""

import codecs
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from skillgap.errors import InputError
from skillgap.formats.plaintext import decode, read_text, refuse_conflict_markers
from skillgap.formats.safe_yaml import YamlSyntaxError, load_yaml

SCHEDULE_FILE = "aeon.yml"
_NOON = "0 12 * * *"
_SKILLS_SECTION = re.compile(r"^skills:.*(?:\n(?![^\s#]).*)*", re.MULTILINE)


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


def disabled_entry(name: str) -> str:
    return f'{name}: {{ enabled: false, schedule: "{_NOON}" }}'


def with_disabled_entry(data: bytes | None, name: str) -> bytes:
    """The file with one more line and no other byte changed, or an InputError that shows the line to add."""
    if data is None or not decode(data).strip():
        return f"skills:\n  {disabled_entry(name)}\n".encode()
    before = _load(decode(data))
    if name.lower() in (str(key).lower() for key in _skills(before)):
        raise InputError(f"{SCHEDULE_FILE} already has an entry for {name}. Remove it first.")
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    edited = bom + _insert(data.removeprefix(bom), name)
    if not adds_only_disabled_entry(data, edited, name):
        raise InputError(
            f"{SCHEDULE_FILE}: cannot add a line without changing others. Save it as UTF-8 and give `skills:` a line "
            f"of its own, with one entry a line below it. The line to add is: {disabled_entry(name)}"
        )
    return edited


def adds_only_disabled_entry(before: bytes | None, after: bytes, name: str) -> bool:
    """Both as lines, which Aeon's scheduler reads, and as YAML, which its other tools read."""
    old_text, new_text = decode(before or b""), decode(after)
    old_text = old_text if old_text.strip() else "skills:"
    kept = [line for line in new_text.rstrip("\n").split("\n") if line.strip() != disabled_entry(name)]
    try:
        old, new = _load(old_text), _load(new_text)
    except InputError:
        return False
    expected = {**old, "skills": {**_skills(old), name: {"enabled": False, "schedule": _NOON}}}
    return new == expected and "\n".join(kept).rstrip("\n") == old_text.rstrip("\n")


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


def _insert(data: bytes, name: str) -> bytes:
    lines = data.splitlines(keepends=True)
    place = _place_for_entry(decode(data))
    if place is None:
        return data
    index, indent = place
    ending = next((line[len(line.rstrip(b"\r\n")) :] for line in lines[:1]), b"") or b"\n"
    entry = (" " * indent + disabled_entry(name)).encode()
    head, tail = b"".join(lines[:index]), b"".join(lines[index:])
    return head + entry + ending + tail if head.endswith((b"\n", b"\r")) else head + ending + entry


def _place_for_entry(text: str) -> tuple[int, int] | None:
    """The line index and the indent: above a final heartbeat and its comments, or else after the last entry."""
    text = _readable_part(text)
    document = yaml.compose(text, yaml.SafeLoader)
    key, skills = next(((k, v) for k, v in getattr(document, "value", ()) if k.value == "skills"), (None, None))
    if key is None or getattr(skills, "flow_style", False):
        return None

    def line_at(index: int) -> int:
        # PyYAML's own line numbers also count Unicode line separators.
        return text.count("\n", 0, index)

    if not isinstance(skills, yaml.MappingNode):
        return line_at(key.start_mark.index) + 1, key.start_mark.column + 2
    last_key, last = skills.value[-1]
    while isinstance(last, yaml.CollectionNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, yaml.MappingNode) else last.value[-1]
    if last_key.value != "heartbeat":
        return line_at(last.end_mark.index - 1) + 1, last_key.start_mark.column
    lines, index = text.split("\n"), line_at(last_key.start_mark.index)
    while lines[index - 1].lstrip().startswith("#"):
        index -= 1
    while not lines[index - 1].strip():
        index -= 1
    return index, last_key.start_mark.column
