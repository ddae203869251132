"""The SQLite file. Each source is written in one transaction, so a build can stop anywhere."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from skillgap.errors import InputError
from skillgap.host.cache import is_damage
from skillgap.judge.fit.words import Phrase, terms
from skillgap.model.skills import Origin, Skill
from skillgap.sources.listing import MAX_DESCRIPTION
from skillgap.sources.tree import MAX_SKILL_FILE_SIZE, REMOTE_LIMITS

_WAIT_SECONDS = 30
_KEYWORDS_SEARCHED = 50
# Our own terms are what is stored, so the tokenizer only has to split at spaces.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (
    name TEXT PRIMARY KEY COLLATE NOCASE, version, checked, tried, problem, lasting, skills, head, updated
);
CREATE TABLE IF NOT EXISTS skills (
    id INTEGER PRIMARY KEY, source TEXT COLLATE NOCASE, name TEXT COLLATE NOCASE, title TEXT COLLATE NOCASE,
    description, path, selector, keywords, blob, has_code
);
CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, page);
CREATE INDEX IF NOT EXISTS by_source ON skills (source, path);
CREATE INDEX IF NOT EXISTS by_name ON skills (name);
CREATE INDEX IF NOT EXISTS by_title ON skills (title);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (name, description, body, tokenize = "ascii tokenchars '+#.='");
"""
_SKILLS = """
SELECT id, skills.name, title, description, path, selector, keywords, sources.name, head, updated
FROM skills JOIN sources ON sources.name = source
"""
# A listing may come from a stranger, and its names end up in commands.
_ObjectId = Annotated[str, Meta(pattern=r"^[0-9a-f]{40}\Z")]
_Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}\Z")]
_Selector = Annotated[str, Meta(pattern=r"^(?:[A-Za-z0-9][A-Za-z0-9_-]*|\./[A-Za-z0-9_./ -]*)\Z")]
_Line = Annotated[str, Meta(pattern=r"^[^\x00-\x1f\x7f-\x9f]*\Z", max_length=MAX_DESCRIPTION)]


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

    def __post_init__(self) -> None:
        if self.selector != self.name and not self.selector.startswith("./"):
            raise ValueError("a row shows one skill's name, and would add another")


class Listing(Struct, frozen=True):
    commit: _ObjectId
    updated: date | None
    rows: Annotated[list[Row], Meta(max_length=REMOTE_LIMITS.skills)]


class DamagedError(InputError):
    """The file was damaged, and has been deleted."""


@dataclass(frozen=True)
class Held:
    """What is known of a source. Days are ISO dates."""

    name: str
    version: str = ""
    """Differs whenever reading the source again could give other rows."""
    checked: str = ""
    """When its rows were last known to be current."""
    tried: str = ""
    problem: str = "there was no time to read it"
    lasting: bool = False
    """The problem will not have passed by tomorrow."""
    skills: int = 0
    head: str = ""
    updated: str = ""


@dataclass(frozen=True)
class Store:
    file: Path

    def sources(self) -> dict[str, Held]:
        """By the name in lower case."""
        sources = [Held(*row) for row in self._rows("SELECT * FROM sources ORDER BY name")]
        try:
            for day in (day for held in sources for day in (held.checked, held.tried, held.updated)):
                _day(day)
        except (TypeError, ValueError) as error:
            raise self._damaged(error) from error
        return {held.name.lower(): held for held in sources}

    def save(self, held: Held, listing: Listing | None = None) -> None:
        """Without a `listing`, the source keeps the skills that it has."""
        with self._transaction() as database:
            if listing:
                held = replace(held, skills=len(listing.rows), head=listing.commit, updated=str(listing.updated or ""))
                _delete_skills(database, held.name)
                for row in listing.rows:
                    _insert_skill(database, held.name, row)
            database.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(held))

    def forget(self, name: str) -> None:
        with self._transaction() as database:
            _delete_skills(database, name)
            database.execute("DELETE FROM sources WHERE name = ?", (name,))

    def listing(self, held: Held) -> Listing:
        query = "SELECT skills.*, unpacked(page) FROM skills JOIN pages USING (id) WHERE source = ? ORDER BY path"
        rows: Iterable[list[Any]] = (
            [*texts, bool(has_code), page.decode()]
            for _id, _source, *texts, has_code, page in self._rows(query, held.name)
        )
        return Listing(held.head, _day(held.updated), [Row(*row) for row in rows])

    def skills_with(self, column: str, values: Collection[str | int]) -> dict[int, Skill]:
        """By id. `column` is one of ours, and never a user's text."""
        query = f"{_SKILLS} WHERE skills.{column} IN (SELECT value FROM json_each(?)) ORDER BY source, path"
        rows = self._rows(query, json.dumps(list(values)))
        return {
            number: Skill(name, title, description, Origin(source, head or None, _day(day)), path, selector, keywords)
            for number, name, title, description, path, selector, keywords, source, head, day in rows
        }

    def matches(self, subjects: Sequence[Phrase], others: Sequence[Phrase], limit: int) -> list[tuple[int, str, str]]:
        """Id, source and description of the skills that are named or described by a subject, by BM25 over all."""
        wanted = f"({{name description}}: ({_any_of(subjects)})) AND ({_any_of([*subjects, *others])})"
        best = "SELECT rowid AS id, bm25(words, 4, 2, 1) AS score FROM words WHERE words MATCH ? ORDER BY score LIMIT ?"
        query = f"SELECT id, source, description FROM ({best}) JOIN skills USING (id) ORDER BY score, source, path"
        return self._rows(query, wanted, limit) if subjects else []

    def page(self, skill: Skill) -> tuple[bytes, bool] | None:
        """Its SKILL.md, and whether there is code beside it."""
        query = "SELECT unpacked(page), has_code FROM skills JOIN pages USING (id) WHERE source = ? AND path = ?"
        rows = self._rows(query, skill.origin.name, skill.path)
        return next(((page, bool(has_code)) for page, has_code in rows), None)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._transaction() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.file, timeout=_WAIT_SECONDS)) as database, database:
                database.executescript(_SCHEMA)
                database.create_function("unpacked", 1, zlib.decompress)
                yield database
        except sqlite3.Error as error:
            raise (self._damaged(error) if is_damage(error) else InputError(f"{self.file}: {error}")) from error

    def _damaged(self, error: Exception) -> DamagedError:
        self.file.unlink(missing_ok=True)
        return DamagedError(f"{self.file}: {error}")


def _delete_skills(database: sqlite3.Connection, source: str) -> None:
    for table in ("words", "pages", "skills"):
        database.execute(f"DELETE FROM {table} WHERE rowid IN (SELECT id FROM skills WHERE source = ?)", (source,))


def _insert_skill(database: sqlite3.Connection, source: str, row: Row) -> None:
    values = source, row.name, row.title, row.description, row.path, row.selector, row.keywords, row.blob, row.has_code
    number = database.execute("INSERT INTO skills VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
    database.execute("INSERT INTO pages VALUES (?, ?)", (number, zlib.compress(row.page.encode(), 1)))
    names = " ".join(dict.fromkeys([row.name, row.title]))
    searched = names, row.description, " ".join(row.keywords.split()[:_KEYWORDS_SEARCHED])
    words = (number, *(" ".join(terms(text)) for text in searched))
    database.execute("INSERT INTO words (rowid, name, description, body) VALUES (?, ?, ?, ?)", words)


def _any_of(phrases: Iterable[Phrase]) -> str:
    """A term holds no quotation mark."""
    return " OR ".join(f'"{" ".join(phrase)}"' for phrase in dict.fromkeys(phrases))


def _day(text: str) -> date | None:
    return date.fromisoformat(text) if text else None
