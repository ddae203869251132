"""The user's Claude Code folder: the agents installed in it, and a downloaded one on its way there."""

import os
from dataclasses import dataclass
from pathlib import Path

from skillgap.agents.definition import Agent, Warn, markdown_files, parse_agent, read_agent, warn_of_duplicates
from skillgap.errors import InputError
from skillgap.host.files import create_file
from skillgap.model.skills import Finding, SkillFile
from skillgap.scan.scanner import scan_files, verdict


def config_folder() -> Path:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    return Path(chosen).expanduser().absolute() if chosen else Path.home() / ".claude"


def shown(path: Path) -> str:
    """The path as a person would type it."""
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def project_folder(start: Path) -> Path | None:
    """The nearest `.claude/agents` from here up to the repository's root, unless that is the user's own."""
    for parent in (start, *start.parents):
        folder = parent / ".claude" / "agents"
        if parent == Path.home() or folder.resolve() == (config_folder() / "agents").resolve():
            break
        if folder.is_dir():
            return folder
        if (parent / ".git").exists():
            break
    return None


def agents_in(folder: Path, warn: Warn) -> list[Agent]:
    """Warns of each file that is broken or that Claude Code would skip."""
    agents = []
    for path in markdown_files(folder, warn):
        try:
            agents.append(agent := read_agent(path))
            if agent.why_skipped:
                warn(f"{path}: Claude Code skips this file, as {agent.why_skipped}")
        except InputError as error:
            warn(str(error))
    warn_of_duplicates(((agent.name, agent.path) for agent in agents), warn)
    return agents


def find_installed(name: str) -> Agent | None:
    """The agent of that name, or else the one in a file of that name."""
    agents = agents_in(config_folder() / "agents", warn=lambda _: None)
    by_name = (agent for agent in agents if agent.name.casefold() == name.casefold())
    by_file = (agent for agent in agents if agent.path.stem.casefold() == name.casefold())
    return next(by_name, None) or next(by_file, None)


@dataclass(frozen=True)
class Offer:
    name: str
    data: bytes
    findings: tuple[Finding, ...]
    powers: dict[str, str]
    obstacle: str | None
    """Why it cannot be installed as it is."""


def examine(name: str, data: bytes) -> Offer:
    """Scan a definition, and see whether it could be installed as `name`."""
    path = Path(f"{name}.md")
    findings = scan_files([SkillFile(path.name, data)])
    try:
        agent = parse_agent(data, path)
    except InputError as error:
        return Offer(name, data, findings, {}, str(error))
    obstacle = None
    if verdict(findings) == "FAIL":
        obstacle = "the scan has a HIGH finding"
    elif agent.why_skipped:
        obstacle = f"Claude Code would skip it, as {agent.why_skipped}"
    elif namesake := find_installed(agent.name):
        # Claude Code knows an agent by its frontmatter, so a new file could take an old one's place.
        obstacle = f"it calls itself '{agent.name}', the name of {namesake.path}"
    return Offer(name, data, findings, agent.powers, obstacle)


def install(offer: Offer) -> Path:
    if offer.obstacle:
        raise InputError(f"{offer.name} was not installed: {offer.obstacle}")
    path = config_folder() / "agents" / f"{offer.name}.md"
    create_file(path, offer.data)
    return path
