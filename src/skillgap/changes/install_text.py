"""The text of an install's pull request."""

import posixpath
from pathlib import Path
from urllib.parse import quote

from skillgap.formats.frontmatter import Document
from skillgap.formats.licence import UNRECOGNISED, identify_licence, is_licence_file, is_permissive
from skillgap.formats.plaintext import decode
from skillgap.formats.settings import Settings
from skillgap.host.environment import github_server_url
from skillgap.model import Record, Review, Skill
from skillgap.report.wording import render
from skillgap.sources.bundle import main_document
from skillgap.sources.catalog import REPOSITORY_NAME

# Aeon's checks: the word that shows an `after_install` command takes care of one, and else what a person does.
_AEON_CHECKS = {
    "ci-skills-json": ("generate-skills-json", "run `bin/generate-skills-json` and commit the result."),
    "ci-packs-json": ("generate-packs-json", "run `bin/generate-packs-json` and commit the result."),
    "ci-readme-catalog": (
        "readme",
        "update the number of skills in `.github/README.md`; `node scripts/validate-readme-catalog.mjs` checks it.",
    ),
    "ci-skill-integrity": ("eyebrow", "run `eyebrow scan --path . --lockfile eyebrowlock.json` and commit the result."),
}


def chores_for_a_person(root: Path, settings: Settings) -> list[tuple[str, str]]:
    """The checks of an Aeon fork that will fail on the pull request, each with its fix."""
    commands = " ".join(settings.after_install).lower()
    chores = {check: fix for check, (word, fix) in _AEON_CHECKS.items() if word not in commands}
    if not settings.category:
        chores["ci-skill-category"] = "the skill needs a `category:` line; the setting `category` adds it to imports."
    return [(check, fix) for check, fix in chores.items() if (root / f".github/workflows/{check}.yml").exists()]


def pull_request_text(
    record: Record, review: Review, hosts: tuple[str, ...], chores: list[tuple[str, str]], files_url: str | None
) -> str:
    """`files_url` leads to the operator's files at the commit that was read."""
    winner, evidence = record.top[0], record.gap and record.gap.evidence
    document = main_document(review.files)
    needs = winner.runtime.needs if winner.runtime else ()
    licence = _licence(winner.skill, review, document)
    return render(
        "pull_request",
        gap=record.gap,
        evidence_url=files_url and evidence and f"{files_url}/{quote(evidence.file)}?plain=1#L{evidence.line}",
        winner=winner,
        runners_up=record.top[1:],
        description=document.text("description"),
        commit_url=_commit_url(winner.skill),
        licence=licence,
        licence_is_permissive=licence and is_permissive(licence),
        executables=[file.path for file in review.files if file.executable],
        secrets=[need for need in needs if need.kind == "env"],
        programs=[need for need in needs if need.kind != "env"],
        hosts=hosts,
        review=review,
        chores=chores,
    )


def _licence(skill: Skill, review: Review, document: Document) -> str | None:
    """The skill's own file speaks first, then its frontmatter, then its repository."""
    texts = [decode(file.data) for file in review.files if is_licence_file(file.path)] + [document.text("license")]
    names = [identify_licence(text) for text in texts if text]
    return next((name for name in names if name != UNRECOGNISED), names[0] if names else skill.origin.licence)


def _commit_url(skill: Skill) -> str | None:
    if not skill.origin.commit or not REPOSITORY_NAME.fullmatch(skill.origin.name):
        return None
    folder = quote(posixpath.dirname(skill.path), errors="replace")
    return f"{github_server_url()}/{skill.origin.name}/tree/{skill.origin.commit}/{folder}"
