"""The one check before a skill is advised, whoever found it and wherever it is: would it work, and is it safe?

The readers of skills are imported where they are used, as a typed query seldom needs them.
"""

import re
from collections.abc import Sequence

from skillgap.answers.repository import Repository
from skillgap.errors import ServiceError
from skillgap.formats.markdown import read_notes
from skillgap.formats.plaintext import decode
from skillgap.gaps.wording.signs import says
from skillgap.judge.fit.words import content_words
from skillgap.layouts.installed import HERE
from skillgap.model.changes import kind_of
from skillgap.model.gaps import Gap
from skillgap.model.skills import Runtime, Skill, SkillFile
from skillgap.skill.hosts import registered_domain
from skillgap.skill.secrets import JOB_TOKEN_NAMES, service_words
from skillgap.vocabulary import Cue

_WATCHED = "memory/watched-repos.md"
_MOST_LINES_CHANGED = 500
_MOST_PULLS_READ = 5
_LEAD = 50
_MERGES_PULLS = re.compile(r"(?i)\bmerg(?:e|es|ing) (?:\w+ ){0,3}(?:PRs?|pull requests?)\b|\bauto-?merg")
_ALLOWED_AUTHORS = Cue(r"(?:allow|white)[ -]?list\w*|(?:allowed|trusted)[ _](?:\w+ )?authors?")


def why_no_help(
    gap: Gap, repository: Repository, skill: Skill, files: Sequence[SkillFile], runtime: Runtime
) -> str | None:
    if repository.layout.upstream and _merges(skill, files):
        return _why_not_merge(gap, repository, skill, decode(files[0].data))
    if gap.symptom == "unmerged":
        return "it does not merge pull requests"
    if reason := _why_not_a_stranger(gap, repository, skill, files):
        return reason
    troubled = repository.installed.called(gap.skill)
    if troubled is None or gap.symptom in ("wish", "postponed"):
        return None
    keys = [need for need in runtime.needs if need.kind == "env" and need.name not in JOB_TOKEN_NAMES]
    words = set(content_words(gap.query))
    # A service that refuses the runner may well answer a request that carries a key of its own.
    if any(not key.optional and key.name not in troubled.text and words & set(service_words(key.name)) for key in keys):
        return None
    shared = [key.name for key in keys if key.name in troubled.text]
    shared += sorted(domains_for(gap.query, troubled.files) & domains_for(gap.query, files))
    return f"it goes through {shared[0]}, as {troubled.name} does, which is in trouble" if shared else None


def domains_for(query: str, files: Sequence[SkillFile]) -> set[str]:
    """The domains in the files that the query names: `reddit.com` for "reddit api"."""
    from skillgap.skill.facts import read_facts

    words = content_words(query)
    domains = map(registered_domain, read_facts(files).hosts)
    return {domain for domain in domains if domain.partition(".")[0].replace("-", "") in (*words, "".join(words))}


def _why_not_a_stranger(gap: Gap, repository: Repository, skill: Skill, files: Sequence[SkillFile]) -> str | None:
    """The index has a stranger's skill for nearly anything, and to vet one is work for the operator."""
    source = skill.origin.name
    is_known = skill.origin == HERE or source.lower() == repository.layout.upstream or source in repository.trust
    if is_known or gap.is_asked or gap.issues:
        return None
    if not gap.may_install:
        return "its source is untrusted, and the signs of this gap are weak"
    from skillgap.judge.needs.credentials import sensitive_credentials

    credentials = sensitive_credentials(files)
    return f"its source is untrusted, and it asks for {credentials[0]}" if credentials else None


def _merges(skill: Skill, files: Sequence[SkillFile]) -> bool:
    """Whether that is its job. A guide to `gh` shows the command too."""
    if _MERGES_PULLS.search(f"{skill.name} {skill.description}"):
        return True
    is_about_pulls = "merg" in skill.name or re.search(r"(?i)\bPRs\b|pull requests", skill.description[:_LEAD])
    if not is_about_pulls:
        return False
    from skillgap.skill.facts import read_facts

    return any(c.words[:3] == ("gh", "pr", "merge") for c in read_facts(files).commands)


def _lists_authors(line: str) -> bool:
    return "author" in line.lower() and says(_ALLOWED_AUTHORS, line)


def _why_not_merge(gap: Gap, repository: Repository, skill: Skill, text: str) -> str | None:
    """An agent merges with nobody watching. Unless a person asks, it must also suit the pull requests that wait."""
    rules = "\n".join(line for line in text.split("\n") if _lists_authors(line))
    if not rules:
        return "it has no list of allowed authors, so it would merge a stranger's pull request"
    if gap.is_asked:
        return None
    # Imported here, as a typed query does without it.
    from skillgap.host.github import get_json, get_rows

    snapshot = repository.activity.snapshot
    name, page = snapshot.github_name, snapshot.page(_WATCHED)
    listed = read_notes(page.text if page else "")
    var = re.search(r'\bvar: *"([^"]+)"', repository.layout.switching_on(skill.name)[2])
    if not name or name.lower() not in _names_in(var[1] if var else " ".join(item.text for item in listed)):
        return f"neither its var nor {_WATCHED} names this repository"
    authors = {*re.findall(r"[\w-]+\[bot\]", rules), *([name.partition("/")[0].lower()] if "owner" in rules else [])}
    authors |= _names_in(" ".join(item.text for item in listed if "trusted authors" in item.headings))
    try:
        waiting = [row for row in get_rows(f"/repos/{name}/pulls", state="open") if not kind_of(row["head"]["ref"])]
        pulls = [get_json(f"/repos/{name}/pulls/{int(row['number'])}") for row in waiting[-_MOST_PULLS_READ:]]
        small = [pull for pull in pulls if pull["additions"] + pull["deletions"] <= _MOST_LINES_CHANGED]
        ready = [pull for pull in small if pull["mergeable"] and pull["user"]["login"].lower() in authors]
    except (ServiceError, LookupError, TypeError, ValueError):
        return "the pull requests that wait could not be read"
    if not pulls or ready != pulls:
        return "the pull requests that wait are not all by an allowed author, small and free of conflicts"
    return None


def _names_in(text: str) -> set[str]:
    return set(re.findall(r"[\w-][\w./\[\]-]*", text.lower().replace("https://github.com/", "")))
