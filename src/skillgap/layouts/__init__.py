"""The only code that knows where a repository keeps things."""

from pathlib import Path

from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.formats.settings import Settings
from skillgap.formats.vercel_lock import VERCEL_LOCK_FILE
from skillgap.layouts.aeon import Aeon
from skillgap.layouts.layout import Layout
from skillgap.layouts.outline import OnDisk, Outline
from skillgap.layouts.places import Places
from skillgap.layouts.plain import BARE_FOLDER, Plain, agent_folders_in
from skillgap.model.gaps import LayoutName

_SIGNS_OF_AEON = (SCHEDULE_FILE, "memory")
_SIGNS_OF_AGENTS = ("agents.md", "claude.md", VERCEL_LOCK_FILE)
_SIGNS_OF_SOFTWARE = ("package.json", "pyproject.toml", "go.mod", "cargo.toml", "gemfile", "pom.xml")


def layout_of(root: Path, settings: Settings, outline: Outline | None = None) -> Layout:
    """`outline` stands in for the files under `root`, where those may be a stranger's branch."""
    outline = outline or OnDisk(root)
    return Plain(root, outline) if (settings.layout or _detect(outline)) == "plain" else Aeon(root)


def _detect(outline: Outline) -> LayoutName:
    names = {name.lower() for name in outline.names_in("")}
    if names.intersection(_SIGNS_OF_AEON):
        return "aeon"
    has_agents = names.intersection(_SIGNS_OF_AGENTS) or set(agent_folders_in(outline)) - {BARE_FOLDER}
    is_software = BARE_FOLDER not in names and names.intersection(_SIGNS_OF_SOFTWARE)
    return "plain" if has_agents or is_software or Places(outline, "plain").packages != [""] else "aeon"
