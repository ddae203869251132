"""The pull request for a skill that a person has chosen, by name or by its box. Its source need not be trusted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from skillgap.changes.adding.add import prepare_skill
from skillgap.dashboard import Wanted, untick
from skillgap.errors import InputError, ServiceError
from skillgap.judge.gates import score_recency
from skillgap.judge.needs.assess import assess_runtime
from skillgap.judge.needs.runner import read_runner
from skillgap.layouts.installed import as_installed_in, read_installed
from skillgap.model.changes import Record, Review, branch_of, branches_adding
from skillgap.model.skills import Candidate, Fit, Skill
from skillgap.proposals.job import Job, cause_of
from skillgap.proposing import describe, install_of, propose, review_unfinished, rules_for
from skillgap.sources.catalog import with_mirror
from skillgap.sources.source import Source, parse_address, read_address
from skillgap.text import markdown_code, markdown_text

_UNSCORED = Fit(0, 0, "A person chose it.")


@dataclass(frozen=True)
class Granted:
    skill: Skill
    branch: str
    pr_url: str | None
    pr_text: str | None
    """None if the skill had been proposed already."""


def grant(job: Job, wanted: Wanted, base: Path, ref: str | None = None) -> Granted:
    """Asked twice, it opens one pull request. An earlier decline does not count against a person who asks.

    A folder that is given as the source is relative to `base`. An InputError says why not, and nothing is pushed.
    """
    source, skill = _read(job, wanted, base, ref)
    job.survey(also=branches_adding(skill.name))
    if job.facts.failure:
        raise ServiceError(f"nothing is proposed while pull requests cannot be read: {job.facts.failure}")
    if earlier := _already_proposed(job, skill):
        return earlier
    branch = branch_of("request", skill.name)
    if branch in job.unfinished and not job.dry_run:
        return _finish(job, job.unfinished[branch])
    if not job.facts.is_ours(branch):
        raise InputError(f"the branch {branch} has a person's commits, which are never overwritten. Delete it.")
    top = (_judged(job, source, skill),)
    record = Record("request", skill.name, skill.origin.name, job.facts.newest_pr(branch), wanted.gap, top)
    change = install_of(job, record, source)
    if job.dry_run:
        return Granted(skill, branch, None, describe(job, change, Review(())))
    return Granted(skill, branch, *propose(job, change))


def serve_requests(job: Job, ticked: Iterable[Wanted]) -> tuple[list[Granted], list[str]]:
    """Finishes what a killed `propose` began, and proposes what is ticked. One failure stops no other."""
    granted, failures = [], []
    for record in job.state.unfinished_requests:
        try:
            granted.append(_finish(job, record))
        except Exception as error:
            failures.append(f"the branch {record.branch} has no pull request: {cause_of(error)}")
    for wanted in ticked:
        try:
            granted.append(_grant_ticked(job, wanted))
            untick(job, wanted)
        except Exception as error:
            failures.append(f"{wanted.skill} from {wanted.source} is ticked: {cause_of(error)}")
    return granted, failures


def _grant_ticked(job: Job, wanted: Wanted) -> Granted:
    """A refusal is told where it was asked, and takes the tick away. After an outage the tick stays."""
    try:
        return grant(job, wanted, job.request.repo)
    except InputError as error:
        which = f"{markdown_code(wanted.skill, 80)} from {markdown_code(wanted.source, 200)}"
        untick(job, wanted, refusal=f"{which} was not proposed: {markdown_text(str(error), 400)}")
        raise


def _finish(job: Job, record: Record) -> Granted:
    """What a killed run pushed, and did not get into the ledger."""
    change = install_of(job, record)
    url, text = propose(job, change, review_unfinished(job, change))
    return Granted(record.top[0].skill, record.branch, url, text)


def _read(job: Job, wanted: Wanted, base: Path, ref: str | None) -> tuple[Source, Skill]:
    address = parse_address(wanted.source, base)
    if address.catalog.on_github:
        address = replace(address, catalog=with_mirror(address.catalog, rules_for(job).mirrors))
    source = read_address(address, ref=ref)
    if not wanted.skill and not (address.narrows and len(source.skills) == 1):
        raise InputError(f"name one skill of {source.origin.name}. `skillgap add SOURCE --list` shows them.")
    skill = source.select(wanted.skill) if wanted.skill else source.skills[0]
    return source, as_installed_in(job.workspace.layout, skill)


def _already_proposed(job: Job, skill: Skill) -> Granted | None:
    for branch in filter(job.state.pending.__contains__, branches_adding(skill.name)):
        record, pull = job.unfinished.get(branch), job.facts.open_pull(branch)
        source = (record or job.ledger.proposals[branch]).source
        if source.lower() not in ("", skill.origin.name.lower()):
            raise InputError(f"a skill called {skill.name} from {source} is proposed on {branch}. Close that first.")
        if not record or record.kind != "request":
            return Granted(skill, branch, pull.url if pull else None, None)
    return None


def _judged(job: Job, source: Source, skill: Skill) -> Candidate:
    root, layout = job.workspace.pristine_root(), job.workspace.layout
    if read_installed(layout).has(skill):
        raise InputError(f"a skill called {skill.name} is installed already, and is never replaced")
    addition = prepare_skill(layout, job.settings, source, skill, job.today)
    if lacks := addition.lacks:
        raise InputError(f"{skill.name} cannot work without files that do not come with it", *map(str, lacks))
    runtime = assess_runtime(addition.files, read_runner(root, job.settings, frozenset()))
    is_trusted = skill.origin.name in rules_for(job).trust
    return Candidate(skill, _UNSCORED, is_trusted, *score_recency(skill.origin, job.today), runtime)
