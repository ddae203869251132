"""Whether a skill is a job to run on a schedule, or a text for the agent to look things up in."""

import re
from collections.abc import Sequence

from skillgap.judge.needs.purpose import read_purpose, summary_of
from skillgap.judge.needs.skill_text import aeon_field, read_skill_text
from skillgap.model import SkillFile
from skillgap.vocabulary.cue import Cue

_AEON_RUN = re.compile(r"\./notify\b|\$\{(?:var|today)\}|\bmemory/logs/")
_RHYTHM = Cue(
    r"\A(\S{1,20} ){0,2}(hourly|daily|nightly|weekly|monthly)|periodically|on a (cron|schedule)|since the last run",
    "per run|(past|last) 24 ?h(ours)?",
    r"(hourly|daily|nightly|weekly|monthly|scheduled) (\S{1,20} )?"
    "(digest|report|summary|brief|check|scan|review|job|run)",
    r"(every|each|once an?) (\d+ )?(minute|hour|morning|evening|night|day|week|month)s?",
)
_WATCHING = Cue(r"\A(monitor|watch|track|poll)(s|es)?|digest|briefing|round-?up|watch-?list|trending")
_NAME_OF_A_WATCHER = re.compile(r"[ -](?:monitor|watch|watcher|tracker|digest|alerts?)\Z")
_DELIVERY = Cue(
    "notif(y|ies|ication)|alerts?|outputs?",
    r"(send|post|write|save|append|deliver)s? (\S{1,20} ){0,4}(digest|summary|report|brief)",
)
_WAITS_FOR_A_PERSON = Cue(
    "(ask|prompt|interview)s? the user|wait for (the )?(user|confirmation)|confirm with the user|askuserquestion"
)
_MANUAL = Cue("api|sdk|cli|reference|library|toolkit")


def is_scheduled_job(files: Sequence[SkillFile]) -> bool:
    """A job says what to do when nobody has asked. In doubt it is a reference, which never starts by itself."""
    text = read_skill_text(files)
    if text is None:
        return False
    document, body = text
    if any(aeon_field(document, key) for key in ("schedule", "cron")) or _AEON_RUN.search(document.body):
        return True
    summary = summary_of(document)
    prose = " ".join(sentence.text for sentence in body.sentences).lower()
    if read_purpose(document, body).only_advises or _MANUAL.search(summary) or _WAITS_FOR_A_PERSON.search(prose):
        return False
    watches = _WATCHING.search(summary) or _NAME_OF_A_WATCHER.search(document.text("name").lower())
    return bool(_RHYTHM.search(summary) or (watches and _DELIVERY.search(f"{summary} {prose}")))
