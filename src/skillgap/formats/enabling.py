"""The line of aeon.yml that would switch a skill on. Like Aeon's scheduler, this reads lines and no YAML."""

import re

_AT_NOON = 'schedule: "0 12 * * *"'
_ENABLED = re.compile(r"""(\benabled["']?\s*:\s*)["']?\w+["']?""")
_COMMENT = re.compile(r"""\s+#[^"}]*\Z|(?<=\})\s*#.*""")


def enabling_line(schedule: str, name: str) -> tuple[int | None, str]:
    """The number of the line to change, or None if the skill has no entry, and how that line must read."""
    lines = schedule.split("\n")
    key = re.compile(rf"""\s+["']?{re.escape(name)}["']?\s*:""", re.IGNORECASE)
    start = next((index for index, line in enumerate(lines) if key.match(line)), None)
    if start is None:
        return None, f"{name}: {{ enabled: true, {_AT_NOON} }}"
    for index in range(start, _end_of_entry(lines, start)):
        line = _COMMENT.sub("", lines[index]).strip()
        if _ENABLED.search(line):
            return index + 1, _ENABLED.sub(r"\1true", line, count=1)
    settings = _COMMENT.sub("", lines[start]).partition("{")[2].strip(" }")
    return start + 1, f"{name}: {{ enabled: true, {settings or _AT_NOON} }}"


def _end_of_entry(lines: list[str], start: int) -> int:
    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

    later = range(start + 1, len(lines))
    return next((i for i in later if lines[i].strip() and indent(lines[i]) <= indent(lines[start])), len(lines))
