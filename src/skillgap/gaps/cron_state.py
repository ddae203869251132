"""Source (a): a skill that keeps failing while the rest of the fleet works."""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from skillgap.formats.frontmatter import Document
from skillgap.formats.markdown import plain_words
from skillgap.gaps.naming import Namer
from skillgap.gaps.run_records import RunRecord, parse_run_records
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.verdict import Signal, Verdict

_FEWEST_RUNS = 3
_FAILURES_IN_A_ROW = 2
_LOW_SUCCESS_RATE = 0.6
_DAYS_TO_RECOVER = 3
_STALE_DAYS = 35
_OUTAGE_SHARE = 0.6
_FEWEST_IN_AN_OUTAGE = 3
_TOGETHER = timedelta(hours=3)
_ONE_ROUND = timedelta(hours=1)
_ONE_DAY = timedelta(days=1)

_PLAIN_NAME = re.compile(r"[\w-]+")
_AGENTS_OWN_ERROR = re.compile(
    r"""credit[ ]balance | insufficient[ _](?:credits?|funds|quota) | billing | (?:usage|session|weekly|spend)[ ]limit
    | hit[ ]your[ ]limit | not[ ]logged[ ]in | /login | oauth[ ]token | invalid[ ]x-api-key | authentication_error
    | anthropic | claude_code_oauth | overloaded_error | no[ ]space[ ]left | runner[ ](?:has|lost) | max[ _]turns""",
    re.VERBOSE | re.IGNORECASE,
)


def judge_failing_skills(snapshot: Snapshot, namer: Namer) -> Iterator[Signal]:
    fleet: list[RunRecord] = []
    with snapshot.noting_faults():
        if page := snapshot.page("memory/cron-state.json"):
            fleet = parse_run_records(page)
    suspects = [r for r in fleet if r.streak >= _FAILURES_IN_A_ROW or r.success_rate < _LOW_SUCCESS_RATE]
    for record in sorted(suspects, key=lambda record: -record.streak):
        summary = (
            f"{record.name}: {record.streak} failed in a row, {record.success_rate:.0%} of {record.runs} runs succeeded"
        )
        yield _judge(record, fleet, snapshot, namer).on("cron-state", summary, record.evidence, record.name)


def _judge(record: RunRecord, fleet: list[RunRecord], snapshot: Snapshot, namer: Namer) -> Verdict:
    if excuse := _why_no_skill_to_mend(record.name, snapshot, namer) or _why_no_fault(record, fleet, snapshot.today):
        return Verdict(excuse)
    # Last, so that a broken aeon.yml never fails a night that has no gap anyway.
    if record.name in snapshot.disabled_skills:
        return Verdict("it is disabled")
    query = namer.name_skill(record.name, snapshot.skill_file(record.name).text("description"))
    if query is None:
        return Verdict("neither its name nor its description names a capability")
    return Verdict("it keeps failing, and the rest of the fleet does not", query)


def _why_no_skill_to_mend(name: str, snapshot: Snapshot, namer: Namer) -> str | None:
    if namer.keeps_house(name):
        return "it only keeps house"
    # Without any skill folder to go by, every name but a chain's is taken for a skill.
    if name not in snapshot.skills and (snapshot.skills or not _PLAIN_NAME.fullmatch(name)):
        return "no such skill is installed"
    if "meta" in _tags(snapshot.skill_file(name)) and not namer.name_slug(name):
        return "it is tagged `meta`, so it only keeps house"
    return None


def _tags(skill: Document) -> list[str]:
    metadata = skill.get("metadata")
    nested = metadata.get("tags", "") if isinstance(metadata, dict) else ""
    return plain_words(f"{skill.text('tags')} {nested}").split()


def _why_no_fault(record: RunRecord, fleet: list[RunRecord], today: date) -> str | None:
    days_since_failure = (today - record.last_failure.date()).days if record.last_failure else None
    if record.runs < _FEWEST_RUNS:
        return f"it has run fewer than {_FEWEST_RUNS} times"
    if not record.is_failing and (days_since_failure is None or days_since_failure > _DAYS_TO_RECOVER):
        return "it has recovered; the low rate is a lifetime figure"
    if _AGENTS_OWN_ERROR.search(record.error):
        return "the error is the agent's own: billing, login or the runner"
    if _is_fleet_down(fleet) or _fell_with_the_fleet(record, fleet):
        return "the rest of the fleet failed with it: an outage"
    if not record.is_failing and 2 * sum(map(_has_low_rate, fleet)) > max(2, sum(other.runs > 0 for other in fleet)):
        return "most skills have a low rate: it is left over from an outage"
    if days_since_failure is not None and days_since_failure > _STALE_DAYS:
        return f"it has not run for over {_STALE_DAYS} days"
    return None


def _has_low_rate(record: RunRecord) -> bool:
    return record.runs >= _FEWEST_RUNS and record.success_rate < _LOW_SUCCESS_RATE


def _is_fleet_down(fleet: list[RunRecord]) -> bool:
    have_run = [record for record in fleet if record.runs]
    failing = sum(record.is_failing for record in have_run)
    return failing > 1 and failing >= _OUTAGE_SHARE * len(have_run)


def _fell_with_the_fleet(record: RunRecord, fleet: list[RunRecord]) -> bool:
    """Whether most of what ran at about the same time failed too. The others may have recovered since."""
    if (moment := record.last_failure) is None:
        return False

    def is_close(other: datetime | None) -> bool:
        return other is not None and abs(other - moment) <= _TOGETHER

    fellows = [other for other in fleet if is_close(other.last_failure)]
    # Heartbeat needs nothing from outside, so when it fails too the fault is the agent's.
    if any(other.name == "heartbeat" and (other.is_failing or not record.is_failing) for other in fellows):
        return True
    # A skill that succeeded while this one was failing shows that the agent itself was well.
    fell_at = record.last_success if record.is_failing and record.last_success else None
    spared = [
        other
        for other in fleet
        if other not in fellows
        and other.last_success
        and (other.last_success - fell_at > _ONE_ROUND if fell_at else moment - other.last_success < _ONE_DAY)
    ]
    return len(fellows) >= _FEWEST_IN_AN_OUTAGE and len(fellows) >= len(spared)
