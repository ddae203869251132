"""The line in which a run lists its sources, such as `Sources: tides=ok weather=fail`."""

import re
from collections.abc import Iterator

from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.naming.namer import Namer

_FAILED = r"\w{0,9}fail\w{0,4}|error|blocked|timeout|un(?:avail|reach)able|rate.limited|down|missing|empty|40[1-3]|429"
_WORKED = r"ok|hit|[1-9]\d?"  # A small number counts what the source gave.
_SOURCE = re.compile(rf"(?<![\w.-])([a-z][\w.-]{{0,40}})(?:=|: ?)(?:({_WORKED})|{_FAILED}|5\d\d)\b", re.IGNORECASE)
_LABEL = re.compile(r"\W*(?:data |per-)?(?:sources?|scanners?)(?:[ _-](?:status|health|used))?\W*[:=]", re.IGNORECASE)
_BY_WEB_SEARCH = re.compile(r"\W*(?:web ?search|webfetch)\b(?!=)|.{0,80}?\bcache[:=] ?(?:0|miss)\b", re.IGNORECASE)
_NONE_WORKED = re.compile(r"\W*0(?:/\d+)? ok\b")
_LONGEST_FOOTER = 2000


def is_footer(text: str) -> bool:
    return bool(_LABEL.match(text)) or "=ok" in text or "=fail" in text


def all_sources_failed(text: str) -> bool:
    if not (label := _LABEL.match(text)):
        return False
    if _NONE_WORKED.match(text, label.end()):
        return True
    sources = list(_SOURCE.finditer(text[:_LONGEST_FOOTER]))
    return len(sources) > 1 and not any(source[2] for source in sources)


def read_footer(block: LogBlock, entry: LogEntry, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    """A remark for each source that can be named, whether it worked or failed."""

    def remark(query: str, harm: Harm) -> Remark:
        return Remark(query, "source", harm, block, entry, entry.text, block.skill, is_measured=True)

    text = entry.text[:_LONGEST_FOOTER]
    sources = list(_SOURCE.finditer(text))
    failure = Harm.PLAIN if any(source[2] for source in sources) else Harm.FATAL
    for source in sources:
        if query := namer.name_source(source[1], snapshot.skill_text(block.skill or "")):
            yield remark(query, Harm.NONE if source[2] else failure)
        elif failure is Harm.PLAIN and (query := _name_with_skill(source, block, namer)):
            yield remark(query, Harm.NONE if source[2] else Harm.MILD)
    if (label := _LABEL.match(text)) and _BY_WEB_SEARCH.match(text, label.end()) and "=ok" not in text:
        # A skill that is about one service, and reads the open web in its place, has lost that service.
        description = snapshot.skill_file(block.skill or "").text("description")
        if service := namer.service_of_skill(block.writer, description):
            yield remark(service, Harm.MILD)


def _name_with_skill(source: re.Match[str], block: LogBlock, namer: Namer) -> str | None:
    """A label that no word list knows means something only beside the skill's name."""
    is_a_source = "=" in source[0] and namer.may_be_a_source(source[1])
    return namer.name_plainly(f"{source[1]} {block.writer}") if is_a_source else None
