"""How a catalog is named, and where it is."""

import re
from dataclasses import dataclass
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.host.environment import github_server_url
from skillgap.text import one_line

REPOSITORY_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*/(?!\.+\Z)[A-Za-z0-9._-]+")
_URL = re.compile(r"(?:https?|ssh|git|file)://\S|\w[\w.-]*@\w[\w.-]*:\S")
_CREDENTIALS = re.compile(r"^(https?://)[^/@]*@")


@dataclass(frozen=True)
class Catalog:
    name: str
    """`owner/repo`, or else the URL or the absolute folder."""
    location: str | Path
    on_github: bool = False
    """GitHub is asked for its present name, age and licence. Not so for mirrors."""

    @classmethod
    def github(cls, name: str) -> "Catalog":
        return cls(name, f"{github_server_url()}/{name}.git", on_github=True)


def parse_catalog(text: str, base: Path, *, typed: bool = False) -> Catalog:
    """Folders are relative to `base`. Only where a person `typed` it may `a/b` mean a folder and not a repository."""
    text = text.strip()
    name, equals, mirror = text.partition("=")
    if equals and REPOSITORY_NAME.fullmatch(name):
        return Catalog(name, _location(mirror, base, text))
    if REPOSITORY_NAME.fullmatch(text) and not (typed and (base / text).is_dir()):
        return Catalog.github(text.removesuffix(".git"))
    location = _location(text, base, text)
    return Catalog(_CREDENTIALS.sub(r"\1", str(location)), location)


def catalogs_in(settings: Settings, checkout: Path) -> tuple[Catalog, ...]:
    try:
        return tuple(parse_catalog(text, checkout) for text in settings.catalogs)
    except InputError as error:
        raise InputError(f"{SETTINGS_FILE}: {error}") from error


def _location(text: str, base: Path, whole: str) -> str | Path:
    if not text or text.startswith("-") or not text.isprintable() or ("://" in text and not _URL.match(text)):
        raise InputError(
            f"{one_line(whole)!r} is no catalog. Give OWNER/REPO, a git URL, a folder or OWNER/REPO=MIRROR."
        )
    return text if _URL.match(text) else (base / Path(text).expanduser()).resolve()


def with_mirror(catalog: Catalog, mirrors: tuple[Catalog, ...]) -> Catalog:
    """The catalog among `mirrors` that has this one's name, or else this one."""
    return next((mirror for mirror in mirrors if mirror.name.lower() == catalog.name.lower()), catalog)
