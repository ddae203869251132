"""The only code that knows where a repository keeps things."""

from pathlib import Path

from skillgap.formats.settings import Settings
from skillgap.layouts.aeon import Aeon
from skillgap.layouts.layout import Layout


def layout_of(root: Path, settings: Settings) -> Layout:
    return Aeon(root)
