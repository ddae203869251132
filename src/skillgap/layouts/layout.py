"""What the rest of skillgap may ask about a kind of repository, and whose skills that repository trusts."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

from skillgap.errors import InputError
from skillgap.formats.aeon_fields import FieldPlace
from skillgap.formats.plaintext import TEXT_LIMIT, decode, refuse_conflict_markers
from skillgap.formats.settings import Settings
from skillgap.host.files import locate, read_bytes
from skillgap.model.gaps import GapSource, LayoutName
from skillgap.model.skills import SKILL_FILE

FileReader = Callable[[str], bytes | None]
"""A file's bytes by its path in the repository, in a folder or at a commit. None if it is absent."""


@dataclass(frozen=True)
class TrustList:
    """The sources that may be installed from without asking."""

    entries: frozenset[str] = frozenset()

    def __contains__(self, source: str) -> bool:
        """By its whole name, or by its owner if it is `owner/repo`."""
        name = source.lower()
        return name in self.entries or (name.count("/") == 1 and name.partition("/")[0] in self.entries)


def parse_trust_list(text: str, label: str) -> TrustList:
    refuse_conflict_markers(text, label)
    lines = ("".join(line.partition("#")[0].split()).lower().rstrip("/") for line in text.split("\n"))
    return TrustList(frozenset(filter(None, lines)))


class Layout(ABC):
    """Paths given as text are relative to `root`. The defaults are those of a repository that schedules nothing."""

    name: LayoutName
    trust_file = ".github/trusted-sources.txt"
    """The trust list that we write to, and name in advice."""
    trust_files: tuple[str, ...] = (trust_file,)
    """All that are read."""
    ledger_file: str
    log_folder: str
    log_branch: str | None = None
    """A branch that holds the log and the ledger and nothing else. None if they stand among the repository's files."""
    security_log: str
    files_that_name_secrets: tuple[str, ...] = ()
    """The secrets that these name are assumed to be set."""
    allowed_programs_file: str | None = None
    """Where it exists, a skill may call only the programs that it lists."""
    runs_on_a_developers_machine = False
    """If so, a skill's needs are listed and never drop it."""
    memory_folder: str | None = None
    """Where the agent keeps its notes, run records and issues, if it does."""
    gap_sources: tuple[GapSource, ...]
    """In the order in which their gaps are taken."""
    suggests_for_dependencies = False
    upstream: str | None = None
    """The project that such a repository is a fork of, in lower case."""
    arrives_disabled = False
    """Else a new skill is live as soon as it is merged."""
    shared_with_other_installers = False
    """If so, the skills of Vercel's lock and those that `gh skill` marked count as locked too."""
    registration_files: tuple[str, ...] = ()
    """Those that must name a new skill."""
    registration_check: str
    """The name under which `review` shows `check_registration`."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    @abstractmethod
    def skills_folder(self) -> str:
        """Where a new skill goes."""

    @property
    @abstractmethod
    def agent_folders(self) -> tuple[str, ...]:
        """Every folder in which a skill may be."""

    def in_copy(self, root: Path) -> Self:
        """For a scratch copy of the repository. A new skill goes to the same place, whatever the copy lacks."""
        other = copy.copy(self)
        other.root = root
        return other

    def read(self, path: str) -> bytes | None:
        return reader_of(self.root)(path)

    def log_file(self, day: date) -> str:
        return f"{self.log_folder}/{day}.md"

    def folder_of(self, name: str) -> str:
        """Where the skill of that name is, or would go."""
        return f"{self.skills_folder}/{name}"

    def links_to(self, name: str) -> dict[str, str]:
        """Each link that comes with a new skill, and its target."""
        return {}

    @abstractmethod
    def skill_folders(self) -> list[Path]:
        """Every folder whose name a new skill may not take."""

    @abstractmethod
    def switched_on(self) -> dict[str, bool]:
        """By the skill's name. A skill that is not listed does not run."""

    def started_by_others(self) -> set[str]:
        """Holds the name, in lower case, of each skill that runs as a step of something else."""
        return set()

    def switching_on(self, name: str) -> tuple[str, int | None, str]:
        """For a skill that does not run: the file, the line to change or None for a new one, and how it must read."""
        raise InputError(f"{name} needs no switching on: a skill in an agent's folder is live")

    def registration(self, is_job: Mapping[str, bool], read: FileReader) -> dict[str, bytes]:
        """The new content of each file that must name new skills. `is_job` tells, by name, a job from a reference."""
        return {}

    def unregistration(self, names: Collection[str], read: FileReader) -> dict[str, bytes]:
        """The new content of each file that names a skill which is being removed."""
        return {}

    @abstractmethod
    def check_registration(self, name: str, before: FileReader, after: FileReader) -> str:
        """What the registration means. An InputError if its files changed in any other way."""

    def place_of_requires(self, read: FileReader) -> FieldPlace | None:
        """Where in its frontmatter a skill lists the secrets that it is to receive. None if it gets them all."""
        return None

    @abstractmethod
    def how_to_enable(self) -> str:
        """A sentence in Markdown on when a new skill starts to run."""

    @abstractmethod
    def next_step(self, name: str) -> str:
        """What a person does about an install's pull request, for a message."""

    @abstractmethod
    def how_to_provide(self, secret: str) -> str:
        """What a person does so that the runner has a secret, in Markdown."""

    def chores(self, settings: Settings) -> list[tuple[str, str]]:
        """The repository's own checks that will fail on an install's pull request, each with its fix."""
        return []


def holds_a_skill(folder: Path) -> bool:
    """A removal leaves behind what git ignores, and that takes no name."""
    return folder.is_symlink() or (folder.is_dir() and locate(folder, SKILL_FILE).exists())


def reader_of(root: Path) -> FileReader:
    return lambda path: read_bytes(root / path, TEXT_LIMIT, path)


def read_trust_list(layout: Layout, read: FileReader | None = None) -> TrustList:
    """From the files on disk, unless `read` gives those of a commit."""
    read = read or layout.read
    lists = (parse_trust_list(decode(read(path) or b""), path) for path in layout.trust_files)
    return TrustList(frozenset(entry for each in lists for entry in each.entries))
