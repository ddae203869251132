"""A downloaded definition on its way into the user's folder."""

from dataclasses import dataclass
from pathlib import Path

from skillgap.agents.definition import parse_agent
from skillgap.agents.home import config_folder, find_installed
from skillgap.errors import InputError
from skillgap.host.files import create_file
from skillgap.model.skills import Finding, SkillFile
from skillgap.scan.scanner import scan_files, verdict


@dataclass(frozen=True)
class AgentOffer:
    name: str
    data: bytes
    findings: tuple[Finding, ...]
    powers: dict[str, str]
    obstacle: str | None
    """Why it cannot be installed as it is."""


def examine(name: str, data: bytes) -> AgentOffer:
    """Scan a definition, and see whether it could be installed as `name`."""
    path = Path(f"{name}.md")
    findings = scan_files([SkillFile(path.name, data)])
    try:
        agent = parse_agent(data, path)
    except InputError as error:
        return AgentOffer(name, data, findings, {}, str(error))
    obstacle = None
    if verdict(findings) == "FAIL":
        obstacle = "the scan has a HIGH finding"
    elif agent.why_skipped:
        obstacle = f"Claude Code would skip it, as {agent.why_skipped}"
    elif namesake := find_installed(agent.name):
        # Claude Code knows an agent by its frontmatter, so a new file could take an old one's place.
        obstacle = f"it calls itself '{agent.name}', the name of {namesake.path}"
    return AgentOffer(name, data, findings, agent.powers, obstacle)


def install(offer: AgentOffer) -> Path:
    if offer.obstacle:
        raise InputError(f"{offer.name} was not installed: {offer.obstacle}")
    path = config_folder() / "agents" / f"{offer.name}.md"
    create_file(path, offer.data)
    return path
