"""The next step of each answer. It is shown unescaped, so it is built only from parts that are known to be plain."""

import shlex
from pathlib import Path

from skillgap.layouts.layout import Layout
from skillgap.model import Skill
from skillgap.text import defang, one_line


def add_command(skill: Skill, root: Path) -> str:
    """Safe to paste, and pinned to the commit that was judged."""
    launcher = root / "bin" / "add-skill"
    # Aeon's script of that name can neither pin a commit nor find a nested skill.
    is_ours = launcher.is_file() and b"Launcher for `skillgap add`" in launcher.read_bytes()
    pin = ["--ref", skill.origin.commit] if skill.origin.commit else []
    words = [*(["bin/add-skill"] if is_ours else ["skillgap", "add"]), skill.origin.name, skill.selector, *pin]
    return one_line(shlex.join(words))


def switch_on(layout: Layout, name: str) -> str:
    file, number, line = layout.switching_on(name)
    # The stars of a schedule are harmless. A mention or a link in the line would have to be altered to be shown.
    if defang(line.replace("*", "")) != one_line(line.replace("*", "")):
        return f"Set enabled: true for {defang(name)} in {file}" + (f", line {number}." if number else ".")
    if number is None:
        return f"Add this line under skills: in {file}: {one_line(line)}"
    return f"Make line {number} of {file} read: {one_line(line)}"


def set_secret(layout: Layout, secret: str) -> str:
    workflow = layout.files_that_name_secrets[-1]
    return f"Store {defang(secret)} as a repository secret, and pass it on in {workflow}."
