"""The optional settings file. Each description here also appears in the file that `init` writes."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Literal, get_type_hints
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from skillgap.errors import InputError
from skillgap.formats.plaintext import read_text, refuse_conflict_markers
from skillgap.formats.safe_yaml import load_yaml
from skillgap.model.gaps import LayoutName
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.text import one_line

_NOT_A_MODEL_KEY = re.compile(
    r"(?:\A|_)(?:GH|GHE|GITHUB|ACTIONS|PAT|TELEGRAM|DISCORD|SLACK|RESEND|BUZZ|WEBHOOK|BOT|NOTIFY)(?:_|\Z)",
    re.IGNORECASE,
)
SETTINGS_FILE = ".github/skillgap.yml"
SETTINGS_FILES = (SETTINGS_FILE, ".github/skillgap.yaml")
OWN_CATALOG = "aeonfun/aeon"

Names = tuple[str, ...]
Word = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][\w-]*\Z")]
_ONLY_IF_TRUE = "Unset, it gets no words from a private repository's notes; with `true` it does."


def is_github_or_chat_credential(name: str) -> bool:
    return bool(_NOT_A_MODEL_KEY.search(name))


class AdvisorSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """An agent can edit the settings file, so it must not be able to aim a credential anywhere."""

    protocol: Literal["openai", "anthropic"]
    url: str
    model: Annotated[str, Meta(min_length=1, max_length=200)]
    secret: Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,63}\Z")] | None = None
    """The name of the variable that holds the key. A local server needs none."""
    structured: bool = True
    """Whether the server is asked to hold the reply to a schema. The reply is checked either way."""

    def __post_init__(self) -> None:
        if self.secret and is_github_or_chat_credential(self.secret):
            raise ValueError("`secret` may not name a GitHub or chat credential")
        if not _is_safe(self.url):
            raise ValueError("`url` must be HTTPS or on this machine, with no password, query or fragment")


def _is_safe(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if not re.fullmatch(r"[!-~]+", url) or set(url) & set("@?#\\") or not parts.hostname or parts.port == 0:
            return False
        return parts.scheme == "https" or (parts.scheme == "http" and _is_loopback(parts.hostname))
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    return host == "localhost" or ipaddress.ip_address(host).is_loopback


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    layout: Annotated[
        LayoutName | None, Meta(description="`aeon` for a fork of Aeon, `plain` for any other project; else detected.")
    ] = None
    catalogs: Annotated[
        Names, Meta(description="Curated catalogs: OWNER/REPO, a git URL, a folder, or OWNER/REPO=MIRROR.")
    ] = ("vercel-labs/agent-skills", "anthropics/skills", "BankrBot/skills", OWN_CATALOG)
    index: Annotated[
        bool | str,
        Meta(description="Search an index of public sources: `true` builds it, and OWNER/REPO fetches it from there."),
    ] = True
    index_add: Annotated[Names, Meta(description="More public sources for the index, each as OWNER/REPO.")] = ()
    index_skip: Annotated[Names, Meta(description="Sources to leave out of the index: OWNER/REPO, or OWNER.")] = ()
    npx: Annotated[bool | None, Meta(description=f"Also search with `npx skills find`. {_ONLY_IF_TRUE}")] = None
    skills_sh: Annotated[bool | None, Meta(description=f"Also search skills.sh. {_ONLY_IF_TRUE}")] = None
    model: Annotated[bool, Meta(description="Use the local embedding model to find paraphrases.")] = True

    issue_categories: Annotated[Names, Meta(description="Categories of open issues that can name a gap, in order.")] = (
        "missing-secret",
        "api-change",
        "permanent-limitation",
        "quality-regression",
        "sandbox-limitation",
    )
    priority_sections: Annotated[
        Names, Meta(description="Headings in memory/MEMORY.md that hold priorities; the first one present is read.")
    ] = ("Next Priorities", "Current Goals")
    services: Annotated[
        dict[str, Names], Meta(description="More services to recognise: each name with its other spellings.")
    ] = {}
    aliases: Annotated[tuple[Names, ...], Meta(description="More groups of words that mean the same thing.")] = ()
    general_words: Annotated[Names, Meta(description="More words that are too general to name a capability.")] = ()

    secrets: Annotated[
        Names | None, Meta(description="The secrets that skills may rely on, in place of those that Aeon's files name.")
    ] = None
    programs: Annotated[Names, Meta(description="More programs that your runner has.")] = ()

    rest_days: Annotated[int, Meta(ge=0, le=365, description="Days that a gap rests after an answer.")] = 7
    max_open_prs: Annotated[
        int, Meta(ge=0, description="Install pull requests that may be open at once; 0 never installs.")
    ] = 1
    category: Annotated[Word | None, Meta(description="The category to write into an imported SKILL.md.")] = None
    after_install: Annotated[
        Names, Meta(description="Your own commands to run after an install, without a shell or secrets.")
    ] = ()
    generated_files: Annotated[
        Names, Meta(description="Files that those commands may change in an install pull request; `*` is a wildcard.")
    ] = ()

    minimum_age_days: Annotated[
        int, Meta(ge=0, le=365, description="Days that a new version must stand still before `upkeep` proposes it.")
    ] = 3
    max_open_updates: Annotated[
        int, Meta(ge=0, description="Update pull requests that may be open at once; 0 opens none.")
    ] = 2
    group_updates: Annotated[
        bool, Meta(description="Propose the updates of one source in one pull request, where none needs a closer look.")
    ] = False
    pinned: Annotated[Names, Meta(description="Skills that `update` and `upkeep` leave at their version.")] = ()

    alerts: Annotated[
        bool, Meta(description="Send a message when the agent is down, and when a dispatch finds nothing.")
    ] = False
    dashboard: Annotated[
        bool, Meta(description="Keep one issue that lists open needs, waiting pull requests and outcomes.")
    ] = False
    advisor: Annotated[
        AdvisorSettings | None,
        Meta(description="A language model that helps to judge: its `protocol`, `url`, `model` and `secret`."),
    ] = None
    notify_script: Annotated[
        str | None, Meta(description="Your own command to send messages with; it gets the message as last argument.")
    ] = None
    log_branch: Annotated[
        Annotated[str, Meta(pattern=r"^[A-Za-z0-9][\w-]*(/[\w-]+)*\Z")] | None,
        Meta(description="A branch for the log and the ledger, if the default branch is protected."),
    ] = None
    deadline_seconds: Annotated[
        int, Meta(ge=1, le=3600, description="Seconds that a run may take to search, install and open its PR.")
    ] = 420

    def __post_init__(self) -> None:
        for key, names in (("index", [self.index]), ("index_add", self.index_add)):
            for name in names:
                if isinstance(name, str) and (not REPOSITORY_NAME.fullmatch(name) or name.endswith(".git")):
                    raise ValueError(f"`{key}` takes OWNER/REPO, and not {one_line(name, 200)!r}")


def read_settings(root: Path) -> Settings:
    for name in SETTINGS_FILES:
        if (text := read_text(root / name, name)) is not None:
            return parse_settings(text, name)
    return Settings()


def parse_settings(text: str, label: str = SETTINGS_FILE) -> Settings:
    refuse_conflict_markers(text, label)
    loaded = load_yaml(text, label)
    if loaded is None:
        return Settings()
    if not isinstance(loaded, dict):
        raise InputError(f"{label}: expected lines of `key: value`")
    values = {}
    for key, value in loaded.items():
        name = _in_our_spelling(key)
        if name not in Settings.__struct_fields__:
            raise InputError(f"{label}: unknown key `{key}`. The keys are {', '.join(Settings.__struct_fields__)}.")
        if value is not None:
            values[name] = _as_meant(name, value)
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{label}: {str(error).replace('$.', '')}") from error


def _in_our_spelling(word: object) -> str:
    return str(word).lower().replace("-", "_")


def _as_meant(name: str, value: object) -> object:
    """Like the keys, the advisor's keys and the words to choose from count in any letter case."""
    if name == "advisor" and isinstance(value, dict):
        return {(inner := _in_our_spelling(key)): _as_meant(inner, each) for key, each in value.items()}
    if name == "index" and str(value).lower() in ("true", "false"):
        return str(value).lower() == "true"
    return value.lower() if name in ("layout", "protocol") and isinstance(value, str) else value


def describe_settings() -> dict[str, str]:
    hints = get_type_hints(Settings, include_extras=True)
    return {key: hints[key].__metadata__[-1].description for key in Settings.__struct_fields__}
