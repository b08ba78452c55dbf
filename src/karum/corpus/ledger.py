"""A corpus that notes what runs have put into it, so that they can take it out again."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from karum.corpus import corrections
from karum.corpus.store import Corpus
from karum.formats.records import Made

_LISTED = "IN (SELECT value FROM json_each(?))"
_UNDECIDED = """NOT superseded AND NOT parent
    AND id NOT IN (SELECT edition FROM decisions UNION SELECT replacement FROM decisions WHERE replacement)"""
_WITHOUT_EDITIONS = ("lexicon", "dictionary", "skipped")
_ORPHANS = "orphans"


class Ledger(Corpus):
    """Call the methods that write within a transaction."""

    def note(self, key: str) -> dict[str, Any]:
        rows = self._db.execute("SELECT value FROM state WHERE key = ?", [f"run: {key}"])
        return next((dict(json.loads(value)) for (value,) in rows), {})

    def set_note(self, key: str, value: Mapping[str, object]) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [f"run: {key}", json.dumps(value)])

    def files(self) -> set[str]:
        """Those of which `withdraw` would take anything."""
        query = f"SELECT file FROM editions WHERE {_UNDECIDED} UNION SELECT file FROM lexicon"
        return {file for (file,) in self._db.execute(f"{query} UNION SELECT file FROM dictionary")}

    def rename(self, old: str, new: str) -> None:
        for table in ("editions", *_WITHOUT_EDITIONS):
            self._db.execute(f"UPDATE OR REPLACE {table} SET file = ? WHERE file = ?", [new, old])

    def withdraw(self, files: Collection[str], renderings: Collection[int]) -> None:
        """Their editions are kept, superseded; those on which a person has decided stand."""
        names = [json.dumps(list(files))]
        self._db.execute(f"UPDATE editions SET superseded = 1 WHERE file {_LISTED} AND {_UNDECIDED}", names)
        for table in _WITHOUT_EDITIONS:
            self._db.execute(f"DELETE FROM {table} WHERE file {_LISTED}", names)
        self._db.execute(f"UPDATE editions SET superseded = 1 WHERE id {_LISTED}", [json.dumps(list(renderings))])
        query = "SELECT id FROM editions WHERE NOT superseded AND parent IN (SELECT id FROM editions WHERE superseded)"
        orphans = {*self._orphans(), *(key for (key,) in self._db.execute(query))}
        self.set_note(_ORPHANS, {"editions": sorted(orphans.difference(renderings))})
        self.settle()

    def _orphans(self) -> list[int]:
        return list(self.note(_ORPHANS).get("editions", []))

    def restore_renderings(self) -> None:
        """A text that comes back unchanged gets back its versions and labels, which may have been paid for."""
        query = f"""SELECT own.id, own.file, new.id FROM editions own JOIN editions old ON old.id = own.parent
                    JOIN editions new ON new.text_id = old.text_id AND new.digest = old.digest
                    WHERE own.id {_LISTED} AND NOT new.superseded ORDER BY own.id"""
        orphans = self._orphans()
        if not (found := self._db.execute(query, [json.dumps(orphans)]).fetchall()):
            return
        taken = set(self._db.execute("SELECT parent, file FROM editions WHERE parent AND NOT superseded"))
        latest = {(parent, file): key for key, file, parent in found if (parent, file) not in taken}
        rows = [(parent, key) for (parent, _), key in latest.items()]
        self._db.executemany("UPDATE editions SET superseded = 0, parent = ? WHERE id = ?", rows)
        self.set_note(_ORPHANS, {"editions": sorted(set(orphans) - {key for key, _, _ in found})})
        self.settle()

    def made(self, kind: Made) -> set[int]:
        """The keys of the versions, or of the labels."""
        return {key for (key,) in self._db.execute("SELECT id FROM editions WHERE parent AND made = ?", [kind])}

    def published(self) -> list[object]:
        """It changes with the editions and entries that came from files, and not with what karum made of them."""
        editions = "SELECT id, digest FROM editions WHERE NOT superseded AND NOT parent AND file != ? ORDER BY id"
        return [self._db.execute(editions, [corrections.FILE]).fetchall(), self.count_entries()]

    def count_parses(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM parses").fetchone()[0])


class UntouchedLedger(Ledger):
    """It is not migrated, so that a plan changes nothing. Only one that `is_current` can be read."""

    def _bring_up_to_date(self, may_copy: bool) -> None:
        self.is_current = self._is_up_to_date()
