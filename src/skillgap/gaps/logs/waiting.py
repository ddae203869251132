"""Work that is put off: left to a skill that is not there or does not run, or simply deferred again."""

import re
from collections.abc import Iterator

from skillgap.formats.sentences import sentences
from skillgap.gaps.logs.remark import Harm, Remark
from skillgap.gaps.memory.log_blocks import LogBlock, LogEntry
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.naming.namer import Namer
from skillgap.gaps.wording.denial import is_denied
from skillgap.vocabulary.cue import Cue

_MISSED_RUNS = "missed scheduled runs"

_LONGEST_SLUG = 4

# Each rule below starts from one of these words.
_PUT_OFF = re.compile(r"next|defer|postpon|queued|left|wait|pending|until|needs|never|not dispatch|cron-state entry")
_LEFT_TO = Cue(
    r"(?:(?:at|for|on|in|until) (?:the )?next|(?:defer\w*|postpon\w+|queued|left) (?:[\w.-]+ ){0,4}(?:to|for|until)"
    r"|wait(?:s|ing) (?:for|on)|awaiting|pending|needs) (?:the |an? )?(?:next )?"
    r"(?P<skill>(?-i:[a-z][a-z0-9]*(?:-[a-z0-9]+)*))(?![/.]\w)(?P<noun> (?:skill|run|pass))?"
)
_NEVER_RAN = Cue(r"never (?:been )?(?:dispatched|run|ran|fired)|not dispatching|no cron-state entry")
_DEFERRED_AGAIN = Cue(
    r"(?<!-)(?P<work>(?:[\w-]{1,30} ){1,3})(?:is )?"
    r"(?:(?:stays|still|remains) (?:deferred|postponed)|(?:deferred|postponed|put off) again)"
)


def read_waiting(block: LogBlock, entry: LogEntry, snapshot: Snapshot, namer: Namer) -> Iterator[Remark]:
    if not _PUT_OFF.search(entry.text.lower()):
        return
    for sentence in sentences(entry.text):
        for cue in _LEFT_TO.finditer(sentence):
            if _is_absent_skill(cue["skill"], bool(cue["noun"]), snapshot, namer):
                state = "switched off" if cue["skill"] in snapshot.skills else "not installed"
                query, what = cue["skill"].replace("-", " "), f"left work for {cue['skill']}, which is {state},"
                yield Remark(query, "postponed", Harm.PLAIN, block, entry, sentence, None, what=what)
        if (again := _DEFERRED_AGAIN.search(sentence)) and (work := namer.name_request(again["work"])):
            yield Remark(work, "postponed", Harm.MILD, block, entry, sentence, block.skill)
        if (never := _NEVER_RAN.search(sentence)) and not is_denied(never):
            named = namer.skills_in(sentence[: never.start()])[-1:] or namer.skills_in(sentence)[:1]
            if named and named[0] not in snapshot.skills_that_ran and snapshot.is_switched_on(named[0]):
                what = "is switched on, but was reported as never having run"
                yield Remark(_MISSED_RUNS, "postponed", Harm.MILD, block, entry, sentence, named[0], what=what)


def _is_absent_skill(name: str, is_called_a_run: bool, snapshot: Snapshot, namer: Namer) -> bool:
    """Whether the name is that of a skill which is switched off, or which the repository lacks."""
    if name in snapshot.skills:
        return ("-" in name or is_called_a_run) and not snapshot.is_switched_on(name)
    return 0 < name.count("-") < _LONGEST_SLUG and namer.sounds_like_a_skill(name, is_called_a_run)
