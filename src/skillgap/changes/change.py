"""What every kind of change can do, so that one piece of code can take any of them to a pull request."""

from typing import Protocol

from skillgap.host.git import Git
from skillgap.model.changes import Record, Review


class Change(Protocol):
    @property
    def record(self) -> Record:
        """Its kind, name and branch, and all that a later run needs to make it again."""

    @property
    def title(self) -> str: ...

    @property
    def trailers(self) -> str:
        """Lines for people, at the end of the commit message."""

    def apply(self, worktree: Git) -> list[str]:
        """Make the change in a clean worktree, and return the paths to commit."""

    def review(self, git: Git, base: str, head: str) -> Review: ...

    def describe(self, review: Review, files_url: str | None) -> str:
        """The pull request's text. `files_url` leads to the operator's files at the commit that was read."""
