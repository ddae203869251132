"""Remembers vectors between runs. Any trouble with the cache is only a miss."""

import sqlite3
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

_WAIT_SECONDS = 2
_DAY_SECONDS = 24 * 60 * 60
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER, used INTEGER)"
_DROP_LEAST_USED = (
    "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors ORDER BY used DESC, rowid DESC LIMIT -1 OFFSET ?)"
)


@dataclass(frozen=True)
class VectorCache:
    """One SQLite file, whose locks keep concurrent processes apart."""

    path: Path
    capacity: int = 50_000

    def read(self, keys: Collection[bytes]) -> dict[bytes, bytes]:
        found = {}
        today = _today()
        with suppress(sqlite3.Error, OSError), self._transaction() as database:
            not_used_today = []
            for key in keys:
                match database.execute("SELECT vector, checksum, used FROM vectors WHERE key = ?", (key,)).fetchone():
                    case (bytes(vector), checksum, used) if checksum == zlib.crc32(key + vector):
                        found[key] = vector
                        if used != today:
                            not_used_today.append((today, key))
            database.executemany("UPDATE vectors SET used = ? WHERE key = ?", not_used_today)
        return found

    def write(self, vectors: Mapping[bytes, bytes]) -> None:
        """Beyond the capacity, the vectors that have gone unused the longest give way."""
        rows = [(key, vector, zlib.crc32(key + vector), _today()) for key, vector in vectors.items()]
        with suppress(sqlite3.Error, OSError), self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
            if database.execute("SELECT count(*) FROM vectors").fetchone()[0] > self.capacity:
                database.execute(_DROP_LEAST_USED, (self.capacity,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as database, database:
                database.execute(_SCHEMA)
                yield database
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                self.path.unlink(missing_ok=True)
            raise


def _today() -> int:
    return int(time.time() // _DAY_SECONDS)
