"""The install of one skill, as a change that is proposed, with the text of its pull request."""

import os
import posixpath
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

from skillgap.changes.adding.add import Addition, add_skills, prepare_skill
from skillgap.changes.adding.review import review_branch
from skillgap.changes.reviewing import Rules
from skillgap.errors import InputError
from skillgap.formats.aeon_fields import declared_secrets
from skillgap.formats.licence import is_permissive, stated_licence
from skillgap.host.git import Git
from skillgap.host.github import catalog_url
from skillgap.judge.abilities import new_abilities
from skillgap.judge.needs.setup import ToConfigure, is_scheduled_job, things_to_configure
from skillgap.layouts.layout import Layout
from skillgap.model.changes import Record, Review
from skillgap.model.skills import REPOSITORY_NAME, Files, Skill, main_file
from skillgap.report.wording import render
from skillgap.skill.facts import read_facts
from skillgap.skill.loading import load_problems
from skillgap.sources.bundle import main_document
from skillgap.sources.catalog import parse_recorded_source, with_mirror
from skillgap.sources.source import Source, read_source
from skillgap.text import defang

# Git shows no diff for a file that has a zero byte this early.
_BYTES_THAT_GIT_CHECKS = 8000


@dataclass(frozen=True)
class Install:
    record: Record
    rules: Rules
    today: date
    source: Source | None = None
    """None where the skill was chosen on an earlier night; its source is then read again at the judged commit."""

    @property
    def title(self) -> str:
        return f"chore: add the skill {self.record.name}"

    @property
    def trailers(self) -> str:
        winner, gap = self.record.top[0], self.record.gap
        source = f"Skillgap-Source: {defang(winner.skill.origin.name)} {winner.skill.origin.commit or 'folder'}\n"
        if self.record.kind == "request":
            return source
        query = defang(self.record.query).replace("[", "(").replace("]", ")")
        return f"Skillgap-Gap: {query} ({gap and gap.source})\n{source}Skillgap-Scores: {winner.scores_in_words}\n"

    def apply(self, worktree: Git) -> list[str]:
        """Through the same code as `add`."""
        skill, layout = self.record.top[0].skill, self.rules.layout.in_copy(worktree.folder)
        addition = self._prepared(layout)
        if addition.lacks:
            raise InputError("it cannot work without files that do not come with it", *map(str, addition.lacks))
        folder, written = layout.folder_of(skill.name), add_skills(layout, [addition])
        return [folder, *(path for path in written if not path.startswith(f"{folder}/"))]

    def _prepared(self, layout: Layout) -> Addition:
        source, skill = self.source or self._judged_source(), self.record.top[0].skill
        return prepare_skill(layout, self.rules.settings, source, skill, self.today)

    def _judged_source(self) -> Source:
        origin = self.record.top[0].skill.origin
        if origin.name not in self.rules.trust and self.record.kind != "request":
            raise InputError(f"{origin.name} is no longer trusted")
        catalog = with_mirror(parse_recorded_source(origin.name, self.rules.layout.root), self.rules.mirrors)
        return read_source(catalog, ref=origin.commit, ask_github=False, choose=lambda _: [])

    def review(self, git: Git, base: str, head: str) -> Review:
        return review_branch(git, base, head, self.rules, [self.record.branch])

    def describe(self, review: Review, files_url: str | None) -> str:
        """A review with no checks is that of a dry run, and has the source's files without our edits."""
        if not review.checks:
            with suppress(InputError):
                addition = self._prepared(self.rules.layout)
                review = Review((), addition.files, addition.findings, tuple(map(str, addition.left_out)))
        return pull_request_text(self.record, review, self.rules, files_url)


def pull_request_text(record: Record, review: Review, rules: Rules, files_url: str | None) -> str:
    """`files_url` leads to the operator's files at the commit that was read."""
    winner, evidence = record.top[0], record.gap and record.gap.evidence
    document = main_document(review.files)
    needs = winner.runtime.needs if winner.runtime else ()
    licence = stated_licence(review.files, document) or winner.skill.origin.licence
    layout = rules.layout
    place = layout.place_of_requires(layout.read)
    return render(
        "pull_request",
        layout=layout,
        granted=declared_secrets(main_file(review.files), place) if place else None,
        is_job=is_scheduled_job(review.files),
        to_configure=_still_to_configure(review.files, layout),
        how_to_provide=layout.how_to_provide,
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
        hosts=read_facts(review.files).hosts,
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


def _commit_url(skill: Skill) -> str | None:
    if not skill.origin.commit or not REPOSITORY_NAME.fullmatch(skill.origin.name):
        return None
    folder = quote(posixpath.dirname(skill.path), errors="replace")
    return f"{catalog_url(skill.origin.name)}/tree/{skill.origin.commit}/{folder}"
