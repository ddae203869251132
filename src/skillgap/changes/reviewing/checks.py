"""What the review of an install and that of an update have in common."""

from collections.abc import Callable, Collection, Sequence

from skillgap.changes.aftercare import is_generated
from skillgap.changes.checking.diff import Diff
from skillgap.changes.reviewing.rules import Rules
from skillgap.errors import InputError
from skillgap.host.git import Git
from skillgap.model.changes import Check
from skillgap.model.skills import Finding

_ITEMS_SHOWN = 10


class Comparison(Diff):
    """A branch beside its base. Each check returns what it saw, or raises an InputError with what is wrong."""

    def __init__(self, git: Git, base: str, head: str, rules: Rules) -> None:
        super().__init__(git, base, head)
        self.rules = rules

    def only_generated_beside(self, expected: Collection[str]) -> str:
        others = [path for path in self.paths if path not in expected]
        if strays := [path for path in others if not is_generated(path, self.rules.settings)]:
            raise InputError(f"the settings do not allow a change to {some(strays)}")
        return f"only {some(others)}, which the settings allow" if others else "nothing else changed"


def attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except InputError as error:
        return Check(name, False, str(error))


def no_high_finding(findings: Sequence[Finding]) -> str:
    if high := [f"{f.rule} in {f.file}:{f.line}" for f in findings if f.severity == "HIGH"]:
        raise InputError(f"HIGH findings: {some(high)}")
    return "no HIGH finding"


def some(items: Sequence[str]) -> str:
    return ", ".join(items[:_ITEMS_SHOWN]) + (" and more" if len(items) > _ITEMS_SHOWN else "")
