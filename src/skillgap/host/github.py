"""The few GitHub API calls that skillgap makes. Reads are retried; a pull request is created at most once."""

import logging
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import msgspec

from skillgap.errors import ServiceError, SkillgapError, TransientError
from skillgap.host.deadline import retrying, seconds, within
from skillgap.host.environment import GitHubHost, github_server_url, on_enterprise, own_github, public_github
from skillgap.host.git import Git, repository_at
from skillgap.text import one_line

if TYPE_CHECKING:
    from github import GithubException
    from github.Requester import Requester

REQUEST_SECONDS = 15
LONGEST_BODY = 60_000
"""Of an issue or a pull request. GitHub takes 65,536 characters."""
ALLOW_PULL_REQUESTS = (
    'Turn on Settings > Actions > General > Workflow permissions > "Allow GitHub Actions to create and approve '
    'pull requests"'
)
WITHDRAWN = " (withdrawn)"
"""Ends the title of a pull request that we closed. With a person's token, nothing else tells us from them."""

_PER_PAGE = 100
_MOST_PAGES = 20
_SECONDARY_LIMIT_WAIT = 60.0
_ALREADY_EXISTS = 422
ANY_REFUSAL = range(500)

Reader = Callable[[Any], Any]
"""Takes what is wanted from a reply. Whatever it raises counts as a reply that makes no sense."""


class RefusedError(ServiceError):
    """GitHub answered, and said no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class RepositoryFacts:
    full_name: str
    default_branch: str
    archived: bool
    pushed: date | None
    licence: str | None
    has_issues: bool


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    branch: str
    open: bool
    merged: bool
    closed: date | None
    base: str = ""
    title: str = ""
    opened_as_draft: bool = False
    """By this very run."""
    lapsed: bool = False
    """No person closed it. Only asked where it matters."""

    @property
    def withdrawn(self) -> bool:
        return self.title.endswith(WITHDRAWN)


def catalog_url(name: str) -> str:
    """The address of the catalog `owner/repo`."""
    return f"{_host_of(name).server_url}/{name}"


def catalog_facts(name: str) -> RepositoryFacts:
    """An organisation that limits tokens or addresses refuses ours even for a repository that anyone may read."""
    host = _host_of(name)
    try:
        return repository_facts(name, host)
    except RefusedError as error:
        if error.status != 403 or not host.token:
            raise
        try:
            return repository_facts(name, replace(host, token=None))
        except RefusedError:
            raise error from None


def latest_release(name: str) -> str | None:
    """The tag of a catalog's latest release; None if it has made none."""
    release = get_json(f"/repos/{name}/releases/latest", host=_host_of(name), absent=[404]) or {}
    return tag if isinstance(tag := release.get("tag_name"), str) else None


def _host_of(name: str) -> GitHubHost:
    """On GitHub Enterprise, its own repository of that name comes first, as it does for an action."""
    own = own_github()
    return own if not on_enterprise() or _has_repository(own, name) else public_github()


@cache
def _has_repository(host: GitHubHost, name: str) -> bool:
    try:
        get_json(f"/repos/{name}", host=host)
    except RefusedError as error:
        # A server in private mode answers 401 to all who come without a token.
        return error.status != 404 and bool(host.token)
    return True


def repository_facts(name: str, host: GitHubHost | None = None) -> RepositoryFacts:
    """What GitHub says of a repository now. After a rename, `full_name` is the new name."""
    facts: RepositoryFacts = get_json(f"/repos/{name}", _facts, host)
    return facts


def _facts(reply: Any) -> RepositoryFacts:
    licence = (reply.get("license") or {}).get("spdx_id")
    return RepositoryFacts(
        full_name=reply["full_name"],
        default_branch=reply.get("default_branch") or "main",
        has_issues=reply.get("has_issues") is not False,
        archived=bool(reply.get("archived") or reply.get("disabled")),
        pushed=_day(reply.get("pushed_at")),
        licence=licence if isinstance(licence, str) and licence != "NOASSERTION" else None,
    )


def _day(moment: str | None) -> date | None:
    return date.fromisoformat(moment[:10]) if moment else None


def get_json(path: str, read: Reader = dict, host: GitHubHost | None = None, absent: Collection[int] = ()) -> Any:
    """None if GitHub refuses with a status that stands for `absent`."""
    try:
        return retrying(lambda: request("GET", path, read, host))
    except RefusedError as error:
        if error.status in absent:
            return None
        raise


def get_rows(path: str, read: Reader = dict, **filters: str) -> list[Any]:
    """Every page of a list. `read` gets each row."""
    rows = []
    for number in range(1, _MOST_PAGES + 1):
        query = urlencode({**filters, "per_page": _PER_PAGE, "page": number})
        page = get_json(f"{path}?{query}", lambda reply: list(map(read, msgspec.convert(reply, list))))
        rows += page
        if len(page) < _PER_PAGE:
            break
    return rows


def write(method: str, path: str, **fields: Any) -> None:
    """Only for what is safe to repeat."""
    retrying(lambda: request(method, path, payload=fields))


def request(method: str, path: str, read: Reader = bool, host: GitHubHost | None = None, payload: Any = None) -> Any:
    """One attempt. Whether it is safe to repeat is for the caller to say."""
    return _call(f"{method} {path}", lambda api: read(api.requestJsonAndCheck(method, path, input=payload)[1]), host)


@dataclass(frozen=True)
class PullRequests:
    """The pull requests of one repository, named as GitHub names it now: PyGithub mishandles redirected writes."""

    repository: str

    def open(self) -> list[Pull]:
        return self._list(state="open")

    def newest_for(self, branch: str) -> Pull | None:
        pulls = self._list(state="all", head=f"{self.repository.partition('/')[0]}:{branch}")
        return max((p for p in pulls if p.branch == branch), key=lambda p: (p.open, p.number), default=None)

    def create(self, branch: str, base: str, title: str, body: str, *, draft: bool = False) -> Pull:
        payload = {"head": branch, "base": base, "title": title, "body": body, "draft": draft}
        made: Pull = request("POST", f"{self._path}/pulls", _pull, payload=payload)
        return replace(made, opened_as_draft=draft)

    def edit(self, number: int, title: str, body: str) -> None:
        write("PATCH", f"{self._path}/pulls/{number}", title=title, body=body)

    def retarget(self, number: int, base: str) -> None:
        write("PATCH", f"{self._path}/pulls/{number}", base=base)

    def withdraw(self, number: int, title: str) -> None:
        write("PATCH", f"{self._path}/pulls/{number}", state="closed", title=title.removesuffix(WITHDRAWN) + WITHDRAWN)

    def has_lapsed(self, number: int) -> bool:
        """Whether it was closed with no person deciding against it. If GitHub will not say, a person did."""
        try:
            events = get_rows(f"{self._path}/issues/{number}/events")
        except RefusedError:
            return False
        while "reopened" in (kinds := [event.get("event") for event in events]):
            events = events[kinds.index("reopened") + 1 :]
        closer = next((event.get("actor") or {} for event in events if event.get("event") == "closed"), {})
        # A stale bot that has a person's token gives itself away by its label.
        own = (event for event in events if event.get("event") == "labeled" and event.get("actor") == closer)
        labels = (str(event.get("label")).lower() for event in own)
        return closer.get("type") == "Bot" or "base_ref_deleted" in kinds or any("stale" in each for each in labels)

    def set_draft(self, number: int, draft: bool) -> None:
        """Only GraphQL can do this."""
        mutation = "convertPullRequestToDraft" if draft else "markPullRequestReadyForReview"

        def switch(api: "Requester") -> None:
            _, pull = api.requestJsonAndCheck("GET", f"{self._path}/pulls/{number}")
            if pull["draft"] != draft:
                api.graphql_named_mutation(mutation, {"pullRequestId": pull["node_id"]}, "clientMutationId")

        retrying(lambda: _call(f"{mutation} {number}", switch))

    def ensure_label(self, label: str, description: str) -> None:
        """Needs `issues: write`, even where the label exists."""
        try:
            write("POST", f"{self._path}/labels", name=label, color="d93f0b", description=description)
        except RefusedError as error:
            if error.status != _ALREADY_EXISTS:
                raise

    def has_label(self, label: str) -> bool:
        return bool(get_json(f"{self._path}/labels/{label}", absent=ANY_REFUSAL))

    def add_label(self, number: int, label: str) -> None:
        write("POST", f"{self._path}/issues/{number}/labels", labels=[label])

    def _list(self, **filters: str) -> list[Pull]:
        return list(filter(None, get_rows(f"{self._path}/pulls", self._if_ours, **filters)))

    def _if_ours(self, row: Any) -> Pull | None:
        """Anyone can name a fork's branch like ours."""
        owner, colon, _ = (row["head"].get("label") or "").partition(":")
        return _pull(row) if not colon or owner.lower() == self.repository.partition("/")[0].lower() else None

    @property
    def _path(self) -> str:
        return f"/repos/{self.repository}"


def _pull(row: Any) -> Pull:
    is_open, branch, base = row["state"] == "open", row["head"]["ref"], row["base"]["ref"]
    merged = not is_open and bool(row.get("merged_at"))
    closed = None if is_open else _day(row.get("closed_at"))
    return Pull(int(row["number"]), row["html_url"], branch, is_open, merged, closed, base, row["title"])


def _call(what: str, work: Callable[["Requester"], Any], host: GitHubHost | None = None) -> Any:
    # Imported here: it takes a quarter of a second, and mirrors and folders never need it.
    from github import Auth, Github, GithubException

    logging.getLogger("github").setLevel(logging.CRITICAL)
    logging.getLogger(__name__).debug("asking GitHub: %s", what)
    host = host or own_github()

    def attempt() -> Any:
        try:
            # One client a call, since they are not safe across threads.
            with Github(
                auth=Auth.Token(host.token) if host.token else None,
                base_url=host.api_url,
                retry=None,
                timeout=REQUEST_SECONDS * 4,
                seconds_between_requests=0,
                seconds_between_writes=0,
            ) as client:
                return work(client.requester)
        except GithubException as error:
            raise _explained(error) from None
        except OSError as error:
            raise TransientError(f"GitHub's API could not be reached ({type(error).__name__})") from None
        # PyGithub meets a reply of the wrong shape with whatever error its code happens to hit.
        except Exception as error:
            raise TransientError(f"GitHub's API sent a reply that makes no sense ({type(error).__name__})") from None

    return within(REQUEST_SECONDS, "GitHub's API", attempt)


def _explained(error: "GithubException") -> ServiceError:
    headers = {name.lower(): value for name, value in (error.headers or {}).items()}
    data = error.data if isinstance(error.data, dict) else {}
    details = [item.get("message") for item in data.get("errors") or () if isinstance(item, dict)]
    said = one_line("; ".join(str(part) for part in (data.get("message"), *details) if part), 200)
    message = f"GitHub answered {error.status}" + (f": {said}" if said else "")
    exhausted = headers.get("x-ratelimit-remaining") == "0"
    limited = exhausted or "retry-after" in headers or "rate limit" in said.lower()
    if error.status == 429 or (error.status == 403 and limited):
        wait = seconds(headers.get("retry-after"))
        if wait is None and exhausted and (reset := seconds(headers.get("x-ratelimit-reset"))):
            wait = max(1.0, reset - time.time())
        return TransientError(f"{message} (a rate limit)", _SECONDARY_LIMIT_WAIT if wait is None else wait)
    return TransientError(message) if error.status >= 500 else RefusedError(message, error.status)


@cache
def is_public(name: str) -> bool:
    """False where that cannot be told. On GitHub Enterprise, "public" means only within the company."""
    try:
        return not on_enterprise() and get_json(f"/repos/{name}").get("private") is False
    except SkillgapError:
        return False


def is_public_checkout(checkout: Path) -> bool:
    """Every remote must be: a private copy often keeps the public project as `origin`, or its name on another host."""
    git, host = Git(checkout), github_server_url().partition("://")[2]
    on_runner = os.environ.get("GITHUB_REPOSITORY")
    names = [git.github_name(each) if on_runner else repository_at(host, git.url_of(each)) for each in git.remotes()]
    return bool(names) and all(name and is_public(name) for name in names)
