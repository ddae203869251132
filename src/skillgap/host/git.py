"""The one git wrapper. It runs no hook, asks for no password and keeps the token out of files and arguments."""

import base64
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from skillgap.errors import ServiceError
from skillgap.host import process
from skillgap.host.environment import github_server_url, github_token

COMMITTER_EMAIL = "skillgap@users.noreply.invalid"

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
    ("commit.gpgSign", "false"),
    ("log.showSignature", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("protocol.ext.allow", "never"),
    ("push.followTags", "false"),
    ("submodule.recurse", "false"),
    ("fetch.recurseSubmodules", "false"),
)


@dataclass(frozen=True)
class Git:
    folder: Path
    is_git_dir: bool = False
    """`folder` is the git directory itself, so git must not look for one above it."""
    config: tuple[tuple[str, str], ...] = ()

    def attempt(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> process.Outcome:
        command = ["git", "--git-dir" if self.is_git_dir else "-C", str(self.folder), *args]
        return process.run(
            command, env={**_environment(self.config), **(env or {})}, stdin=stdin, name=f"git {args[0]}"
        )

    def output(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        outcome = self.attempt(*args, stdin=stdin, env=env)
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

    def commit_everything(self, subject: str, when: datetime) -> None:
        """Make the folder a repository if it is none, and commit all that is in it."""
        self.run("init", "--quiet", "--initial-branch=main", "--template=")
        self.run("add", "--all", "--force")
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), when.isoformat(timespec="seconds"))
        self.run("commit", "--quiet", "--message", subject, env=dates)

    def file_at(self, commit: str, path: str) -> bytes | None:
        """A file's bytes at a commit, or None if the commit has no such path."""
        if not self.output("ls-tree", "--full-tree", commit, "--", path):
            return None
        return self.output("cat-file", "blob", f"{commit}:{path}")


def _environment(extra: tuple[tuple[str, str], ...]) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED} | _VARIABLES
    config = [*_CONFIG, *extra]
    if token := github_token():
        header = f"http.{github_server_url()}/.extraheader"
        credential = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        # The empty value drops a header that actions/checkout saved; GitHub refuses two.
        config += [(header, ""), (header, f"Authorization: Basic {credential}")]
    first = int(env.get("GIT_CONFIG_COUNT") or 0)
    for index, (key, value) in enumerate(config, first):
        env[f"GIT_CONFIG_KEY_{index}"], env[f"GIT_CONFIG_VALUE_{index}"] = key, value
    return env | {"GIT_CONFIG_COUNT": str(first + len(config))}
