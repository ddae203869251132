"""All the reading of `upkeep`: each locked skill beside its source, and what became of earlier updates."""

import logging
from dataclasses import replace

from skillgap.changes.adding.addition import rules_of
from skillgap.changes.forced import accepted_rules
from skillgap.changes.locked import Locked, read_locked, view_of_files
from skillgap.changes.reviewing.rules import Rules
from skillgap.changes.updating.advance import check_updatable, prepare_advance
from skillgap.changes.upstream import GoneError, Upstream, with_upstream
from skillgap.errors import InputError, SkillgapError
from skillgap.host.deadline import time_limit
from skillgap.proposals.state import reconcile
from skillgap.proposals.survey import Survey
from skillgap.proposals.workspace import Workspace
from skillgap.proposing import rules_in
from skillgap.scan import scan_files
from skillgap.updates.values import Observation, Request, Standing, as_reason, branch_of

_log = logging.getLogger(__name__)


def observe(request: Request, workspace: Workspace) -> Observation:
    stored, settings = workspace.read_ledger(), workspace.settings
    rules = rules_in(workspace, request.catalogs, request.checkout)
    skills = read_locked(view_of_files(workspace.layout))
    request.progress(f"Comparing {len(skills)} locked skill(s) with their sources ...")
    # A source that stalls must leave the others time for their pull requests.
    with time_limit(settings.deadline_seconds / 2):
        pairs = with_upstream(skills, rules.mirrors, lambda s, up: (_standing(s, up, rules), up), ask_github=True)
    standings = tuple(replace(each, alarm=_alarm(locked)) for locked, (each, _) in zip(skills, pairs, strict=True))

    survey = Survey(workspace, stored, "update")
    survey.look_up(branch_of(each.name) for each in standings if each.verdict == "newer")
    state = reconcile(stored, survey.facts, request.today, settings.rest_days)
    return Observation(request.today, settings, stored, state, standings, {s.name: up for s, up in pairs}, rules)


def _standing(locked: Locked, upstream: Upstream, rules: Rules) -> Standing:
    standing = Standing(locked.name, locked.entry.source_repo or "", "current")
    if pin := locked.why_pinned(rules.settings):
        return replace(standing, verdict="pinned", reason=pin)
    try:
        return _beside_its_source(standing, locked, upstream, rules)
    except GoneError as error:
        return replace(standing, verdict="gone", reason=str(error))
    # Whatever one stranger's repository provokes, the other skills are still seen to.
    except Exception as error:
        _log.debug("could not compare %s", locked.name, exc_info=error)
        return replace(standing, verdict="unknown", reason=as_reason(error))


def _beside_its_source(standing: Standing, locked: Locked, upstream: Upstream, rules: Rules) -> Standing:
    check_updatable(locked)
    new, origin = upstream.newest(locked), upstream.source.origin
    if origin.archived:
        raise GoneError("its repository is archived")
    standing = replace(standing, source=new.source, commit=new.tree.commit)
    if locked.is_at(new):
        return standing
    if origin.unreachable:
        raise InputError(f"GitHub could not say who owns {new.source} now: {origin.unreachable}")

    standing = replace(standing, verdict="newer", version=new.id)
    if new.source not in rules.trust:
        whose = "its source" if new.source == locked.entry.source_repo else "its source has a new name, which"
        reason = f"{whose} is not in {rules.layout.trust_file}"
        return replace(standing, verdict="blocked", reason=reason, is_trusted=False)
    advance = prepare_advance(locked, upstream, new, when="")
    if advance.conflicts:
        reason = "your edits conflict with the new version"
        return replace(standing, verdict="conflict", reason=reason, details=tuple(map(str, advance.conflicts)))
    if advance.blocking:
        reason = f"the new version fails the scan ({rules_of(advance.blocking)})"
        return replace(standing, verdict="blocked", reason=reason, details=tuple(map(str, advance.blocking)))
    return standing


def _alarm(locked: Locked) -> str:
    """The scanner learns, and files get edited. What a person took in spite of the scan is no news to them."""
    try:
        findings = [finding for folder in locked.folders for finding in scan_files(locked.installed(folder))]
    except SkillgapError:
        return "its installed files cannot be scanned"
    high = [finding for finding in findings if finding.severity == "HIGH"]
    accepted = accepted_rules(locked.view.layout, locked.name) if high else set()
    news = [finding for finding in high if finding.rule not in accepted]
    return f"its installed files fail today's scan ({rules_of(news)})" if news else ""
