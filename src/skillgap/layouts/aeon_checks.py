"""The checks that a fork of Aeon runs on a pull request that adds a skill."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from skillgap.formats.plaintext import parse_json
from skillgap.formats.settings import Settings
from skillgap.layouts.layout import FileReader, reader_of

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


def checks_left_to_a_person(root: Path, settings: Settings) -> list[tuple[str, str]]:
    commands = " ".join(settings.after_install).lower()
    chores = {check: fix for check, (word, fix) in _CHECKS.items() if word not in commands}
    may_recount = any(fnmatchcase(README, pattern) for pattern in settings.generated_files)
    # An older README lists every pack's skills as well, and that is a person's to write.
    if settings.after_install and may_recount and not _LISTS_THE_PACKS.search(reader_of(root)(README) or b""):
        chores.pop("ci-readme-catalog", None)
    if not settings.category:
        chores["ci-skill-category"] = "the skill needs a `category:` line; the setting `category` adds it to imports."
    return [(check, fix) for check, fix in chores.items() if (root / f".github/workflows/{check}.yml").exists()]


def recounted_readme(read: FileReader) -> dict[str, bytes]:
    """The README with the catalog's count, if it states another."""
    readme = read(README) or b""
    packs = parse_json(read(_PACKS), _PACKS, {}) if _COUNT.search(readme) else None
    total = packs.get("total_skills") if isinstance(packs, dict) else None
    counted = _COUNT.sub(rb"\g<1>%d" % total, readme) if isinstance(total, int) else readme
    return {README: counted} if counted != readme else {}
