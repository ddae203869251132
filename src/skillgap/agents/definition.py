"""A sub-agent's Markdown file."""

import codecs
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import decode
from skillgap.host.files import MEGABYTE, read_bytes

Warn = Callable[[str], None]
"""Takes a fault that costs only one file or field, while the work goes on."""

MAX_AGENT_SIZE = MEGABYTE
_POWERS = ("hooks", "mcpServers", "permissionMode")


@dataclass(frozen=True)
class Agent:
    path: Path
    data: bytes
    document: Document

    @property
    def name(self) -> str:
        return self.document.text("name") or self.path.stem

    @property
    def body(self) -> bytes:
        """All after the frontmatter, byte for byte. Only UTF-16 is re-encoded, as UTF-8."""
        data = self.data.removeprefix(codecs.BOM_UTF8)
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data.decode("utf-16", errors="replace").encode()
        return b"".join(data.splitlines(keepends=True)[self.document.body_line - 1 :]) if self.document.body else b""

    @property
    def powers(self) -> dict[str, str]:
        """The fields that a plugin's agent cannot use, but that take effect in the user's folder."""
        return {key: value for key in _POWERS if (value := self.document.text(key))}

    @property
    def why_skipped(self) -> str | None:
        """Why Claude Code would not load it from a user's or a project's folder."""
        if missing := [key for key in ("name", "description") if not self.document.text(key)]:
            return f"it has no {' and no '.join(missing)}"
        return "its name has a colon or starts with a dash" if ":" in self.name or self.name[0] == "-" else None


def parse_agent(data: bytes, path: Path) -> Agent:
    if len(data) > MAX_AGENT_SIZE:
        raise InputError(f"{path}: larger than the limit of {MAX_AGENT_SIZE // MEGABYTE} MB")
    return Agent(path, data, parse_document(decode(data), str(path)))


def read_agent(path: Path) -> Agent:
    data = read_bytes(path, MAX_AGENT_SIZE)
    if data is None:
        raise InputError(f"{path}: no such file")
    return parse_agent(data, path)


def markdown_files(folder: Path, warn: Warn) -> list[Path]:
    """Every `.md` file at any depth, outside hidden folders. Links are followed, each folder once."""
    seen: set[Path] = set()

    def walk(here: Path) -> Iterator[Path]:
        seen.add(here.resolve())
        try:
            children = sorted(here.iterdir())
        except OSError as error:
            warn(f"{here}: {error.strerror}")
            return
        for child in children:
            if not child.is_dir():
                yield from [child] if child.suffix.lower() == ".md" else []
            elif not child.name.startswith(".") and child.resolve() not in seen:
                yield from walk(child)

    return list(walk(folder)) if folder.is_dir() else []


def warn_of_duplicates(named: Iterable[tuple[str, Path]], warn: Warn) -> None:
    """Of each name that several files have, in any letter case."""
    paths: dict[str, list[str]] = {}
    for name, path in named:
        paths.setdefault(name.casefold(), []).append(str(path))
    for name, files in paths.items():
        if len(files) > 1:
            warn(f"duplicate name '{name}': {', '.join(files)}")
