"""The user's Claude Code folder, and the agents installed in it."""

import os
from pathlib import Path

from skillgap.agents.definition import Agent, duplicate_names, markdown_files, read_agent
from skillgap.errors import InputError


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


def installed_agents() -> tuple[list[Agent], list[str]]:
    return agents_in(config_folder() / "agents")


def agents_in(folder: Path) -> tuple[list[Agent], list[str]]:
    """The agents, and a warning for each file that is broken or that Claude Code would skip."""
    agents: list[Agent] = []
    warnings: list[str] = []
    for path in markdown_files(folder, warnings):
        try:
            agents.append(agent := read_agent(path))
        except InputError as error:
            warnings.append(str(error))
            continue
        if agent.why_skipped:
            warnings.append(f"{path}: Claude Code skips this file, as {agent.why_skipped}")
    return agents, warnings + duplicate_names([(agent.name, agent.path) for agent in agents])


def find_installed(name: str) -> Agent | None:
    """The agent of that name, or else the one in a file of that name."""
    agents, _ = installed_agents()
    by_name = (agent for agent in agents if agent.name.casefold() == name.casefold())
    by_file = (agent for agent in agents if agent.path.stem.casefold() == name.casefold())
    return next(by_name, None) or next(by_file, None)
