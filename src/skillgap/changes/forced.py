"""The security log: each time that a person took a skill in spite of HIGH findings."""

import re
from collections.abc import Iterable, Sequence

from skillgap.formats.lock import LockEntry
from skillgap.formats.plaintext import appended, decode
from skillgap.layouts.layout import Layout
from skillgap.model.skills import Finding, blocking, rules_of
from skillgap.text import defang


def logged_as_forced(
    layout: Layout, action: str, when: str, skills: Iterable[tuple[LockEntry, Sequence[Finding]]]
) -> dict[str, bytes]:
    """The log's new content, by its path. Empty if no skill comes with such findings."""
    lines = "".join(
        f"{when} FORCED {action} of {entry.skill_name} from "
        f"{defang(f'{entry.source_repo} at ' + (entry.commit_sha or 'no commit'))}: {rules_of(high)}\n"
        for entry, findings in skills
        if (high := blocking(findings))
    )
    return {layout.security_log: appended(layout.read(layout.security_log), lines)} if lines else {}


def accepted_rules(layout: Layout, name: str) -> set[str]:
    """The rules whose findings in this skill a person has already seen."""
    log = decode(layout.read(layout.security_log) or b"")
    lists = re.findall(rf"^\S+ FORCED \w+ of {re.escape(name)} from .*: (.+)$", log, re.MULTILINE)
    return {rule for rules in lists for rule in rules.split(", ")}
