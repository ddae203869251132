"""All the reading of `upkeep`: each locked skill beside its source, and what became of earlier updates."""

import logging
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, cast

from skillgap.changes.forced import accepted_rules
from skillgap.changes.locked import Locked, Version, lock_warnings, read_locked, view_of_files
from skillgap.changes.reviewing import Rules
from skillgap.changes.updating.advance import Advance, Attempt, attempt_update
from skillgap.changes.updating.gains import Gains, gains_of
from skillgap.changes.upstream import Upstream, with_upstream
from skillgap.errors import InputError, ServiceError
from skillgap.formats.licence import is_licence_file
from skillgap.formats.settings import Settings
from skillgap.host.deadline import time_limit
from skillgap.model.changes import Offer, branch_of
from skillgap.model.skills import blocking, rules_of
from skillgap.proposals.job import Job, cause_of
from skillgap.proposals.state import Facts, State
from skillgap.proposing import rules_for
from skillgap.scan.scanner import scan_files
from skillgap.text import one_line, redact

Verdict = Literal["current", "pinned", "newer", "conflict", "blocked", "gone", "unknown"]
ARCHIVED = "its repository is archived"

_LONGEST_REASON = 300
_VERDICTS = {"updated": "newer", "untrusted": "blocked", "skipped": "unknown"}
_FOR_PEOPLE = re.compile(r"(?:readme|changelog|notice|contributing)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Standing:
    """One locked skill beside its source, whatever earlier runs did."""

    name: str
    source: str
    verdict: Verdict
    reason: str = ""
    """In our own words, since it is stored and sent. The same trouble always has the same."""
    details: tuple[str, ...] = ()
    """These may quote the skill."""
    version: str = ""
    """The source's newest, if it is not the installed one."""
    commit: str | None = None
    is_trusted: bool = True
    alarm: str = ""
    unchecked: str = ""
    """Why a service could not tell us all about its source today."""
    gains: Gains | None = None
    """Those of the newest version."""
    will_load: bool = True
    weight: tuple[bool, ...] = ()
    """The greater, the more the update matters."""
    taken_back: bool = False
    """The commit that its open pull request offers is no longer in the source's history."""


@dataclass(frozen=True)
class Observation:
    today: date
    settings: Settings
    state: State
    standings: tuple[Standing, ...]
    upstreams: Mapping[str, Upstream]
    """By skill, so that no source is read twice."""


def group_name(source: str) -> str:
    """For the branch that a source's skills share. No skill has a plus in its name."""
    return "+".join(["from", *re.findall(r"[a-z0-9_-]+", source.lower()[-100:])])


def as_reason(cause: str) -> str:
    return one_line(redact(cause), _LONGEST_REASON).rstrip(".")


def observe(job: Job) -> Observation:
    settings, layout, rules = job.settings, job.workspace.layout, rules_for(job)
    skills = read_locked(view_of_files(layout))
    job.warnings += lock_warnings(skills, settings)
    job.survey(["update"])
    offers = _on_offer(job.facts)
    switched_on: dict[str, bool] = {}
    # It only orders the queue.
    with suppress(InputError):
        switched_on = layout.switched_on()

    def compare(locked: Locked, upstream: Upstream) -> tuple[Standing, Upstream]:
        return _standing(locked, upstream, rules, offers.get(locked.name)), upstream

    job.request.progress(f"Comparing {len(skills)} locked skill(s) with their sources ...")
    # A source that stalls must leave the others time for their pull requests.
    with time_limit(settings.deadline_seconds / 2):
        pairs = with_upstream(skills, rules.mirrors, compare, ask_github=True)
    standings = []
    for locked, (each, _) in zip(skills, pairs, strict=True):
        # An update that can be proposed passes the scan, so it ends an alarm.
        alarm = _alarm(locked)
        weight = (bool(alarm), *each.weight, switched_on.get(each.name, True))
        standings.append(replace(each, alarm=alarm, weight=weight))

    newer = [each for each in standings if each.verdict == "newer"]
    groups = [group_name(each.source) for each in newer if settings.group_updates]
    state = job.look_up(branch_of("update", name) for name in (*(each.name for each in newer), *groups))
    return Observation(job.today, settings, state, tuple(standings), {each.name: upstream for each, upstream in pairs})


def _on_offer(facts: Facts) -> dict[str, Offer]:
    records = (branch.record for name, branch in facts.branches.items() if not (p := facts.pulls[name]) or p.open)
    return {name: offer for record in records if record for name, offer in record.offers.items()}


def _standing(locked: Locked, upstream: Upstream, rules: Rules, offer: Offer | None) -> Standing:
    attempt = attempt_update(locked, upstream, rules.settings, "", is_trusted=rules.trust.__contains__)
    verdict, reason = cast(Verdict, _VERDICTS.get(attempt.state, attempt.state)), as_reason(attempt.reason)
    standing = Standing(locked.name, locked.entry.source_repo or "", verdict, reason, attempt.details)
    if attempt.new is None:
        return replace(standing, unchecked=reason if attempt.is_passing else "")
    origin, new = upstream.source.origin, attempt.new
    if origin.archived:
        return replace(standing, verdict="gone", reason=ARCHIVED, details=())
    standing = replace(standing, source=new.source, commit=new.tree.commit)
    if attempt.state == "current":
        return replace(standing, unchecked=origin.unreachable or "")
    try:
        if origin.unreachable:
            raise ServiceError(f"GitHub could not say who owns {new.source} now: {origin.unreachable}")
        taken_back = bool(offer and _is_taken_back(offer, new, upstream))
        return _with_news(replace(standing, version=new.id, taken_back=taken_back), attempt, locked, rules)
    # Whatever one stranger's repository provokes, the other skills are still seen to.
    except Exception as error:
        reason = as_reason(cause_of(error))
        unchecked = reason if isinstance(error, ServiceError) else ""
        return replace(standing, verdict="unknown", reason=reason, details=(), unchecked=unchecked)


def _is_taken_back(offer: Offer, new: Version, upstream: Upstream) -> bool:
    """By a forced push, or by a revert: the newest files are those of a version before the one on offer."""
    if not offer.commit or offer.commit == new.tree.commit:
        return False
    history = upstream.history
    if not history.holds(offer.commit):
        return True
    if offer.version == new.id:
        return False
    versions = history.folders(new.path)
    _, newest = next(versions, (None, None))
    return any(files == newest and history.leads_to(each.commit, offer.commit) for each, files in versions)


def _with_news(standing: Standing, attempt: Attempt, locked: Locked, rules: Rules) -> Standing:
    if attempt.state == "untrusted":
        whose = "its source" if standing.source == locked.entry.source_repo else "its source has a new name, which"
        return replace(standing, reason=f"{whose} is not in {rules.layout.trust_file}", is_trusted=False)
    if not (advance := attempt.advance):
        return standing
    gains = gains_of(advance)
    will_load = not any(problem.skipped for problem in advance.load_problems)
    return replace(standing, gains=gains, will_load=will_load, weight=(_reaches_the_agent(advance),))


def _reaches_the_agent(advance: Advance) -> bool:
    names = (posixpath.basename(path) for copy in advance.copies for path in copy.writes)
    return any(not is_licence_file(name) and not _FOR_PEOPLE.match(name) for name in names)


def _alarm(locked: Locked) -> str:
    """The scanner learns, and files get edited. What a person took in spite of the scan is no news to them."""
    try:
        findings = [finding for folder in locked.folders for finding in scan_files(locked.installed(folder))]
    except Exception as error:
        logging.getLogger(__name__).debug("could not scan %s", locked.name, exc_info=error)
        return "its installed files cannot be scanned"
    high = blocking(findings)
    accepted = accepted_rules(locked.view.layout, locked.name) if high else set()
    news = [finding for finding in high if finding.rule not in accepted]
    return f"its installed files fail today's scan ({rules_of(news)})" if news else ""
