"""Candidates that models have already made, kept so that no job decodes them twice."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from karum.errors import KarumError
from karum.translation.decoding import Decoded
from karum.translation.selection import Candidate


class CandidateCache:
    """A file for each member, which several jobs may share."""

    def __init__(self, folder: Path, key: str) -> None:
        self._path = folder / f"{key}.db"

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as db, db:
                db.execute("PRAGMA synchronous = OFF")  # A killed job loses nothing by this; only a power cut could.
                db.execute("CREATE TABLE IF NOT EXISTS candidates (source TEXT PRIMARY KEY, found TEXT NOT NULL)")
                yield db
        except (sqlite3.Error, OSError) as error:
            raise KarumError(f"cannot use the cache {self._path}: {error}. Remove it, or pass --no-cache.") from None

    def read(self, sources: Sequence[str]) -> Decoded:
        query = "SELECT source, found FROM candidates WHERE source IN (SELECT value FROM json_each(?))"
        with self._opened() as db:
            rows = db.execute(query, [json.dumps(list(sources))]).fetchall()
        return {source: [Candidate(*each) for each in json.loads(found)] for source, found in rows}

    def write(self, decoded: Decoded) -> None:
        rows = [
            (source, json.dumps([(each.text, each.log_probability, each.finished, each.weight) for each in candidates]))
            for source, candidates in decoded.items()
        ]
        with self._opened() as db:
            db.executemany("INSERT OR REPLACE INTO candidates VALUES (?, ?)", rows)
