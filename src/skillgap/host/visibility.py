"""Whether everyone may read a repository. Where that cannot be told, it counts as private."""

import os
import re
from functools import cache
from pathlib import Path

from skillgap.errors import SkillgapError
from skillgap.host.environment import github_server_url, on_enterprise
from skillgap.host.git import Git
from skillgap.host.github import get_json


@cache
def is_public(name: str) -> bool:
    """On GitHub Enterprise, a repository that is called public is so only within the company."""
    try:
        reply = None if on_enterprise() else get_json(f"/repos/{name}")
    except SkillgapError:
        return False
    return isinstance(reply, dict) and reply.get("private") is False


def is_public_checkout(checkout: Path) -> bool:
    """Every remote must be: a private copy often keeps the public project as `origin`, or its name on another host."""
    git = Git(checkout)
    names = [_name_on_github(git, remote) for remote in (git.ask("remote") or "").split()]
    return bool(names) and all(name and is_public(name) for name in names)


def _name_on_github(git: Git, remote: str) -> str | None:
    url, host = git.ask("config", f"remote.{remote}.url") or "", github_server_url().partition("://")[2]
    is_there = re.match(rf"(?:[\w+]+://)?(?:[^/@]+@)?{re.escape(host)}[:/]", url, re.IGNORECASE)
    return git.github_name(remote) if is_there or os.environ.get("GITHUB_REPOSITORY") else None
