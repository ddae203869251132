"""The checks that a fork of Aeon runs on a pull request that adds a skill."""

from fnmatch import fnmatchcase
from pathlib import Path

from skillgap.formats.settings import Settings
from skillgap.layouts.aeon_readme import README, count_is_all_it_needs
from skillgap.layouts.layout import reader_of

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
    if settings.after_install and may_recount and count_is_all_it_needs(reader_of(root)):
        chores.pop("ci-readme-catalog", None)
    if not settings.category:
        chores["ci-skill-category"] = "the skill needs a `category:` line; the setting `category` adds it to imports."
    return [(check, fix) for check, fix in chores.items() if (root / f".github/workflows/{check}.yml").exists()]
