"""Where this copy of skillgap came from, as a commit that a workflow can name."""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from skillgap.errors import InputError
from skillgap.host.environment import github_server_url
from skillgap.host.git import Git, repository_at
from skillgap.model.skills import REPOSITORY_NAME

SOURCE = re.compile(rf"{REPOSITORY_NAME.pattern}@\w[\w./-]*", re.ASCII)


def own_source() -> str:
    """`OWNER/REPO@COMMIT`, known to be on GitHub."""
    checkout = Path(__file__).resolve().parents[3]
    source = _from_checkout(checkout) if (checkout / "action.yml").is_file() else _from_installation()
    if source is None:
        raise InputError(
            "cannot tell which commit on GitHub this copy of skillgap comes from, and the workflows must name one. "
            "Give it with --source OWNER/REPO@COMMIT."
        )
    return source


def _from_installation() -> str | None:
    try:
        origin = json.loads(metadata.distribution("skillgap").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if "vcs_info" in origin:
        return _on_github(origin["url"], origin["vcs_info"]["commit_id"])
    return _from_checkout(Path(unquote(urlsplit(origin["url"]).path))) if "dir_info" in origin else None


def _from_checkout(folder: Path) -> str | None:
    """Only a commit that a remote is known to have."""
    git = Git(folder)
    commit = git.commit_of("HEAD") if (folder / ".git").exists() else None
    for remote in git.remotes() if commit else ():
        pushed = git.ask("for-each-ref", "--count=1", "--contains", "HEAD", f"refs/remotes/{remote}/")
        if pushed and (source := _on_github(git.url_of(remote), commit)):
            return source
    return None


def _on_github(url: str, commit: str | None) -> str | None:
    name = repository_at(urlsplit(github_server_url()).hostname or "", url)
    return f"{name}@{commit}" if name else None
