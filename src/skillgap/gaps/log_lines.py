"""memory/logs/: the entries that other skills wrote. A week of them can be megabytes, so they are only skimmed."""

import re
from collections.abc import Iterable, Iterator

from skillgap.formats.markdown import plain_words

_HEADING = re.compile(r"(#{1,6})[ \t]*([^\W\d].*|[ \t].*)")
_STARTS_AN_ENTRY = re.compile(r"\s*(?:[-*+•>|#]|\d+[.)] |```|~~~|$)")
_OWN_NAME = re.compile(r"search[-_ ]skill|skillgap", re.IGNORECASE)


def log_entries(text: str, skills: frozenset[str], hints: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The line and text of each entry that holds one of the lower-case `hints`, unless it is ours or about us."""
    hints = tuple(hints)
    for line, entry in _entries(_lines_of_others(text, skills)):
        lowered = entry.lower().replace("\u2019", "'")
        if any(hint in lowered for hint in hints) and not _OWN_NAME.search(entry):
            yield line, entry


def _lines_of_others(text: str, skills: frozenset[str]) -> Iterator[tuple[int, str]]:
    own_depth, in_code = 0, False
    for number, line in enumerate(text.split("\n"), 1):
        if line.lstrip().startswith(("```", "~~~")):
            in_code = not in_code
        # A block that was cut off inside a fence must not hide the rest of the day.
        elif (heading := _HEADING.match(line.lstrip())) and (len(heading[1]) > 1 or not in_code):
            depth, in_code = len(heading[1]), False
            # Skills disagree on heading levels, so a deeper heading may still start another skill's block.
            if _OWN_NAME.search(heading[2]):
                own_depth = depth
            elif depth <= own_depth or plain_words(heading[2].partition("(")[0]).replace(" ", "-") in skills:
                own_depth = 0
        elif not own_depth and not in_code:
            yield number, line


def _entries(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Joins each wrapped list item into one line."""
    start = 0
    parts: list[str] = []
    for number, line in lines:
        if line.startswith((" ", "\t")) and number == start + len(parts) and not _STARTS_AN_ENTRY.match(line):
            parts.append(line.strip())
            continue
        if parts:
            yield start, " ".join(parts)
        start, parts = number, [line.strip().lstrip("-•> ")]
    if parts:
        yield start, " ".join(parts)
