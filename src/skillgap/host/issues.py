"""The GitHub API calls for issues: our own dashboard, and those that ask for a skill."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from skillgap.errors import ServiceError
from skillgap.host.github import RefusedError, get_json, request_json
from skillgap.host.retry import retrying

WORKFLOW_AUTHOR = "github-actions[bot]"

_PER_PAGE = 100
_MOST_PAGES = 20
_MOVED_OR_DELETED = (404, 410)
_SWITCHED_OFF = 410
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    author: str
    open: bool
    body: str
    title: str = ""
    labels: tuple[str, ...] = ()
    """In lower case."""
    by_maintainer: bool = False
    """Its author is an owner, a member or a collaborator."""


@dataclass(frozen=True)
class Issues:
    """Those of one repository, named as GitHub names it now. Pull requests are left out."""

    repository: str

    def get(self, number: int) -> Issue | None:
        try:
            reply = get_json(f"{self._path}/{number}")
        except RefusedError as error:
            if error.status in _MOVED_OR_DELETED:
                return None
            raise
        # An issue that was transferred answers from its new place.
        return next((i for i in _issues([reply]) if i.number == number and f"/{self.repository}/" in i.url), None)

    def opened_by(self, author: str) -> list[Issue]:
        return [issue for issue in self._list(creator=author, state="all") if issue.author == author]

    def labelled(self, label: str) -> list[Issue]:
        """The open ones. No other issue is asked for, and no comment."""
        try:
            return [issue for issue in self._list(labels=label, state="open") if issue.open and label in issue.labels]
        except RefusedError as error:
            if error.status == _SWITCHED_OFF:
                return []
            raise

    def _list(self, **filters: str) -> list[Issue]:
        found = []
        for page in range(1, _MOST_PAGES + 1):
            reply = get_json(f"{self._path}?{urlencode({**filters, 'per_page': _PER_PAGE, 'page': page})}")
            found += _issues(reply)
            if len(reply) < _PER_PAGE:
                break
        return found

    def create(self, title: str, body: str) -> Issue:
        """One attempt, since a failed reply does not mean a failed call."""
        return _issues([request_json("POST", self._path, {"title": title, "body": body})])[0]

    def edit(self, number: int, body: str) -> None:
        retrying(lambda: request_json("PATCH", f"{self._path}/{number}", {"body": body}))

    @property
    def _path(self) -> str:
        return f"/repos/{self.repository}/issues"


def own_login() -> str:
    """Whose name the token writes under. A job's token may not ask."""
    try:
        reply = get_json("/user")
    except RefusedError:
        return WORKFLOW_AUTHOR
    return str(reply.get("login") or WORKFLOW_AUTHOR) if isinstance(reply, dict) else WORKFLOW_AUTHOR


def _issues(reply: Any) -> list[Issue]:
    try:
        return [_issue(row) for row in reply if not row.get("pull_request")]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ServiceError("GitHub's reply does not describe an issue") from None


def _issue(row: dict[str, Any]) -> Issue:
    labels = (label["name"] if isinstance(label, dict) else label for label in row.get("labels") or ())
    return Issue(
        number=int(row["number"]),
        url=str(row["html_url"]),
        author=str((row.get("user") or {}).get("login") or ""),
        open=row["state"] == "open",
        body=str(row.get("body") or ""),
        title=str(row.get("title") or ""),
        labels=tuple(label.lower() for label in labels),
        by_maintainer=row.get("author_association") in _MAINTAINERS,
    )
