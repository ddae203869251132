"""The pull request for one skill that a person has chosen. Its source need not be trusted."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from skillgap.changes.adding.add import prepare_skills, refusal
from skillgap.changes.adding.install import Install
from skillgap.changes.reviewing import Rules
from skillgap.errors import InputError, ServiceError
from skillgap.formats.ledger import Ledger
from skillgap.judge.gates import score_recency
from skillgap.judge.needs.assess import assess_runtime
from skillgap.judge.needs.runner import read_runner
from skillgap.layouts.installed import as_installed_in, read_installed
from skillgap.model.changes import Record, Review, branch_of, branches_adding
from skillgap.model.gaps import Gap
from skillgap.model.skills import Candidate, Fit, Skill
from skillgap.proposals.state import State, reconcile
from skillgap.proposals.survey import Survey
from skillgap.proposals.workspace import Workspace
from skillgap.proposing import build, describe, publish, reviewed
from skillgap.sources.address import parse_address, read_address
from skillgap.sources.catalog import with_mirror
from skillgap.sources.source import Source

_UNSCORED = Fit(0, 0, "A person chose it.")


@dataclass(frozen=True)
class Requested:
    skill: Skill
    branch: str
    ledger: Ledger
    pr_url: str | None = None
    pr_text: str | None = None
    """None if the skill had been proposed already."""


@dataclass(frozen=True)
class Desk:
    """Takes requests for one repository. An InputError says why one cannot be granted, and nothing is pushed."""

    workspace: Workspace
    rules: Rules
    today: date
    dry_run: bool = False

    def read(self, address: str, name: str | None, base: Path, ref: str | None = None) -> tuple[Source, Skill]:
        """A folder in `address` is relative to `base`."""
        parsed = parse_address(address, base)
        if parsed.catalog.on_github:
            parsed = replace(parsed, catalog=with_mirror(parsed.catalog, self.rules.mirrors))
        source = read_address(parsed, ref=ref)
        if not name and not (parsed.narrows and len(source.skills) == 1):
            raise InputError(f"name one skill of {source.origin.name}. `skillgap add SOURCE --list` shows them.")
        return source, as_installed_in(self.rules.layout, source.select(name) if name else source.skills[0])

    def propose(self, ledger: Ledger, source: Source, skill: Skill, gap: Gap | None = None) -> Requested:
        """Asked twice, it opens one. An earlier decline does not count against a person who asks."""
        state, branch = self._state(ledger, skill), branch_of("request", skill.name)
        if earlier := _already_proposed(state, skill):
            return earlier
        if branch in state.unfinished and not self.dry_run:
            return self.finish(state, state.unfinished[branch])
        found = state.facts.branches.get(branch)
        if found and not found.untouched and not found.merged:
            raise InputError(f"the branch {branch} has a person's commits, which are never overwritten. Delete it.")
        top = (self._judged(source, skill),)
        record = Record("request", skill.name, skill.origin.name, state.facts.newest_pr(branch), gap, top)
        change = Install(record, self.rules, self.today, source)
        if self.dry_run:
            return Requested(skill, branch, ledger, pr_text=describe(self.workspace, change, Review(())))
        return self._published(state, change, *build(self.workspace, change))

    def finish(self, state: State, record: Record) -> Requested:
        """What a killed run pushed, and did not get into the ledger."""
        change, commit = Install(record, self.rules, self.today), state.facts.branches[record.branch].commit
        has_pull_request = record.after_pr < state.facts.newest_pr(record.branch)
        review = None if has_pull_request else reviewed(self.workspace, change, commit)
        return self._published(state, change, commit, review)

    def _state(self, ledger: Ledger, skill: Skill) -> State:
        survey = Survey(self.workspace, ledger)
        survey.look_up(branches_adding(skill.name))
        if survey.facts.failure:
            raise ServiceError(f"nothing is proposed while pull requests cannot be read: {survey.facts.failure}")
        return reconcile(ledger, survey.facts, self.today, self.rules.settings.rest_days)

    def _judged(self, source: Source, skill: Skill) -> Candidate:
        root, layout, settings = self.workspace.pristine_root(), self.rules.layout, self.rules.settings
        if read_installed(layout).has(skill):
            raise InputError(f"a skill called {skill.name} is installed already, and is never replaced")
        additions, blocked = prepare_skills(layout, settings, source, [skill], self.today)
        if blocked:
            raise refusal(blocked, others=0)
        if lacks := additions[0].lacks:
            raise InputError(f"{skill.name} cannot work without files that do not come with it", *map(str, lacks))
        runtime = assess_runtime(additions[0].files, read_runner(root, settings, frozenset()))
        is_trusted = skill.origin.name in self.rules.trust
        return Candidate(skill, _UNSCORED, is_trusted, *score_recency(skill.origin, self.today), runtime)

    def _published(self, state: State, change: Install, commit: str, review: Review | None) -> Requested:
        record, text = change.record, describe(self.workspace, change, review) if review else None
        proposal = publish(self.workspace, state.facts, change, commit, text or "", self.today)
        ledger = state.ledger.with_proposal(record.branch, proposal)
        return Requested(record.top[0].skill, record.branch, ledger, proposal.url, text)


def _already_proposed(state: State, skill: Skill) -> Requested | None:
    for branch in filter(state.pending.__contains__, branches_adding(skill.name)):
        record, pull = state.unfinished.get(branch), state.facts.pulls.get(branch)
        source = (record or state.ledger.proposals[branch]).source
        if source.lower() not in ("", skill.origin.name.lower()):
            raise InputError(f"a skill called {skill.name} from {source} is proposed on {branch}. Close that first.")
        if not record or record.kind != "request":
            return Requested(skill, branch, state.ledger, pull.url if pull and pull.open else None)
    return None
