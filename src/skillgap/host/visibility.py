"""Whether everyone may read a repository. Where that cannot be told, it counts as private."""

from functools import cache
from pathlib import Path

from skillgap.errors import SkillgapError
from skillgap.host.environment import on_enterprise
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
    git = Git(checkout)
    name = (remote := git.main_remote()) and git.github_name(remote)
    return bool(name and is_public(name))
