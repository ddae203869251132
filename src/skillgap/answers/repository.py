"""What the answers need to know of the operator's repository."""

from dataclasses import dataclass
from datetime import date

from skillgap.formats.settings import Settings
from skillgap.gaps.activity import Activity
from skillgap.judge.gates import Operator
from skillgap.judge.needs import read_runner
from skillgap.layouts.installed import read_installed
from skillgap.layouts.layout import Layout, read_trust_list
from skillgap.model import Gap
from skillgap.skill.secrets import service_words


@dataclass(frozen=True)
class Repository:
    layout: Layout
    operator: Operator
    activity: Activity

    def is_news(self, secret: str, gap: Gap) -> bool:
        """Notes that ask for one key of a service have as good as asked for its others."""
        known = filter(None, [gap.secret, *(() if gap.is_asked else self.activity.secrets_noted)])
        return all(other != secret and service_words(other)[:1] != service_words(secret)[:1] for other in known)


def read_repository(layout: Layout, settings: Settings, today: date) -> Repository:
    activity = Activity(layout.root, today, settings)
    runner = read_runner(layout.root, settings, activity.missing_secrets)
    return Repository(layout, Operator(read_installed(layout), read_trust_list(layout), runner), activity)
