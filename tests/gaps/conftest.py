from datetime import date

import pytest

from skillgap.formats.settings import Settings
from skillgap.gaps.activity import missing_secrets
from skillgap.gaps.report import find_gaps
from support.cli import write_files

TODAY = date(2026, 3, 20)


class Agent:
    """An agent's repository on disk, on 2026-03-20."""

    def __init__(self, root):
        self.root = write_files(root, {})

    def write(self, files):
        write_files(self.root, files)
        return self

    def install(self, *slugs, description="Does its job", tags="[]"):
        skill = f"---\ndescription: {description}\ntags: {tags}\n---\n"
        return self.write({f"skills/{slug}/SKILL.md": skill for slug in slugs})

    def prioritise(self, *items):
        listed = "".join(f"- {item}\n" for item in items)
        return self.write({"memory/MEMORY.md": f"# Memory\n\n## Next Priorities\n{listed}"})

    def log(self, day_of_march, *entries, heading="### digest"):
        listed = "".join(f"- {entry}\n" for entry in entries)
        return self.write({f"memory/logs/2026-03-{day_of_march:02}.md": f"{heading}\n{listed}"})

    def runs(self, skill, *entries, days=(17, 18, 19)):
        """Appends one block of the skill to each day's log."""
        self.install(*([] if (self.root / "skills" / skill).exists() else [skill]))
        for day in days:
            log = self.root / f"memory/logs/2026-03-{day:02}.md"
            earlier = log.read_text() if log.exists() else ""
            self.write({log.relative_to(self.root): f"{earlier}### {skill}\n" + "".join(f"- {e}\n" for e in entries)})
        return self

    def file_issues(self, *opened, resolved=()):
        """`opened` holds (title, category) and `resolved` (title, day); they are numbered from 1 in that order."""
        rows = ["## Open", "| ID | Title | Severity | Category | Detected | Affected Skills |", "|-|-|-|-|-|-|"]
        for number, (title, category) in enumerate(opened, 1):
            rows.append(f"| ISS-{number:03} | {title} | high | {category} | 2026-03-15 | digest |")
        rows += ["## Resolved", "| ID | Title | Severity | Fix PR | Resolved |", "|-|-|-|-|-|"]
        for number, (title, day) in enumerate(resolved, len(opened) + 1):
            rows.append(f"| ISS-{number:03} | {title} | high | none | {day} |")
        return self.write({"memory/issues/INDEX.md": "\n".join(rows) + "\n"})

    def report(self, **settings):
        return find_gaps(self.root, TODAY, Settings(**settings))

    def queries(self, **settings):
        report = self.report(**settings)
        assert not report.unreadable
        return [gap.query for gap in report.gaps]

    def strong(self, **settings):
        """The queries of the gaps that may lead to an install."""
        return [gap.query for gap in self.report(**settings).gaps if gap.may_install]

    def weak(self, **settings):
        return [gap.query for gap in self.report(**settings).gaps if not gap.may_install]

    def why_not(self):
        """The reasons for silence, joined."""
        assert self.queries() == []
        return " | ".join(signal.reason for signal in self.report().passed_over)

    def missing_secrets(self):
        return missing_secrets(self.root, TODAY)


@pytest.fixture
def agent(tmp_path):
    return Agent(tmp_path / "agent")
