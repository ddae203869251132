"""What the answers need to know of the operator's repository."""

from datetime import date
from functools import cached_property

from skillgap.formats.plaintext import read_text
from skillgap.formats.settings import Settings
from skillgap.gaps.activity import Activity
from skillgap.host.files import locate
from skillgap.judge.needs.runner import read_runner
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.model.gaps import Gap
from skillgap.skill.secrets import service_words


class Repository:
    def __init__(self, layout: Layout, settings: Settings, today: date) -> None:
        self.layout, self.today = layout, today
        self.activity = Activity(layout.root, today, settings)
        self.runner = read_runner(layout.root, settings, self.activity.missing_secrets)
        self.installed = read_installed(layout)
        self.trust = read_trust_list(layout)

    @cached_property
    def workflows(self) -> str:
        """The text of the files that say what a run is given."""
        root = self.layout.root
        return "\n".join(read_text(locate(root, path), path) or "" for path in self.layout.files_that_name_secrets)

    def is_news(self, secret: str, gap: Gap) -> bool:
        """Notes that ask for one key of a service have as good as asked for its others."""
        known = filter(None, [gap.secret, *(() if gap.is_asked else self.activity.secrets_noted)])
        return all(other != secret and service_words(other)[:1] != service_words(secret)[:1] for other in known)
