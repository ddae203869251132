"""The one git wrapper. It runs no hook, asks for no password and keeps the token out of files and arguments."""

import base64
import os
import re
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from skillgap.errors import ServiceError, TransientError
from skillgap.host import process
from skillgap.host.deadline import retrying
from skillgap.host.environment import github_server_url, github_token
from skillgap.model.skills import REPOSITORY_NAME

Config = tuple[tuple[str, str], ...]

COMMITTER_EMAIL = "skillgap@users.noreply.invalid"
FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=")
"""Brings commits, and moves none of the operator's refs."""

# A hook that calls skillgap hands these down, and they would point git at another repository.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE"),
)
_VARIABLES = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_AUTHOR_NAME": "skillgap",
    "GIT_AUTHOR_EMAIL": COMMITTER_EMAIL,
    "GIT_COMMITTER_NAME": "skillgap",
    "GIT_COMMITTER_EMAIL": COMMITTER_EMAIL,
    "LC_ALL": "C",
}
_CONFIG = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("core.autocrlf", "false"),
    ("core.safecrlf", "false"),
    ("core.sparseCheckout", "false"),
    ("core.eol", "lf"),
    ("core.ignoreStat", "false"),
    ("color.ui", "false"),
    ("i18n.commitEncoding", "UTF-8"),
    ("i18n.logOutputEncoding", "UTF-8"),
    ("commit.gpgSign", "false"),
    ("push.gpgSign", "false"),
    ("push.pushOption", ""),
    ("push.recurseSubmodules", "no"),
    ("log.showSignature", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("protocol.ext.allow", "never"),
    ("push.followTags", "false"),
    ("submodule.recurse", "false"),
    ("fetch.recurseSubmodules", "false"),
)
_STALE_LOCK_SECONDS = 3600
_TOKEN_VARIABLE = "SKILLGAP_GIT_TOKEN"
_REDIRECTED = re.compile(rb"(?:returned error:|HTTP) 30[12378]\b")
_FORBIDDEN = re.compile(rb"(?:returned error:|HTTP) 403\b")


@dataclass(frozen=True)
class Git:
    folder: Path
    is_git_dir: bool = False
    """`folder` is the git directory itself, so git must not look for one above it."""
    config: Config = ()
    largest_object: int | None = None
    """Git fails rather than hold more bytes than this in one piece."""
    anonymous: bool = False
    """No credential is sent: neither the token, nor one that git has stored."""

    def attempt(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, limit: int | None = None
    ) -> process.Outcome:
        """Every request to GitHub carries the token. After a redirect or a 403, it is sent only on request."""
        command = ["git", "--git-dir" if self.is_git_dir else "-C", str(self.folder), *args]
        variables = {"GIT_ALLOC_LIMIT": str(self.largest_object)} if self.largest_object else {}

        def run(token_config: Config) -> process.Outcome:
            whole = {**_environment((*self.config, *token_config)), **variables, **(env or {})}
            return process.run(command, env=whole, stdin=stdin, name=f"git {args[0]}", limit=limit)

        if self.anonymous:
            # ~/.netrc holds passwords, and `insteadOf` may put a token into every address, or turn it to SSH.
            variables |= {"GIT_ASKPASS": "", "GIT_CONFIG_NOSYSTEM": "1"}
            variables |= dict.fromkeys(("GIT_CONFIG_GLOBAL", "HOME", "NETRC"), os.devnull)
            return run((*_way_out(), ("credential.helper", ""), (f"http.{github_server_url()}/.extraheader", "")))
        token = github_token()
        outcome = run(_token_always(token) if token else ())
        if token and outcome.code and _may_pass_without_token(args[0], outcome.stderr):
            variables[_TOKEN_VARIABLE] = token
            return run(_token_on_request())
        return outcome

    def output(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, limit: int | None = None
    ) -> bytes:
        outcome = self.attempt(*args, stdin=stdin, env=env, limit=limit)
        if outcome.code:
            raise ServiceError(f"git {args[0]} failed: {outcome.complaint}")
        return outcome.stdout

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(self.output(*args, stdin=stdin, env=env)).strip()

    def ask(self, *args: str) -> str | None:
        """The answer of a command whose failure only means "there is none"."""
        outcome = self.attempt(*args)
        return None if outcome.code else outcome.text

    def commit_of(self, ref: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def remotes(self) -> list[str]:
        return (self.ask("remote") or "").split()

    def url_of(self, remote: str) -> str:
        return self.ask("config", f"remote.{remote}.url") or ""

    def main_remote(self) -> str | None:
        remotes = self.remotes()
        return "origin" if "origin" in remotes else next(iter(remotes), None)

    def github_name(self, remote: str) -> str | None:
        """`owner/repo`, as the runner or else the remote's address gives it."""
        url = self.url_of(remote)
        in_url = "/".join(re.split("[:/]", url.rstrip("/").removesuffix(".git"))[-2:]) if ":" in url else ""
        name = os.environ.get("GITHUB_REPOSITORY", "").strip() or in_url
        return name if REPOSITORY_NAME.fullmatch(name) else None

    def ensure_full_history(self) -> None:
        """A runner's checkout is one commit deep."""
        if self.ask("rev-parse", "--is-shallow-repository") != "true" or not (remote := self.main_remote()):
            return

        def once() -> None:
            outcome = self.attempt(*FETCH, "--unshallow", remote, "HEAD")
            if outcome.code:
                raise TransientError(f"could not fetch the history from {remote}: {outcome.complaint}")

        # A fetch that is killed outright leaves this behind, and git then refuses to deepen the clone for good.
        lock = self.folder / self.run("rev-parse", "--git-common-dir") / "shallow.lock"
        with suppress(OSError):
            if time.time() - lock.stat().st_mtime > _STALE_LOCK_SECONDS:
                lock.unlink()
        retrying(once)

    def commit_everything(self, subject: str, when: datetime) -> None:
        """Make the folder a repository if it is none, and commit all that is in it."""
        self.run("init", "--quiet", "--initial-branch=main", "--template=")
        self.run("add", "--all", "--force")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), when.isoformat(timespec="seconds"))
        self.run("commit", "--quiet", "--message", subject, env=dates)

    def commit_files(self, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
        """Built from objects, so that no ignore rule, filter or line-ending setting has a say."""
        with tempfile.TemporaryDirectory(prefix="skillgap-") as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self.run("read-tree", parent or "--empty", env=index)
            for name, data in files.items():
                blob = self.run("hash-object", "-w", "--stdin", stdin=data)
                self.run("update-index", "--add", "--cacheinfo", f"100644,{blob},{name}", env=index)
            tree = self.run("write-tree", env=index)
        return self.run("commit-tree", tree, *(["-p", parent] if parent else []), stdin=message.encode())

    def file_at(self, commit: str, path: str) -> bytes | None:
        """A file's bytes at a commit, or None if the commit has no such path."""
        if not self.output("ls-tree", "--full-tree", commit, "--", path):
            return None
        return self.output("cat-file", "blob", f"{commit}:{path}")


def repository_at(host: str, url: str) -> str | None:
    """`owner/repo`, only if the address is one at that host."""
    address = rf"(?:[\w+]+://)?(?:[^/@]+@)?{re.escape(host)}(?::\d+)?[:/]({REPOSITORY_NAME.pattern})"
    match = re.fullmatch(address, url.rstrip("/").removesuffix(".git"), re.IGNORECASE)
    return match[1] if match else None


@cache
def _way_out() -> Config:
    """The proxy and the certificates of the machine's own configuration."""
    wanted = r"^http\.(.*\.)?(proxy|proxyauthmethod|sslcainfo|sslcapath|sslbackend|sslverify)$"
    listed = Git(Path(os.sep)).ask("config", "--get-regexp", wanted) or ""
    return tuple((key, value) for key, _, value in (line.partition(" ") for line in listed.splitlines()))


def _token_always(token: str) -> Config:
    """Git would take the header along to wherever a redirect leads, so it follows none."""
    http = f"http.{github_server_url()}/"
    credential = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    # The empty value drops a header that actions/checkout saved; GitHub refuses two.
    header = ((f"{http}.extraheader", ""), (f"{http}.extraheader", f"Authorization: Basic {credential}"))
    return (*header, (f"{http}.followRedirects", "false"))


def _token_on_request() -> Config:
    """Git asks this helper only after a 401 from GitHub's own host. The empty value keeps others from storing it."""
    helper = f"credential.{github_server_url()}.helper"
    answer = f"""!f() {{ printf 'username=x-access-token\\npassword=%s\\n' "${_TOKEN_VARIABLE}"; }}; f"""
    return (f"http.{github_server_url()}/.extraheader", ""), (helper, ""), (helper, answer)


def _may_pass_without_token(command: str, complaint: bytes) -> bool:
    """An organisation that limits tokens or addresses refuses ours even for a repository that anyone may read."""
    refused = command in ("fetch", "ls-remote") and _FORBIDDEN.search(complaint)
    return bool(_REDIRECTED.search(complaint) or (refused and b"rate limit" not in complaint.lower()))


def _environment(extra: Config) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED} | _VARIABLES
    config = [*_CONFIG, *extra]
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    for index, (key, value) in enumerate(config, first):
        env[f"GIT_CONFIG_KEY_{index}"], env[f"GIT_CONFIG_VALUE_{index}"] = key, value
    return env | {"GIT_CONFIG_COUNT": str(first + len(config))}
