"""The install of one skill, as a change that a run proposes or a person asks for."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from skillgap.changes.adding.add import add_skills, prepare_skills, refusal
from skillgap.changes.adding.addition import Addition
from skillgap.changes.adding.pull_text import pull_request_text
from skillgap.changes.adding.review import review_branch
from skillgap.changes.reviewing.rules import Rules
from skillgap.errors import InputError
from skillgap.formats.lock import lock_file
from skillgap.host.git import Git
from skillgap.layouts.layout import Layout, reader_of
from skillgap.model.changes import Record, Review
from skillgap.sources.catalog import parse_recorded_source, with_mirror
from skillgap.sources.source import Source, read_source
from skillgap.text import defang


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
        return (
            f"Skillgap-Gap: {query} ({gap and gap.source})\n{source}"
            f"Skillgap-Scores: gap fit {winner.fit.score}, compatibility {winner.compatibility}, "
            f"recency {winner.recency}, sum {winner.sum}\n"
        )

    def apply(self, worktree: Git) -> list[str]:
        """Through the same code as `add`."""
        skill, layout = self.record.top[0].skill, self.rules.layout.in_copy(worktree.folder)
        addition = self._prepared(layout)
        if addition.lacks:
            raise InputError("it cannot work without files that do not come with it", *map(str, addition.lacks))
        add_skills(layout, [addition])
        return [layout.folder_of(skill.name), lock_file(reader_of(layout.root)), *layout.registration_paths(skill.name)]

    def _prepared(self, layout: Layout) -> Addition:
        source, skill = self.source or self._judged_source(), self.record.top[0].skill
        additions, blocked = prepare_skills(layout, self.rules.settings, source, [skill], self.today)
        if blocked:
            raise refusal(blocked, others=0)
        return additions[0]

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
