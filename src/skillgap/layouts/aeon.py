"""A fork of Aeon: skills in `skills/`, a schedule in `aeon.yml`, and the agent's notes in `memory/`."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.aeon_fields import FieldPlace
from skillgap.formats.plaintext import decode, parse_json, read_text
from skillgap.formats.schedule import (
    SCHEDULE_FILE,
    adds_only_disabled_entries,
    disabled_entry,
    enabling_line,
    read_schedule,
    users_of_skills,
    with_disabled_entries,
    without_entries,
)
from skillgap.formats.settings import OWN_CATALOG, Settings
from skillgap.layouts.layout import FileReader, Layout, holds_a_skill

_HOSTS_TRUST_FILE = "skills/security/trusted-sources.txt"
"""Aeon's own `add-skill` skips its scan for every source on this list, so we never add to it."""
_WORKFLOW_FILE = ".github/workflows/aeon.yml"
_REQUIRES_SCRIPT = "scripts/skill_requires.sh"
README = ".github/README.md"
"""It states how many skills there are, and a check holds that number to the generated catalog."""
_PACKS = "catalog/packs.json"
_COUNT = re.compile(rb"(all\s+)\d+(?=\s+skills by pack)", re.IGNORECASE)
_LISTS_THE_PACKS = re.compile(rb"^\|\s*Pack\s*\||packs ship in the box", re.IGNORECASE | re.MULTILINE)

# The word that shows an `after_install` command takes care of a check, and else what a person does.
_CHECKS = {
    "ci-skills-json": ("generate-skills-json", "run `bin/generate-skills-json` and commit the result."),
    "ci-packs-json": ("generate-packs-json", "run `bin/generate-packs-json` and commit the result."),
    "ci-readme-catalog": (
        "readme",
        "update the number of skills in `.github/README.md`; `node scripts/validate-readme-catalog.mjs` checks it.",
    ),
    "ci-skill-integrity": ("eyebrow", "run `eyebrow scan --path . --lockfile eyebrowlock.json` and commit the result."),
}
_LACKS_CATEGORY = "the skill needs a `category:` line; the setting `category` adds it to imports."


class Aeon(Layout):
    name = "aeon"
    skills_folder = "skills"
    agent_folders = (skills_folder,)
    trust_files = (Layout.trust_file, _HOSTS_TRUST_FILE)
    ledger_file = "memory/search-skill.json"
    log_folder = "memory/logs"
    security_log = "memory/logs/security.log"
    files_that_name_secrets = (SCHEDULE_FILE, _WORKFLOW_FILE)
    allowed_programs_file = "scripts/skill_mode.sh"
    memory_folder = "memory"
    gap_sources = ("cron-state", "issues", "priorities", "logs")
    upstream = OWN_CATALOG
    arrives_disabled = True
    registration_files = (SCHEDULE_FILE,)
    registration_check = "One disabled schedule line"

    def skill_folders(self) -> list[Path]:
        # The trust list lives among the skills, so no import may take that folder even before it exists.
        skills = filter(holds_a_skill, (self.root / self.skills_folder).glob("*"))
        return sorted({*skills, (self.root / _HOSTS_TRUST_FILE).parent})

    def switched_on(self) -> dict[str, bool]:
        return read_schedule(self.root) or {}

    def started_by_others(self) -> set[str]:
        return set(users_of_skills(read_text(self.root / SCHEDULE_FILE, SCHEDULE_FILE) or ""))

    def switching_on(self, name: str) -> tuple[str, int | None, str]:
        return SCHEDULE_FILE, *enabling_line(read_text(self.root / SCHEDULE_FILE, SCHEDULE_FILE) or "", name)

    def registration(self, is_job: Mapping[str, bool], read: FileReader) -> dict[str, bytes]:
        return {SCHEDULE_FILE: with_disabled_entries(read(SCHEDULE_FILE), is_job)} if is_job else {}

    def unregistration(self, names: Collection[str], read: FileReader) -> dict[str, bytes]:
        before = read(SCHEDULE_FILE) or b""
        after = without_entries(before, names)
        return {} if after == before else {SCHEDULE_FILE: after}

    def check_registration(self, name: str, before: FileReader, after: FileReader) -> str:
        old, new = before(SCHEDULE_FILE), after(SCHEDULE_FILE) or b""
        if not any(adds_only_disabled_entries(old, new, {name: is_job}) for is_job in (True, False)):
            line = disabled_entry(name, is_job=True)
            raise InputError(f"{SCHEDULE_FILE} must gain one line such as this, and change no other byte: {line}")
        return "the skill does not run until you enable it"

    def place_of_requires(self, read: FileReader) -> FieldPlace | None:
        """The script's first version matched `requires:` at the start of a line, and knew no `metadata`."""
        script = read(_REQUIRES_SCRIPT)
        if script is None:
            return None
        return "top" if b"^requires:" in script and b"metadata" not in script else "metadata"

    def how_to_enable(self) -> str:
        return f"A new skill stays off until you set `enabled: true` for it in `{SCHEDULE_FILE}`."

    def next_step(self, name: str) -> str:
        return f"review {self.folder_of(name)}/SKILL.md and flip {SCHEDULE_FILE} `enabled: true` when ready."

    def how_to_provide(self, secret: str) -> str:
        workflow = decode(self.read(_WORKFLOW_FILE) or b"")
        if not workflow or re.search(rf"\b(?:secrets|vars)\.{re.escape(secret)}\b", workflow):
            return "Set it among the repository's secrets."
        where = "`ALL_SECRETS`" if "ALL_SECRETS" in workflow else "the `env` of the step that runs skills"
        return f"Set it among the repository's secrets, and add it to {where} in `{_WORKFLOW_FILE}`."

    def chores(self, settings: Settings) -> list[tuple[str, str]]:
        commands = " ".join(settings.after_install).lower()
        chores = {check: fix for check, (word, fix) in _CHECKS.items() if word not in commands}
        may_recount = any(fnmatchcase(README, pattern) for pattern in settings.generated_files)
        # An older README lists every pack's skills as well, and that is a person's to write.
        if settings.after_install and may_recount and not _LISTS_THE_PACKS.search(self.read(README) or b""):
            chores.pop("ci-readme-catalog", None)
        if not settings.category:
            chores["ci-skill-category"] = _LACKS_CATEGORY
        workflows = self.root / ".github/workflows"
        return [(check, fix) for check, fix in chores.items() if (workflows / f"{check}.yml").exists()]


def recounted_readme(read: FileReader) -> dict[str, bytes]:
    """The README with the catalog's count, if it states another."""
    readme = read(README) or b""
    packs = parse_json(read(_PACKS), _PACKS, {}) if _COUNT.search(readme) else None
    total = packs.get("total_skills") if isinstance(packs, dict) else None
    counted = _COUNT.sub(rb"\g<1>%d" % total, readme) if isinstance(total, int) else readme
    return {README: counted} if counted != readme else {}
