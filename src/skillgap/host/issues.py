"""The GitHub API calls for issues and comments: our dashboard, the issues that ask for a skill, and our replies."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from skillgap.errors import ServiceError
from skillgap.host.github import RefusedError, get_json, get_rows, request_json
from skillgap.host.retry import retrying

WORKFLOW_AUTHOR = "github-actions[bot]"

# Anyone can open issues, and each author costs a request.
_MOST_AUTHORS_ASKED_ABOUT = 30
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
    """Its author is an owner, a member or a collaborator, or may write."""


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

    def opened_by(self, author: str, state: str = "all") -> list[Issue]:
        return [issue for issue in self._list(creator=author, state=state) if issue.author == author]

    def labelled(self, label: str) -> list[Issue]:
        """The open ones. No other issue is asked for, and no comment."""
        try:
            found = [each for each in self._list(labels=label, state="open") if each.open and label in each.labels]
        except RefusedError as error:
            if error.status == _SWITCHED_OFF:
                return []
            raise
        # To a workflow, an organisation's private member looks like any stranger.
        others = list(dict.fromkeys(issue.author for issue in found if issue.author and not issue.by_maintainer))
        writers = set(filter(self.may_write, others[:_MOST_AUTHORS_ASKED_ABOUT]))
        return [replace(issue, by_maintainer=True) if issue.author in writers else issue for issue in found]

    def may_write(self, login: str) -> bool:
        try:
            reply = get_json(f"/repos/{self.repository}/collaborators/{quote(login, safe='')}/permission")
        except RefusedError:
            return False
        return isinstance(reply, dict) and reply.get("permission") in ("admin", "write")

    def _list(self, **filters: str) -> list[Issue]:
        return _issues(get_rows(self._path, **filters))

    def create(self, title: str, body: str) -> Issue:
        """One attempt, since a failed reply does not mean a failed call."""
        return _issues([request_json("POST", self._path, {"title": title, "body": body})])[0]

    def edit(self, number: int, body: str, **more: str) -> None:
        retrying(lambda: request_json("PATCH", f"{self._path}/{number}", {"body": body, **more}))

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


def keep_comment(repository: str, number: int, topic: str, text: str, *, only_edit: bool = False) -> None:
    """Posts it, or edits the one that we posted on that topic. A failed reply to a post is followed by a look."""
    issues, marker = f"/repos/{repository}/issues", f"<!-- skillgap {topic} -->"
    body = f"{marker}\n{text}".strip()

    def write() -> None:
        marked = (row for row in get_rows(f"{issues}/{number}/comments") if (row["body"] or "").startswith(marker))
        ours = next((row for row in marked if _is_us((row["user"] or {}).get("login", ""))), None)
        if ours and ours["body"].replace("\r\n", "\n").strip() != body:
            request_json("PATCH", f"{issues}/comments/{int(ours['id'])}", {"body": body})
        elif not ours and not only_edit:
            request_json("POST", f"{issues}/{number}/comments", {"body": body})

    try:
        retrying(write)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ServiceError("GitHub's reply does not describe comments") from None


def _is_us(author: str) -> bool:
    """Anyone can copy the marker. An app's token cannot ask for its own name, so there any app counts."""
    login = own_login()
    return author.endswith("[bot]") if login == WORKFLOW_AUTHOR else author == login
