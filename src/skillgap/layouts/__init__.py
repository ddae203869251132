"""The only code that knows where a repository keeps things."""

import posixpath
from pathlib import Path

from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.formats.settings import Settings
from skillgap.formats.vercel_lock import VERCEL_LOCK_FILE
from skillgap.layouts.aeon import Aeon
from skillgap.layouts.agent_folders import AGENT_FOLDERS
from skillgap.layouts.layout import Layout
from skillgap.layouts.outline import OnDisk, Outline
from skillgap.layouts.plain import Plain
from skillgap.model import LayoutName

_SIGNS_OF_AEON = (SCHEDULE_FILE, "memory")
_SIGNS_OF_AGENTS = ("agents.md", "claude.md", VERCEL_LOCK_FILE)


def layout_of(root: Path, settings: Settings, outline: Outline | None = None) -> Layout:
    """`outline` stands in for the files under `root`, where those may be a stranger's branch."""
    outline = outline or OnDisk(root)
    return Plain(root, outline) if (settings.layout or _detect(outline)) == "plain" else Aeon(root)


def _detect(outline: Outline) -> LayoutName:
    names = {name.lower() for name in outline.names_in("")}
    if names.intersection(_SIGNS_OF_AEON):
        return "aeon"
    folders = (posixpath.split(folder) for folder in AGENT_FOLDERS)
    has_folder = any(name in outline.names_in(outline.real(parent) or parent) for parent, name in folders)
    return "plain" if has_folder or names.intersection(_SIGNS_OF_AGENTS) else "aeon"
