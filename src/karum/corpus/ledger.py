"""A corpus that notes what runs have put into it, so that they can take it out again."""

import json
from collections.abc import Collection, Mapping

from karum.corpus import corrections
from karum.corpus.store import Corpus


class Ledger(Corpus):
    def note(self, key: str) -> dict[str, str]:
        rows = self._db.execute("SELECT value FROM state WHERE key = ?", [f"run: {key}"])
        return next((dict(json.loads(value)) for (value,) in rows), {})

    def set_note(self, key: str, value: Mapping[str, str]) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [f"run: {key}", json.dumps(value)])

    def withdraw(self, files: Collection[str]) -> None:
        """Within a transaction. Their editions are kept, superseded; those on which a person has decided stand."""
        listed, names = "file IN (SELECT value FROM json_each(?))", [json.dumps(list(files))]
        decided = "SELECT edition FROM decisions UNION SELECT replacement FROM decisions WHERE replacement"
        self._db.execute(f"UPDATE editions SET superseded = 1 WHERE {listed} AND id NOT IN ({decided})", names)
        for table in ("lexicon", "dictionary", "skipped"):
            self._db.execute(f"DELETE FROM {table} WHERE {listed}", names)
        self.settle()

    def published(self) -> list[object]:
        """It changes with the editions and word data that came from files, and not with what karum made of them."""
        editions = "SELECT digest FROM editions WHERE NOT superseded AND NOT parent AND file != ? ORDER BY id"
        parses = self._db.execute("SELECT count(*) FROM parses").fetchone()
        return [self._db.execute(editions, [corrections.FILE]).fetchall(), self.count_entries(), parses]
