"""The GitHub API calls for one issue of our own."""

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


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    author: str
    open: bool
    body: str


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
        found = []
        for page in range(1, _MOST_PAGES + 1):
            query = urlencode({"creator": author, "state": "all", "per_page": _PER_PAGE, "page": page})
            reply = get_json(f"{self._path}?{query}")
            found += [issue for issue in _issues(reply) if issue.author == author]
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
        return [
            Issue(int(row["number"]), str(row["html_url"]), _author(row), row["state"] == "open", row.get("body") or "")
            for row in reply
            if not row.get("pull_request")
        ]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ServiceError("GitHub's reply does not describe an issue") from None


def _author(row: dict[str, Any]) -> str:
    return str((row.get("user") or {}).get("login") or "")
