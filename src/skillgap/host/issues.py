"""The GitHub API calls for issues and comments: our dashboard, the issues that ask for a skill, and our replies."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from skillgap.host.deadline import retrying
from skillgap.host.github import ANY_REFUSAL, RefusedError, get_json, get_rows, request, write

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
    title: str
    labels: tuple[str, ...]
    """In lower case."""
    by_maintainer: bool
    """Its author is an owner, a member or a collaborator, or may write."""


@dataclass(frozen=True)
class Issues:
    """Those of one repository, named as GitHub names it now. Pull requests are left out."""

    repository: str

    def get(self, number: int) -> Issue | None:
        issue: Issue | None = get_json(f"{self._path}/{number}", _issue, absent=_MOVED_OR_DELETED)
        # An issue that was transferred answers from its new place.
        return issue if issue and issue.number == number and f"/{self.repository}/" in issue.url else None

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
        writers = set(filter(self._may_write, others[:_MOST_AUTHORS_ASKED_ABOUT]))
        return [replace(issue, by_maintainer=True) if issue.author in writers else issue for issue in found]

    def _may_write(self, login: str) -> bool:
        path = f"/repos/{self.repository}/collaborators/{quote(login, safe='')}/permission"
        return (get_json(path, absent=ANY_REFUSAL) or {}).get("permission") in ("admin", "write")

    def _list(self, **filters: str) -> list[Issue]:
        return list(filter(None, get_rows(self._path, _issue, **filters)))

    def create(self, title: str, body: str) -> Issue:
        """One attempt, since a failed reply does not mean a failed call."""
        made: Issue = request("POST", self._path, _issue, payload={"title": title, "body": body})
        return made

    def edit(self, number: int, body: str, **more: str) -> None:
        write("PATCH", f"{self._path}/{number}", body=body, **more)

    @property
    def _path(self) -> str:
        return f"/repos/{self.repository}/issues"


def own_login() -> str:
    """Whose name the token writes under. A job's token may not ask."""
    return str((get_json("/user", absent=ANY_REFUSAL) or {}).get("login") or WORKFLOW_AUTHOR)


def _issue(row: Any) -> Issue | None:
    if row.get("pull_request"):
        return None
    labels = (label["name"] if isinstance(label, dict) else label for label in row.get("labels") or ())
    return Issue(
        number=int(row["number"]),
        url=str(row["html_url"]),
        author=_author(row),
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

    def post_or_edit() -> None:
        for comment, author, said in get_rows(f"{issues}/{number}/comments", _comment):
            if said.startswith(marker) and _is_us(author):
                if said.replace("\r\n", "\n").strip() != body:
                    request("PATCH", f"{issues}/comments/{comment}", payload={"body": body})
                return
        if not only_edit:
            request("POST", f"{issues}/{number}/comments", payload={"body": body})

    retrying(post_or_edit)


def _comment(row: Any) -> tuple[int, str, str]:
    return int(row["id"]), _author(row), str(row["body"] or "")


def _author(row: Any) -> str:
    return str((row.get("user") or {}).get("login") or "")


def _is_us(author: str) -> bool:
    """Anyone can copy the marker. An app's token cannot ask for its own name, so there any app counts."""
    login = own_login()
    return author.endswith("[bot]") if login == WORKFLOW_AUTHOR else author == login
