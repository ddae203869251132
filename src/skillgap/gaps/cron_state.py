"""Source (a): a skill that keeps failing while the rest of the fleet works."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from skillgap.gaps.naming import Namer
from skillgap.gaps.run_records import RunRecord, parse_run_records
from skillgap.gaps.snapshot import Snapshot
from skillgap.gaps.verdict import Signal, Verdict

_FEWEST_RUNS = 3
_FAILURES_IN_A_ROW = 2
_LOW_SUCCESS_RATE = 0.6
_STALE_DAYS = 35
_OUTAGE_SHARE = 0.6
_FEWEST_IN_AN_OUTAGE = 3
_TOGETHER = timedelta(hours=3)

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
    if excuse := _why_no_skill_to_mend(record.name, snapshot, namer) or _why_no_fault_of_its_own(record, fleet):
        return Verdict(excuse)
    if record.last_failure and (snapshot.today - record.last_failure.date()).days > _STALE_DAYS:
        return Verdict(f"it has not run for over {_STALE_DAYS} days")
    document = snapshot.skill_file(record.name)
    query = namer.name_skill(record.name, document.text("description"))
    if "meta" in document.text("tags").lower().split(", ") and not namer.mentions(record.name):
        return Verdict("it only keeps house")
    if query is None:
        return Verdict("neither its name nor its description names a capability")
    return Verdict("it keeps failing, and the rest of the fleet does not", query)


def _why_no_skill_to_mend(name: str, snapshot: Snapshot, namer: Namer) -> str | None:
    if namer.keeps_house(name):
        return "it only keeps house"
    # Without any skill folder to go by, every name but a chain's is taken for a skill.
    if name not in snapshot.skills and (snapshot.skills or not re.fullmatch(r"[\w-]+", name)):
        return "no such skill is installed"
    return "it is disabled" if name in snapshot.disabled_skills else None


def _why_no_fault_of_its_own(record: RunRecord, fleet: list[RunRecord]) -> str | None:
    if record.runs < _FEWEST_RUNS:
        return f"it has run fewer than {_FEWEST_RUNS} times"
    if not record.is_failing:
        return "its last run succeeded; the low rate is left over"
    if _AGENTS_OWN_ERROR.search(record.error):
        return "the error is the agent's own: billing, login or the runner"
    if _is_fleet_down(fleet) or _fell_with_the_fleet(record, fleet):
        return "the whole fleet failed with it: an outage"
    return None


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
    if any(other.name == "heartbeat" for other in fellows):
        return True
    spared = [other for other in fleet if other not in fellows and _worked_around(other, moment)]
    return len(fellows) >= _FEWEST_IN_AN_OUTAGE and len(fellows) > len(spared)


def _worked_around(record: RunRecord, moment: datetime) -> bool:
    return not record.is_failing and record.last_success is not None and moment - record.last_success <= _TOGETHER * 4
