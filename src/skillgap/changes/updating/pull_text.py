"""The text of an update's pull request."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from skillgap.changes.reviewing.rules import Rules
from skillgap.changes.updating.advance import Advance
from skillgap.changes.updating.gains import gains_of
from skillgap.changes.updating.merge import diff_of
from skillgap.host.github import LONGEST_BODY, catalog_url
from skillgap.model.changes import Offer, Review
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.report.wording import render
from skillgap.sources.bundle import main_document
from skillgap.sources.history import History

# It would be read as a pull request of the operator's own repository.
_PULL_NUMBER = re.compile(r" \(#\d+\)$")
_ROWS_A_LIST = (20, 5, 1)


def update_text(sections: Sequence[dict[str, Any]], review: Review, rules: Rules) -> str:
    switched_on = rules.layout.switched_on()
    values = {
        "sections": sections,
        "switched_on": [each["name"] for each in sections if switched_on.get(each["name"])],
        "minimum_age_days": rules.settings.minimum_age_days,
        "review": review,
        "chores": rules.layout.chores(rules.settings),
    }
    texts = [render("update", rows=rows, **values) for rows in _ROWS_A_LIST]
    return next((text for text in texts if len(text) <= LONGEST_BODY), texts[-1][:LONGEST_BODY])


def section_of(advance: Advance, history: History, offer: Offer) -> dict[str, Any]:
    """What the text says of one skill."""
    locked, old, new, copy = advance.locked, advance.old, advance.new, advance.copies[0]
    since = old.tree.commit if old else locked.commit
    is_continuous = bool(since and history.holds(since))
    folders = [new.folder, *([old.folder] if old else [])]
    commits = history.commits(folders, after=since, until=new.tree.commit) if is_continuous else []
    lines = diff_of(copy.folder or locked.usual_folder, copy.before, copy.after).split("\n")
    descriptions = [main_document(files).text("description") for files in (copy.before, copy.after)]
    return {
        "name": locked.name,
        "gains": gains_of(advance),
        "load_problems": advance.load_problems,
        "is_ignored": not locked.folders,
        "offer": offer,
        "source": new.source,
        "source_url": catalog_url(new.source) if REPOSITORY_NAME.fullmatch(new.source) else None,
        "old_commit": since if is_continuous else None,
        "new_commit": new.tree.commit,
        "commits": [replace(each, subject=_PULL_NUMBER.sub("", each.subject)) for each in commits],
        "moved_to": new.folder if old and old.folder != new.folder else None,
        "writes": copy.writes,
        "added": sum(line.startswith("+") and not line.startswith(("+++ b/", "+++ /dev/")) for line in lines),
        "removed": sum(line.startswith("-") and not line.startswith(("--- a/", "--- /dev/")) for line in lines),
        "not_text": [path for path, file in copy.writes.items() if file and b"\0" in file.data],
        "description": descriptions[1] if descriptions[0] != descriptions[1] else None,
        "edited": sorted({path for each in advance.copies for path in each.edited}),
        "lacks": [str(each) for each in new.bundle.lacks if not old or each not in old.bundle.lacks],
    }
