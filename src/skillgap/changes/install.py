"""The install of one skill, as a change that a run proposes."""

from dataclasses import dataclass
from datetime import date

from skillgap.changes.add import add_skills
from skillgap.changes.aftercare import is_generated, run_after_install
from skillgap.changes.install_text import chores_for_a_person, pull_request_text
from skillgap.changes.review import Rules, review_branch
from skillgap.errors import DeadlineError, InputError, ServiceError
from skillgap.formats.lock import LOCK_FILE
from skillgap.formats.schedule import SCHEDULE_FILE
from skillgap.host.git import Git
from skillgap.judge.needs import hosts_named
from skillgap.layouts import layout_of
from skillgap.model import Record, Review
from skillgap.sources.catalog import parse_catalog, with_mirror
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
        return f"Add the skill {self.record.name}"

    @property
    def trailers(self) -> str:
        winner, gap = self.record.top[0], self.record.gap
        query = defang(self.record.query).replace("[", "(").replace("]", ")")
        return (
            f"Skillgap-Gap: {query} ({gap and gap.source})\n"
            f"Skillgap-Source: {defang(winner.skill.origin.name)} {winner.skill.origin.commit or 'folder'}\n"
            f"Skillgap-Scores: gap fit {winner.fit.score}, compatibility {winner.compatibility}, "
            f"recency {winner.recency}, sum {winner.sum}\n"
        )

    def apply(self, worktree: Git) -> list[str]:
        """Through the same code as `add`."""
        settings, skill = self.rules.settings, self.record.top[0].skill
        layout = layout_of(worktree.folder, settings)
        add_skills(layout, self.source or self._judged_source(), [skill], self.today, settings.category)
        try:
            run_after_install(worktree.folder, settings)
        except DeadlineError:
            raise
        except ServiceError as error:
            raise InputError(str(error), *error.details) from error
        changed = worktree.run("ls-files", "-z", "--modified", "--others", "--exclude-standard").split("\0")
        generated = [path for path in changed if path and is_generated(path, settings)]
        return [f"{layout.skills_folder}/{skill.name}", LOCK_FILE, SCHEDULE_FILE, *generated]

    def _judged_source(self) -> Source:
        origin = self.record.top[0].skill.origin
        if origin.name not in self.rules.trust:
            raise InputError(f"{origin.name} is no longer trusted")
        catalog = with_mirror(parse_catalog(origin.name, self.rules.layout.root), self.rules.mirrors)
        return read_source(catalog, ref=origin.commit, ask_github=False, choose=lambda _: [])

    def review(self, git: Git, base: str, head: str) -> Review:
        return review_branch(git, base, head, self.rules)

    def describe(self, review: Review, files_url: str | None) -> str:
        chores = chores_for_a_person(self.rules.layout.root, self.rules.settings)
        return pull_request_text(self.record, review, hosts_named(review.files), chores, files_url)
