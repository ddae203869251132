"""What makes a skill of aeon.yml run. Like Aeon's scheduler, this reads lines and no YAML."""

import re

_AT_NOON = 'schedule: "0 12 * * *"'
_ENABLED = re.compile(r"""(\benabled["']?\s*:\s*)["']?\w+["']?""")
_CHAINS = re.compile(r"^(?:chains|reactive):(.*(?:\n(?![^\s#]).*)*)", re.MULTILINE)
_COMMENT = re.compile(r"""\s+#[^"}]*\Z|(?<=\})\s*#.*""")


def enabling_line(schedule: str, name: str) -> tuple[int | None, str]:
    """The number of the line to change, or None if the skill has no entry, and how that line must read."""
    lines = schedule.split("\n")
    key = re.compile(rf"""\s+["']?{re.escape(name)}["']?\s*:""", re.IGNORECASE)
    start = next((index for index, line in enumerate(lines) if key.match(line)), None)
    if start is None:
        return None, f"{name}: {{ enabled: true, {_AT_NOON} }}"
    entry = [_COMMENT.sub("", line).strip() for line in lines[start : _end_of_entry(lines, start)]]
    switch = next((index for index, line in enumerate(entry) if _ENABLED.search(line)), None)
    if switch is not None and (switch or any("schedule" in line for line in entry) or len(entry) > 1):
        return start + switch + 1, _ENABLED.sub(r"\1true", entry[switch], count=1)
    others = _ENABLED.sub("", entry[0].partition("{")[2]).strip(" ,}").replace(", ,", ",")
    settings = filter(None, ["enabled: true", "" if "schedule" in others else _AT_NOON, others])
    return start + 1, f"{name}: {{ {', '.join(settings)} }}"


def started_by_others(schedule: str) -> set[str]:
    """The words under `chains:` and `reactive:`. A skill that is named there runs without being switched on."""
    lines = (line.partition("#")[0] for section in _CHAINS.findall(schedule) for line in section.split("\n"))
    return {word for line in lines for word in re.findall(r"[\w-]+", line.lower())}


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
