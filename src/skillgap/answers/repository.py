"""What the answers need to know of the operator's repository, and the next step that each one asks for there.

A step is shown unescaped, so it is built only from parts that are known to be plain.
"""

import re
import shlex
from datetime import date
from functools import cached_property
from pathlib import Path

from skillgap.formats.plaintext import read_text
from skillgap.formats.settings import Settings
from skillgap.gaps.activity import Activity
from skillgap.host.files import locate
from skillgap.judge.needs.runner import read_runner
from skillgap.layouts.installed import OwnSkill, read_installed
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.model.gaps import Gap
from skillgap.model.skills import Skill
from skillgap.skill.secrets import service_words
from skillgap.sources.tree import Tree
from skillgap.text import defang, one_line

_SCRIPT = re.compile(r"(?<![\w/.-])(?:\./)?((?:scripts|bin)/[\w./-]{0,120}\w)", re.ASCII)
# Aeon's workflow copies `scripts/notify.sh` to `./notify` for the length of a run. Older ones write it themselves.
_HELPER = re.compile(r"(?<![\w/.-])\./([\w-]{1,40})(?![\w./-])", re.ASCII)


class Repository:
    def __init__(self, layout: Layout, settings: Settings, today: date) -> None:
        self.layout, self.today = layout, today
        self.activity = Activity(layout.root, today, settings)
        self.runner = read_runner(layout.root, settings, self.activity.missing_secrets)
        self.installed = read_installed(layout)
        self.trust = read_trust_list(layout)

    @cached_property
    def workflows(self) -> str:
        """The text of the files that say what a run is given."""
        root = self.layout.root
        return "\n".join(read_text(locate(root, path), path) or "" for path in self.layout.files_that_name_secrets)

    def is_news(self, secret: str, gap: Gap) -> bool:
        """Notes that ask for one key of a service have as good as asked for its others."""
        known = filter(None, [gap.secret, *(() if gap.is_asked else self.activity.secrets_noted)])
        return all(other != secret and service_words(other)[:1] != service_words(secret)[:1] for other in known)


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
    if not line:
        command = shlex.join(["gh", "workflow", "run", "aeon.yml", "-f", f"skill={name}"])
        return f"No time of day starts it in {file}, so run it by hand: {one_line(command)}"
    # The stars of a schedule are harmless. A mention or a link in the line would have to be altered to be shown.
    if defang(line.replace("*", "")) != one_line(line.replace("*", "")):
        return f"Set enabled: true for {defang(name)} in {file}" + (f", line {number}." if number else ".")
    if number is None:
        return f"Add this line under skills: in {file}: {one_line(line)}"
    return f"Make line {number} of {file} read: {one_line(line)}"


def set_secret(repository: Repository, secret: str, own: OwnSkill | None = None) -> str:
    """Aeon hands a skill only the secrets that its workflow names, and newer copies only those under `requires`."""
    layout, steps = repository.layout, [f"Store {defang(secret)} as a repository secret"]
    if not re.search(rf"secrets\.{re.escape(secret)}\b", repository.workflows):
        steps.append(f"pass it on in {layout.files_that_name_secrets[-1]}")
    if own and layout.place_of_requires(layout.read) and secret not in own.text.partition("\n---")[0]:
        steps.append(f"list it under requires in {defang(own.skill.path)}")
    return ", and ".join(steps) + "."


def scripts_lacking(text: str, upstream: Tree, repository: Repository) -> list[str]:
    """Aeon's skills call scripts from outside their folders, which an older fork may lack."""
    helpers = {f"scripts/{name}.sh" for name in _HELPER.findall(text) if f"./{name}" not in repository.workflows}
    called = sorted(path for path in {*_SCRIPT.findall(text), *helpers} if path in upstream.entries)
    lacking = [path for path in called if not (repository.layout.root / path).exists()]
    return [f"{path} (with the workflow line that puts it in place)" if path in helpers else path for path in lacking]
