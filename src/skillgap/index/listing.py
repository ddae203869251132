"""What the index holds of one source, and how that is read from the source itself."""

import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from skillgap.formats.plaintext import decode
from skillgap.host.environment import github_server_url, on_enterprise, public_github
from skillgap.host.git import Git
from skillgap.sources.catalog import Catalog
from skillgap.sources.limits import MAX_SKILL_FILE_SIZE, REMOTE_LIMITS
from skillgap.sources.listing import MAX_DESCRIPTION
from skillgap.sources.source import source_in

if TYPE_CHECKING:
    from skillgap.sources.remote import RemoteTree

# A listing may come from a stranger, and its names end up in commands.
_ObjectId = Annotated[str, Meta(pattern=r"^[0-9a-f]{40}\Z")]
_Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}\Z")]
_Selector = Annotated[str, Meta(pattern=r"^(?:[A-Za-z0-9][A-Za-z0-9_-]*|\./[A-Za-z0-9_./ -]*)\Z")]
_Line = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]*\Z", max_length=MAX_DESCRIPTION)]
_CODE = re.compile(r".*\.(?:py|sh|bash|[cm]?[jt]s|rb|go|ps1)", re.IGNORECASE)


class Row(Struct, frozen=True):
    name: _Name
    title: _Line
    description: Annotated[str, Meta(max_length=MAX_DESCRIPTION)]
    path: _Line
    selector: _Selector
    keywords: _Line
    blob: _ObjectId
    has_code: bool
    page: Annotated[str, Meta(max_length=MAX_SKILL_FILE_SIZE)]
    """Its SKILL.md."""


class Listing(Struct, frozen=True):
    commit: _ObjectId
    updated: date | None
    rows: Annotated[list[Row], Meta(max_length=REMOTE_LIMITS.skills)]


def head_of(name: str) -> str:
    with tempfile.TemporaryDirectory(prefix="skillgap-") as nowhere:
        listed = Git(Path(nowhere), is_git_dir=True, anonymous=True).run("ls-remote", _url(name), "HEAD")
    return listed.partition("\t")[0]


@contextmanager
def public_tree(name: str, branch: str | None = None) -> Iterator["RemoteTree"]:
    """Without any credential, so that nothing private can enter the index."""
    # Imported here, as a search of a fresh index asks no source.
    from skillgap.sources.remote import RemoteTree

    with tempfile.TemporaryDirectory(prefix="skillgap-") as scratch:
        yield RemoteTree(_url(name), branch, None, anonymously_into=Path(scratch))


def read_listing(name: str) -> Listing:
    with public_tree(name) as tree:
        source = source_in(tree, Catalog.github(name))
        skills = {tree.resolve(skill.path) or skill.path: skill for skill in source.skills}
        rows = []
        for path, page in tree.read_each(tree.sizes(skills)):
            skill, text = skills[path], decode(page) if isinstance(page, bytes) else ""
            has_code = any(map(_CODE.fullmatch, tree.under(posixpath.dirname(path))))
            texts = skill.name, skill.title, skill.description, skill.path, skill.selector, skill.keywords
            rows.append(Row(*texts, tree.object_id(path), has_code, text))
        return Listing(tree.commit, source.origin.updated, rows)


def _url(name: str) -> str:
    return f"{public_github().server_url if on_enterprise() else github_server_url()}/{name}.git"
