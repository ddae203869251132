"""Seeded catalogs, memories and ledgers of any size, each as the paths and texts of its files."""

import json
import random
from collections.abc import Iterator
from datetime import date, timedelta

from skillgap.formats.ledger import Announcement, Ledger, Proposal, dump_ledger, pruned
from skillgap.vocabulary import read_groups

Files = Iterator[tuple[str, str]]

_VERBS = ("Search", "Monitor", "Summarise", "Export", "Create", "Update", "Compare", "Archive", "Publish", "Audit")
_NOUNS = ("records", "messages", "reports", "events", "files", "prices", "comments", "tickets", "metrics", "pages")
_STEP = "## Step {0}\n\n{1}\n\n```sh\ncurl -sS https://example.com/{0} | jq .\n```\n\n"
_SKILLS_PER_AGENT = 40
_LOG_DAYS = 8


def _sentence(chance: random.Random, service: str) -> str:
    first, second, third = chance.sample(_NOUNS, 3)
    return f"{chance.choice(_VERBS)} {service} {first} and {second}, and list the {third} that changed."


def catalog_files(skills: int, seed: str, *, sentences: int = 3, steps: int = 55) -> Files:
    """By default a skill is about the size of a real one, with a body of 8 KB."""
    chance = random.Random(seed)
    services = [group[0] for group in read_groups("services")]
    for number in range(skills):
        service = "pdf" if number == 0 else chance.choice(services)
        name = f"{''.join(c if c.isalnum() else '-' for c in service)}-{seed}-{number}"
        description = " ".join(_sentence(chance, service) for _ in range(sentences))
        body = "".join(_STEP.format(step, _sentence(chance, service)) for step in range(steps))
        header = f"---\nname: {name}\ndescription: {json.dumps(f'{description} ({number})')}\n---\n"
        yield f"skills/{name}/SKILL.md", f"{header}\n{body}"


def skill_files(steps: int) -> Files:
    """One skill with a page, and a script in each language that is parsed."""
    lines = {
        "run.sh": 'rows_{0}=$(curl -sS "https://example.com/{0}" | jq .)\n',
        "run.py": 'rows_{0} = requests.get("https://example.com/{0}", timeout=9).json()\n',
        "run.ts": 'const rows{0}: Response = await fetch("https://example.com/{0}");\n',
    }
    for name, line in lines.items():
        yield f"scripts/{name}", "".join(map(line.format, range(steps)))
    yield "SKILL.md", next(catalog_files(1, "s", steps=steps))[1]


def agent_files(today: date, log_lines: int = 0) -> Files:
    """A healthy agent, so a night without a gap, with `log_lines` lines in each day's log."""
    chance = random.Random("agent")
    names = [f"task-{number}" for number in range(_SKILLS_PER_AGENT)]
    state = {name: {"total_runs": 30, "success_rate": 0.9, "consecutive_failures": 0} for name in names}
    for name in names:
        yield f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: Routine work.\n---\n"
    yield "aeon.yml", "skills:\n" + "".join(f"  {name}: {{ enabled: true }}\n" for name in names)
    yield "memory/cron-state.json", json.dumps(state, indent=2)
    for age in range(_LOG_DAYS):
        entries = (f"### {chance.choice(names)}\n- {_sentence(chance, 'the')}\n" for _ in range(log_lines // 2))
        yield f"memory/logs/{today - timedelta(age)}.md", "".join(entries)


def outage_files(today: date, skills: int) -> Files:
    """Every other skill has failed within the same hour."""
    when = f"{today}T01:00:00Z"
    failed = {"total_runs": 9, "consecutive_failures": 3, "last_status": "failed", "last_failed": when}
    spared = {"total_runs": 9, "last_status": "success", "last_success": when}
    state = {f"task-{number}": failed if number % 2 else spared for number in range(skills)}
    yield "memory/cron-state.json", json.dumps(state)


def generate_ledger(today: date, nights: int) -> bytes:
    """The worst case: every night announces something new and has a pull request declined."""
    ledger = Ledger()
    for age in range(nights, 0, -1):
        day, query = today - timedelta(age), f"topic {age}"
        ledger.resting[query] = day + timedelta(7)
        ledger.announced[f"{age:016x}"] = Announcement(day, query)
        declined = Proposal("declined", day, query, "owner/repo", age, commit="0" * 40)
        ledger.proposals[f"search-skill/skill-{age}"] = declined
        ledger = pruned(ledger, day)
    return dump_ledger(ledger)
