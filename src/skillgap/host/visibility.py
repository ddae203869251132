"""Whether everyone may read a repository. Where that cannot be told, it counts as private."""

import os
from functools import cache
from pathlib import Path

from skillgap.errors import SkillgapError
from skillgap.host.environment import github_server_url, on_enterprise
from skillgap.host.git import Git, repository_at
from skillgap.host.github import get_json


@cache
def is_public(name: str) -> bool:
    """On GitHub Enterprise, a repository that is called public is so only within the company."""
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
