"""How a catalog is named, and where it is."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.settings import SETTINGS_FILE, Settings
from skillgap.host.environment import github_server_url
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.text import one_line

_URL = re.compile(r"(?:https?|ssh|git|file)://\S|\w[\w.-]*@\w[\w.-]*:\S")
_RECORDED_URL = re.compile(
    r"(?:https?|ssh|git)://(?:\w[^\s/@]*@)?[\w\[][^\s/@]*/\S+|file:///.+|\w[\w.-]*@\w[\w.-]*:[^\s-]\S*"
)
_RECORDED_FOLDER = re.compile(r"/|\.\.?(?:/|\Z)")
_CREDENTIALS = re.compile(r"^(https?://)[^/@]*@")
_GONE = re.compile(r"not found|could not read Username|returned error: (?:401|404|451)")


@dataclass(frozen=True)
class Catalog:
    name: str
    """`owner/repo`, or else the URL or the folder."""
    location: str | Path
    on_github: bool = False
    """GitHub is asked for its present name, age and licence. Not so for mirrors."""

    @property
    def is_local(self) -> bool:
        """It is on this machine, so whoever can write there decides what it holds."""
        return isinstance(self.location, Path) or self.location.startswith("file:")

    @classmethod
    def github(cls, name: str) -> "Catalog":
        if not REPOSITORY_NAME.fullmatch(name):
            raise InputError(f"{one_line(name, 200)!r} is not the name of a repository")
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


def parse_recorded_source(text: str, root: Path) -> Catalog:
    """A source as a lock, a trailer or a search hit gives it. Strangers can write those, so it never names a mirror.

    It is `owner/repo`, a URL, or a folder that starts with `/`, `./` or `../`, relative to `root`.
    """
    if REPOSITORY_NAME.fullmatch(text):
        return Catalog.github(text.removesuffix(".git"))
    if text.isprintable() and _RECORDED_URL.fullmatch(text):
        return Catalog(_CREDENTIALS.sub(r"\1", text), text)
    if text.isprintable() and _RECORDED_FOLDER.match(text):
        return Catalog(text, _resolved(root / text))
    raise InputError(f"{one_line(text, 200)!r} is no source. It must be OWNER/REPO, a git URL or a folder.")


def name_to_record(catalog: Catalog, root: Path) -> str:
    """The catalog's name, but for a folder inside the repository, which has to be found in every clone."""
    folder, root = catalog.location, root.resolve()
    if isinstance(folder, Path) and catalog.name == str(folder) and folder.is_relative_to(root):
        return "." if folder == root else f"./{folder.relative_to(root).as_posix()}"
    return catalog.name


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
    return text if _URL.match(text) else _resolved(base / os.path.expanduser(text))  # noqa: PTH111


def _resolved(folder: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise for a link that leads in a circle."""
    return Path(os.path.realpath(folder))


def with_mirror(catalog: Catalog, mirrors: tuple[Catalog, ...]) -> Catalog:
    """The catalog among `mirrors` that has this one's name, or else this one."""
    return next((mirror for mirror in mirrors if mirror.name.lower() == catalog.name.lower()), catalog)


def says_it_is_gone(failure: str) -> bool:
    """Whether git failed because the repository does not exist, or is not public."""
    return bool(_GONE.search(failure))
