"""The text of an install's pull request."""

import os
import posixpath
from urllib.parse import quote

from skillgap.changes.edits import Files, main_file
from skillgap.changes.reviewing.rules import Rules
from skillgap.formats.aeon_fields import declared_secrets
from skillgap.formats.frontmatter import Document
from skillgap.formats.licence import is_licence_file, is_permissive, licence_of
from skillgap.formats.plaintext import decode
from skillgap.host.github import catalog_url
from skillgap.judge.abilities import new_abilities
from skillgap.judge.needs import ToConfigure, hosts_named, is_scheduled_job, things_to_configure
from skillgap.layouts.layout import Layout, reader_of
from skillgap.model.changes import Record, Review
from skillgap.model.skills import REPOSITORY_NAME, Skill
from skillgap.report.wording import render
from skillgap.skill.loading import load_problems
from skillgap.sources.bundle import main_document

# Git shows no diff for a file that has a zero byte this early.
_BYTES_THAT_GIT_CHECKS = 8000


def pull_request_text(record: Record, review: Review, rules: Rules, files_url: str | None) -> str:
    """`files_url` leads to the operator's files at the commit that was read."""
    winner, evidence = record.top[0], record.gap and record.gap.evidence
    document = main_document(review.files)
    needs = winner.runtime.needs if winner.runtime else ()
    licence = _licence(winner.skill, review, document)
    layout, read = rules.layout, reader_of(rules.layout.root)
    place = layout.place_of_requires(read)
    return render(
        "pull_request",
        layout=layout,
        granted=declared_secrets(main_file(review.files), place) if place else None,
        is_job=is_scheduled_job(review.files),
        to_configure=_still_to_configure(review.files, layout),
        how_to_provide=lambda secret: layout.how_to_provide(secret, read),
        not_in_diff=[file.path for file in review.files if b"\0" in file.data[:_BYTES_THAT_GIT_CHECKS]],
        is_request=record.kind == "request",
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
        hosts=hosts_named(review.files),
        unusual=[each for each in new_abilities((), review.files) if each.kind in ("hook", "remote", "tool", "unread")],
        load_problems=load_problems(review.files, [layout.folder_of(record.name), *layout.links_to(record.name)]),
        review=review,
        chores=layout.chores(rules.settings),
    )


def _still_to_configure(files: Files, layout: Layout) -> list[ToConfigure]:
    """A secret counts even where the repository names it, since that does not show that it is set."""
    # Only a schedule can give a skill its `var`.
    things = [thing for thing in things_to_configure(files) if thing.kind != "var" or layout.arrives_disabled]
    return [thing for thing in things if thing.kind != "file" or not os.path.lexists(layout.root / thing.name)]


def _licence(skill: Skill, review: Review, document: Document) -> str | None:
    """The strictest that the skill states for itself, or else its repository's."""
    texts = [decode(file.data) for file in review.files if is_licence_file(file.path)] + [document.text("license")]
    return licence_of(texts) or skill.origin.licence


def _commit_url(skill: Skill) -> str | None:
    if not skill.origin.commit or not REPOSITORY_NAME.fullmatch(skill.origin.name):
        return None
    folder = quote(posixpath.dirname(skill.path), errors="replace")
    return f"{catalog_url(skill.origin.name)}/tree/{skill.origin.commit}/{folder}"
