"""What makes a skill of aeon.yml run. Like Aeon's scheduler, this reads lines and no YAML."""

import re

_AT_NOON = 'schedule: "0 12 * * *"'
_ENABLED = re.compile(r"""(\benabled["']?\s*:\s*)["']?\w+["']?""")
_BY_TIME = re.compile(r'\bschedule: *"(?:[^\s"]+ +){4}[^\s"]+"')
_COMMENT = re.compile(r"""\s+#[^"}]*\Z|(?<=\})\s*#.*""")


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
